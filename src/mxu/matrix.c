#include "mxu/matrix.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "mxu/transpose.h"
#include "tensor/convert.h"
#include <math.h>

enum {
    COLUMNS_AT_ONCE = 8, /* Columns far apart may share a cache set, which has this many ways. */
    SHORT_RUN = 8,       /* Elements; fewer in a row are moved one by one. */
};

void *ts_reuse(ts_arena *arena, ts_reusable *memory, int64_t bytes)
{
    if (!memory->block || memory->bytes < bytes) {
        ts_free(memory->block);
        memory->block = NULL; /* In case the allocation unwinds. */
        memory->block = ts_resize(arena, NULL, bytes + TS_LINE_BYTES, 1);
        memory->bytes = bytes;
    }
    return (char *)memory->block + -(uintptr_t)memory->block % TS_LINE_BYTES;
}

static int64_t offset_of(const ts_region *region, int64_t index)
{
    int64_t offset = 0;
    for (int d = region->rank - 1; d > 0; d--) {
        offset += index % region->counts[d] * region->strides[d];
        index /= region->counts[d];
    }
    return offset + index * region->strides[0];
}

static bool has_dense_rows(const ts_matrix *matrix)
{
    const ts_region *columns = &matrix->columns;
    return matrix->rows.rank == 1 && columns->rank == 1 &&
           (columns->strides[0] == 1 || columns->counts[0] == 1);
}

bool ts_matrix_is_direct(const ts_matrix *matrix)
{
    return matrix->stored == matrix->used && has_dense_rows(matrix);
}

char *ts_matrix_start(const ts_matrix *matrix, void *array, int64_t batch)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(matrix->stored);
    return (char *)array + offset_of(&matrix->batch, batch) * bytes;
}

static ts_slab slab_in_place(const ts_matrix *matrix, char *start, ts_patch patch)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(matrix->stored);
    const int64_t row_bytes = matrix->rows.strides[0] * bytes;
    return (ts_slab){start + patch.row * row_bytes + patch.column * bytes, row_bytes, patch.rows,
                     patch.columns};
}

static ts_slab slab_in(ts_arena *arena, ts_reusable *memory, ts_dtype dtype, ts_patch patch)
{
    /* The extra line keeps the rows out of each other's cache sets. */
    const int64_t row_bytes =
        ts_round_up(patch.columns * (int64_t)ts_dtype_host_bytes(dtype), TS_LINE_BYTES) +
        TS_LINE_BYTES;
    return (ts_slab){ts_reuse(arena, memory, patch.rows * row_bytes), row_bytes, patch.rows,
                     patch.columns};
}

/* A slab, and the places of its rows and columns in an array, in elements. */
typedef struct rearrangement {
    ts_slab slab;
    char *array;
    const int64_t *row_at, *column_at;
    bool to_slab;
} rearrangement;

TS_INLINED void copy_between(char *dense, char *spread, int64_t bytes, bool to_slab)
{
    memcpy(to_slab ? dense : spread, to_slab ? spread : dense, (size_t)bytes);
}

TS_INLINED void move_elements(rearrangement move, int64_t bytes)
{
    for (int64_t first = 0; first < move.slab.columns; first += COLUMNS_AT_ONCE)
        for (int64_t r = 0; r < move.slab.rows; r++) {
            char *dense = move.slab.data + r * move.slab.row_bytes;
            char *spread = move.array + move.row_at[r] * bytes;
            for (int64_t c = first; c < ts_min(first + COLUMNS_AT_ONCE, move.slab.columns); c++)
                copy_between(dense + c * bytes, spread + move.column_at[c] * bytes, bytes,
                             move.to_slab);
        }
}

/* How many indices from `first` are evenly spaced, as the region's last dimension spaces them. */
static int64_t run_length(const ts_region *region, int64_t first, int64_t most)
{
    const int64_t count = region->counts[region->rank - 1];
    return ts_min(most, count - first % count);
}

static bool has_dense_runs(const ts_region *region)
{
    return region->strides[region->rank - 1] == 1 && region->counts[region->rank - 1] >= SHORT_RUN;
}

/* A patch in which the rows, and the columns, are evenly spaced, and one of the two dense. */
static void move_rectangle(const ts_matrix *matrix, ts_slab dense, char *first, bool to_slab)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(matrix->stored);
    const int64_t row_bytes = matrix->rows.strides[matrix->rows.rank - 1] * bytes;
    const int64_t column_bytes = matrix->columns.strides[matrix->columns.rank - 1] * bytes;
    const ts_slab spread = {first, column_bytes, dense.columns, dense.rows};
    if (column_bytes != bytes)
        ts_transpose(to_slab ? dense : spread, to_slab ? spread : dense, bytes);
    else
        for (int64_t r = 0; r < dense.rows; r++)
            copy_between(dense.data + r * dense.row_bytes, first + r * row_bytes,
                         dense.columns * bytes, to_slab);
}

