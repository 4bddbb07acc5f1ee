#!/bin/bash
# Runs every line of the ```sh blocks in the README and the docs. `# exits N` gives another status.
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"
PATH=$build:$PATH
export OMPI_MCA_rmaps_base_oversubscribe=1
cp -r "$source_dir"/{jobs,topologies} .

count=0
while IFS= read -r line; do
    wanted=0 status=0
    [[ $line =~ \#\ exits\ ([0-9]) ]] && wanted=${BASH_REMATCH[1]}
    timeout 100 bash -c "$line" </dev/null >output.txt 2>&1 || status=$?
    [ "$status" = "$wanted" ] || fail "$line gave $status: $(tail output.txt)"
    count=$((count + 1))
done < <(awk '/^```/ { inside = $0 == "```sh"; next } inside && NF' "$source_dir"/{README.md,docs/*.md} |
    sed -e :a -e '/\\$/N; s/\\\n//; ta')
[ "$count" -gt 20 ] || fail "only $count commands were found"

for page in "$source_dir"/{README.md,docs/*.md}; do
    for link in $(grep -oP '\]\(\K[^):#]+(?=[#)])' "$page" || true); do
        [ -e "$(dirname "$page")/$link" ] || fail "$page links to $link"
    done
done
