#include "mxu/transpose.h"
#include "base/vectorized.h"
#include <string.h>

enum {
    SQUARE_BYTES = 16,
};

typedef uint8_t bytes16 __attribute__((vector_size(SQUARE_BYTES)));

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (bytes16){__VA_ARGS__})
#endif

/* Where byte `i` comes from when half `h` of two vectors is interleaved by elements of `e` bytes.
 */
#define SOURCE(i, e, h) ((h)*8 + (i) / (2 * (e)) * (e) + (i) % (e) + (i) / (e) % 2 * 16)
#define FOUR(i, e, h)                                                                              \
    SOURCE(i, e, h), SOURCE((i) + 1, e, h), SOURCE((i) + 2, e, h), SOURCE((i) + 3, e, h)
#define ZIP(a, b, e, h) SHUFFLE(a, b, FOUR(0, e, h), FOUR(4, e, h), FOUR(8, e, h), FOUR(12, e, h))

TS_INLINED bytes16 zip(bytes16 a, bytes16 b, int element_bytes, bool high)
{
    switch (element_bytes) {
    case 1:
        return high ? ZIP(a, b, 1, 1) : ZIP(a, b, 1, 0);
    case 2:
        return high ? ZIP(a, b, 2, 1) : ZIP(a, b, 2, 0);
    case 4:
        return high ? ZIP(a, b, 4, 1) : ZIP(a, b, 4, 0);
    default:
        return high ? ZIP(a, b, 8, 1) : ZIP(a, b, 8, 0);
    }
}

/* Each perfect shuffle of the rows moves one bit of the row's number into the column's. */
TS_INLINED void transpose_square(char *to, int64_t to_row_bytes, const char *from,
                                 int64_t from_row_bytes, const int element_bytes)
{
    const int side = SQUARE_BYTES / element_bytes;
    bytes16 rows[SQUARE_BYTES], next[SQUARE_BYTES];
#pragma GCC unroll 16
    for (int r = 0; r < side; r++)
        memcpy(&rows[r], from + r * from_row_bytes, SQUARE_BYTES);
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz((unsigned)side); round++) {
#pragma GCC unroll 16
        for (int r = 0; r < side; r++)
            next[r] = zip(rows[r / 2], rows[(r + side) / 2], element_bytes, r % 2);
#pragma GCC unroll 16
        for (int r = 0; r < side; r++)
            rows[r] = next[r];
    }
#pragma GCC unroll 16
    for (int r = 0; r < side; r++)
        memcpy(to + r * to_row_bytes, &rows[r], SQUARE_BYTES);
}

TS_INLINED void transpose(ts_slab to, ts_slab from, const int bytes)
{
    const int64_t side = SQUARE_BYTES / bytes;
    for (int64_t row = 0; row < from.rows; row += side) {
        const ts_slab band = ts_slab_rows(from, row, side);
        char *target = to.data + row * bytes;
        int64_t c = 0;
        ts_slab_prefetch(ts_slab_rows(from, ts_min(row + SQUARE_BYTES, from.rows), side), bytes);
        for (; band.rows == side && c + side <= from.columns; c += side)
            transpose_square(target + c * to.row_bytes, to.row_bytes, band.data + c * bytes,
                             band.row_bytes, bytes);
        for (; c < from.columns; c++)
            for (int64_t r = 0; r < band.rows; r++)
                memcpy(target + c * to.row_bytes + r * bytes,
                       band.data + r * band.row_bytes + c * bytes, (size_t)bytes);
    }
}

TS_VECTORIZED static void transpose_any(ts_slab to, ts_slab from, int64_t element_bytes)
{
    if (element_bytes == 1)
        transpose(to, from, 1);
    else if (element_bytes == 2)
        transpose(to, from, 2);
    else if (element_bytes == 4)
        transpose(to, from, 4);
    else
        transpose(to, from, 8);
}

void ts_transpose(ts_slab to, ts_slab from, int64_t element_bytes)
{
    transpose_any(to, from, element_bytes);
}
