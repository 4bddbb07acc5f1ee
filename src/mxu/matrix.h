/* An einsum's array seen as a batch of matrices, whatever the order of its dimensions. */
#pragma once
#include "base/numbers.h"
#include "tensor/region.h"

/** For loops that are fast only where their caller's constants reach them. */
#define TS_INLINED static inline __attribute__((always_inline))

enum {
    TS_LINE_BYTES = 64,
    TS_STAGED_ROWS = 96, /* A patch of this height uses whole cache lines of a transposed matrix. */
};

typedef struct ts_matrix {
    ts_dtype stored;                /* In the array. */
    ts_dtype used;                  /* By the kernel. */
    ts_region batch, rows, columns; /* Simplified. */
} ts_matrix;

/** A rectangle of a matrix. */
typedef struct ts_patch {
    int64_t row, rows, column, columns;
} ts_patch;

/** Rows that are each contiguous in memory. */
typedef struct ts_slab {
    char *data;
    int64_t row_bytes; /* From one row to the next. */
    int64_t rows, columns;
} ts_slab;

/** Up to `count` rows from `first`. */
static inline ts_slab ts_slab_rows(ts_slab slab, int64_t first, int64_t count)
{
    return (ts_slab){slab.data + first * slab.row_bytes, slab.row_bytes,
                     ts_min(count, slab.rows - first), slab.columns};
}

/** An odd number of lines, so that rows fall in different cache sets. */
static inline int64_t ts_padded_row_bytes(int64_t bytes)
{
    return bytes < TS_LINE_BYTES ? bytes : (ts_divide_up(bytes, TS_LINE_BYTES) | 1) * TS_LINE_BYTES;
}

/** A patch's rows are short and far apart, so processors do not foresee them. */
TS_INLINED void ts_slab_prefetch(ts_slab slab, int64_t element_bytes)
{
    for (int64_t r = 0; r < slab.rows; r++)
        for (int64_t at = 0; at < slab.columns * element_bytes; at += TS_LINE_BYTES)
            __builtin_prefetch(slab.data + r * slab.row_bytes + at, 0, 2);
}

/** Fetches rows a few lines at a time, in the order of their addresses, which memory serves
 *  fastest. It may run past the last row. */
typedef struct ts_lookahead {
    const char *row;
    int64_t row_bytes, used_bytes, byte;
} ts_lookahead;

TS_INLINED void ts_fetch_lines(ts_lookahead *at, const int lines)
{
#pragma GCC unroll 16
    for (int64_t line = 0; line < lines; line++)
        __builtin_prefetch(at->row + at->byte + line * TS_LINE_BYTES, 0, 2);
    at->byte += (int64_t)lines * TS_LINE_BYTES;
    if (at->byte >= at->used_bytes && at->used_bytes < at->row_bytes) {
        at->row += at->row_bytes;
        at->byte = 0;
    }
}

/** Which bf16 term of an f32 value to read. */
typedef enum ts_part {
    TS_PART_WHOLE,       /* The value, rounded if `used` is narrower. */
    TS_PART_FINITE_HEAD, /* The same, but zero where it is not finite. */
    TS_PART_TAIL,        /* What the rounding lost. */
} ts_part;

/** Memory that grows to the largest size asked of it; zeroed means empty. */
typedef struct ts_reusable {
    void *block;
    int64_t bytes;
} ts_reusable;

/** Aligned to a cache line. Earlier contents may be lost. */
void *ts_reuse(ts_arena *arena, ts_reusable *memory, int64_t bytes);

/** Where one thread rearranges and converts a patch. */
typedef struct ts_staging {
    ts_arena *arena;
    ts_reusable offsets, arranged, converted;
} ts_staging;

/** Whether a kernel can use the array where it lies. */
bool ts_matrix_is_direct(const ts_matrix *matrix);

/** The first byte of one matrix of the batch. */
char *ts_matrix_start(const ts_matrix *matrix, void *array, int64_t batch);

/** A patch in the `used` dtype: in place if the matrix is direct, or else valid until the staging
 *  is next used. */
ts_slab ts_matrix_read(const ts_matrix *matrix, char *start, ts_patch patch, ts_part part,
                       ts_staging *staging);

/** Stores a slab in the `used` dtype at a row and column. */
void ts_matrix_write(const ts_matrix *matrix, char *start, int64_t row, int64_t column,
                     ts_slab slab, ts_staging *staging);
