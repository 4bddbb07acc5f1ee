#!/bin/bash
# An installed tree and an unpacked .deb each run the main job, and serve a user's own C program.
# shellcheck source=tests/system/common.sh
. "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first prefix
(cd "$build" && cpack -B "$scratch/package")
dpkg-deb --extract package/tpuslice_*.deb deb
dpkg-deb --field package/tpuslice_*.deb Depends | grep -q libjansson

for root in prefix deb/usr; do
    mpirun --oversubscribe -n 4 "$root/bin/tpuslice" run "$root/share/tpuslice/jobs/matmul.yaml" \
        --json >installed.json
    expect_same_run 4 installed.json
done
grep -q 'TPUSLICE SEARCH' prefix/share/man/man1/tpuslice.1

complete_line() {
    # shellcheck source=packaging/completion.bash
    . prefix/share/bash-completion/completions/tpuslice
    COMP_WORDS=(tpuslice "$@") COMP_CWORD=$#
    _tpuslice prefix/bin/tpuslice
    echo "${COMPREPLY[*]}"
}
[ "$(complete_line est)" = estimate ] || fail "commands are not completed"
[ "$(complete_line run --output)" = --output-dir ] || fail "options are not completed"

mkdir user
cp "$source_dir/examples/estimate.c" user/
cat >user/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(tpuslice 0.1 REQUIRED)
add_executable(by_cmake estimate.c)
target_link_libraries(by_cmake tpuslice::tpuslice)
CMAKE
cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$scratch/prefix"
cmake --build user/build
read -ra flags < <(pkg-config --cflags --libs prefix/lib*/pkgconfig/tpuslice.pc)
cc user/estimate.c "${flags[@]}" -o user/by_pkg_config
user/build/by_cmake "$job" | tee by_cmake.txt | grep '[0-9]'
user/by_pkg_config "$job" | diff by_cmake.txt -
