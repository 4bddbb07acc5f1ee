#!/bin/sh
# Usage: neon.sh PRINT_BITS [FLAG...]
# Builds the tile engine for 64-bit Arm, runs it under qemu-user, and demands the bits that this
# host's build, PRINT_BITS, gives. Try -march=armv8.2-a+dotprod for the other int8 path.
# Exits 77, which CTest shows as skipped, without Debian's gcc-aarch64-linux-gnu and qemu-user.
set -eu
native=$(realpath "$1")
shift
command -v aarch64-linux-gnu-gcc >/dev/null && command -v qemu-aarch64 >/dev/null || exit 77
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

aarch64-linux-gnu-gcc -std=c11 -O1 -static -ffp-contract=off -fopenmp-simd -D_DEFAULT_SOURCE \
    -Wall -Wextra -Wconversion -Wno-unknown-pragmas -Werror -Isrc -Iinclude -Itests "$@" \
    tests/mxu/print_bits.c src/mxu/block.c src/mxu/check.c src/mxu/matrix.c src/mxu/product.c \
    src/mxu/recipe.c src/mxu/sharing.c src/mxu/narrow.c src/mxu/flat.c src/mxu/strassen.c \
    src/mxu/sweep.c src/mxu/transpose.c \
    src/mxu/kernel/*_neon.c src/mxu/kernel/pack.c \
    src/mxu/kernel/portable.c src/mxu/kernel/sets.c src/base/arena.c src/base/error.c \
    src/base/parallel.c src/base/text.c src/base/units.c src/tensor/convert.c src/tensor/dtype.c \
    src/tensor/region.c src/tensor/shape.c -lm -o "$scratch/print_bits"

qemu-aarch64 "$scratch/print_bits" >"$scratch/arm"
"$native" >"$scratch/host"
sed '1s/.*/neon/' "$scratch/host" | diff - "$scratch/arm"
echo "NEON gives the bits of $(head -n 1 "$scratch/host")"