static void move_rectangles(const ts_matrix *matrix, ts_patch patch, rearrangement move)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(matrix->stored);
    for (int64_t r = 0, rows; r < patch.rows; r += rows) {
        rows = run_length(&matrix->rows, patch.row + r, patch.rows - r);
        ts_slab dense = ts_slab_rows(move.slab, r, rows);
        char *spread = move.array + offset_of(&matrix->rows, patch.row + r) * bytes;
        for (int64_t c = 0; c < patch.columns; c += dense.columns) {
            dense.columns = run_length(&matrix->columns, patch.column + c, patch.columns - c);
            move_rectangle(matrix, dense,
                           spread + offset_of(&matrix->columns, patch.column + c) * bytes,
                           move.to_slab);
            dense.data += dense.columns * bytes;
        }
    }
}

static void rearrange(const ts_matrix *matrix, ts_patch patch, rearrangement move,
                      ts_staging *staging)
{
    if (has_dense_runs(&matrix->columns) || has_dense_runs(&matrix->rows)) {
        move_rectangles(matrix, patch, move);
        return;
    }
    int64_t *offsets = ts_reuse(staging->arena, &staging->offsets,
                                (patch.rows + patch.columns) * (int64_t)sizeof *offsets);
    for (int64_t r = 0; r < patch.rows; r++)
        offsets[r] = offset_of(&matrix->rows, patch.row + r);
    for (int64_t c = 0; c < patch.columns; c++)
        offsets[patch.rows + c] = offset_of(&matrix->columns, patch.column + c);
    move.row_at = offsets;
    move.column_at = offsets + patch.rows;
    const size_t bytes = ts_dtype_host_bytes(matrix->stored);
    if (bytes == 1)
        move_elements(move, 1);
    else if (bytes == 2)
        move_elements(move, 2);
    else if (bytes == 4)
        move_elements(move, 4);
    else
        move_elements(move, 8);
}

/* Only the product of two whole values may be infinite, or infinity times a zero tail is NaN. */
TS_VECTORIZED static void split_row(uint16_t *to, const float *from, int64_t count, bool tail)
{
    for (int64_t i = 0; i < count; i++) {
        const float head = ts_f32_from_bf16(ts_bf16_from_f32(from[i]));
        const float part = tail ? from[i] - head : head;
        to[i] = ts_bf16_from_f32(fabsf(head) < INFINITY ? part : 0);
    }
}

static void convert_slab(ts_slab to, ts_dtype to_dtype, ts_slab from, ts_dtype from_dtype,
                         ts_part part)
{
    for (int64_t r = 0; r < from.rows; r++) {
        ts_slab_prefetch(ts_slab_rows(from, ts_min(r + 4, from.rows), 1),
                         (int64_t)ts_dtype_host_bytes(from_dtype));
        void *target = to.data + r * to.row_bytes;
        const void *source = from.data + r * from.row_bytes;
        if (part == TS_PART_WHOLE)
            ts_convert(target, to_dtype, source, from_dtype, from.columns);
        else
            split_row(target, source, from.columns, part == TS_PART_TAIL);
    }
}

ts_slab ts_matrix_read(const ts_matrix *matrix, char *start, ts_patch patch, ts_part part,
                       ts_staging *staging)
{
    ts_slab stored;
    if (has_dense_rows(matrix)) {
        stored = slab_in_place(matrix, start, patch);
    } else {
        stored = slab_in(staging->arena, &staging->arranged, matrix->stored, patch);
        rearrange(matrix, patch, (rearrangement){stored, start, .to_slab = true}, staging);
    }
    if (matrix->stored == matrix->used)
        return stored;
    const ts_slab used = slab_in(staging->arena, &staging->converted, matrix->used, patch);
    convert_slab(used, matrix->used, stored, matrix->stored, part);
    return used;
}

void ts_matrix_write(const ts_matrix *matrix, char *start, int64_t row, int64_t column,
                     ts_slab slab, ts_staging *staging)
{
    const ts_patch patch = {row, slab.rows, column, slab.columns};
    const bool in_place = has_dense_rows(matrix);
    const ts_slab stored =
        in_place ? slab_in_place(matrix, start, patch)
                 : slab_in(staging->arena, &staging->converted, matrix->stored, patch);
    convert_slab(stored, matrix->stored, slab, matrix->used, TS_PART_WHOLE);
    if (!in_place)
        rearrange(matrix, patch, (rearrangement){stored, start, .to_slab = false}, staging);
}
