# shellcheck shell=bash
# Sourced by each system test, whose first argument is the build folder.
set -euo pipefail
build=$1
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
job=$source_dir/jobs/matmul.yaml
scratch=$(mktemp -d /tmp/tpuslice-test-XXXXXX)
# shellcheck source=tests/support/mpi_env.sh
. "$source_dir/tests/support/mpi_env.sh"
cd "$scratch"

clean_up() {
    # shellcheck disable=SC2046 # One word for each process.
    kill $(jobs -p) 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

"$build/tpuslice" run "$job" --json >alone.json

# expect_same_run RANKS REPORT: so many ranks gave the checksum of a run with no launcher.
expect_same_run() {
    grep -q "\"ranks\": $1," "$2" || fail "not $1 ranks: $(head -c 2000 "$2")"
    grep -q '"verified": true' "$2" || fail "$2 is not verified"
    diff <(grep '"checksum"' alone.json) <(grep '"checksum"' "$2") || fail "checksums differ"
}
