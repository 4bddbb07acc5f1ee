#include "tensor/region.h"
#include "base/numbers.h"
#include <string.h>

enum {
    TILE = 32, /* A transposed tile's rows stay in the first-level cache. */
};

ts_region ts_region_range(int64_t offset, int64_t count)
{
    return (ts_region){.offset = offset, .rank = 1, .counts = {count}, .strides = {1}};
}

ts_region ts_region_box(const ts_shape *whole, const int64_t *start, const ts_shape *box)
{
    ts_region region = {.rank = whole->rank};
    ts_shape_strides(whole, region.strides);
    for (int d = 0; d < whole->rank; d++) {
        region.offset += start[d] * region.strides[d];
        region.counts[d] = box->dims[d];
    }
    return region;
}

int64_t ts_region_elements(const ts_region *region)
{
    int64_t elements = 1;
    for (int d = 0; d < region->rank; d++)
        elements *= region->counts[d];
    return elements;
}

void ts_region_simplify(ts_region *region)
{
    const int64_t elements = ts_region_elements(region);
    if (elements <= 1) {
        *region = ts_region_range(region->offset, elements);
        return;
    }
    int rank = 0;
    for (int d = 0; d < region->rank; d++) {
        const int64_t count = region->counts[d], stride = region->strides[d];
        if (count == 1)
            continue;
        if (rank > 0 && region->strides[rank - 1] == count * stride)
            region->counts[rank - 1] *= count;
        else
            region->counts[rank++] = count;
        region->strides[rank - 1] = stride;
    }
    region->rank = rank;
}

/* Walks the first `rank` dimensions of the cursor's region. */
static void start_walk(ts_run_cursor *cursor, int rank)
{
    cursor->outer.rank = rank;
    cursor->runs_left = ts_region_elements(&cursor->outer);
    for (int d = 0; d < rank; d++)
        cursor->index[d] = 0;
}

void ts_runs_begin(ts_run_cursor *cursor, const ts_region *region)
{
    cursor->outer = *region;
    ts_region_simplify(&cursor->outer);
    const int last = cursor->outer.rank - 1;
    const bool dense = cursor->outer.strides[last] == 1 && cursor->outer.counts[last] > 0;
    cursor->length = dense ? cursor->outer.counts[last] : 1;
    start_walk(cursor, dense ? last : last + 1);
}

bool ts_runs_next(ts_run_cursor *cursor, int64_t *offset)
{
    if (cursor->runs_left == 0)
        return false;
    cursor->runs_left--;
    ts_region *outer = &cursor->outer;
    *offset = outer->offset;
    for (int d = outer->rank - 1; d >= 0; d--) {
        outer->offset += outer->strides[d];
        if (++cursor->index[d] < outer->counts[d])
            break;
        outer->offset -= outer->counts[d] * outer->strides[d];
        cursor->index[d] = 0;
    }
    return true;
}

/* Two dimensions of a copy, with strides in bytes. */
typedef struct plane {
    int64_t rows, columns;
    int64_t to_row, to_column;
    int64_t from_row, from_column;
} plane;

static inline __attribute__((always_inline)) void copy_tiles(char *to, const char *from, plane p,
                                                             size_t bytes)
{
    for (int64_t top = 0; top < p.rows; top += TILE)
        for (int64_t left = 0; left < p.columns; left += TILE) {
            const int64_t bottom = ts_min(top + TILE, p.rows);
            const int64_t right = ts_min(left + TILE, p.columns);
            for (int64_t r = top; r < bottom; r++)
                for (int64_t c = left; c < right; c++)
                    memcpy(to + r * p.to_row + c * p.to_column,
                           from + r * p.from_row + c * p.from_column, bytes);
        }
}

static void copy_plane(char *to, const char *from, plane p, size_t bytes)
{
    if (p.to_column == (int64_t)bytes && p.from_column == (int64_t)bytes)
        for (int64_t r = 0; r < p.rows; r++)
            memcpy(to + r * p.to_row, from + r * p.from_row, (size_t)p.columns * bytes);
    else if (bytes == 1)
        copy_tiles(to, from, p, 1);
    else if (bytes == 2)
        copy_tiles(to, from, p, 2);
    else if (bytes == 4)
        copy_tiles(to, from, p, 4);
    else
        copy_tiles(to, from, p, bytes);
}

static void swap_dimensions(ts_region *region, int a, int b)
{
    const int64_t count = region->counts[a], stride = region->strides[a];
    region->counts[a] = region->counts[b];
    region->strides[a] = region->strides[b];
    region->counts[b] = count;
    region->strides[b] = stride;
}

static void copy_region(char *to, const char *from, const ts_region *region, bool gather,
                        size_t element_bytes)
{
    ts_run_cursor sparse = {.outer = *region}, dense;
    ts_region_simplify(&sparse.outer);
    const int last = sparse.outer.rank - 1, row = last - 1;
    if (sparse.outer.counts[last] == 0)
        return;
    dense.outer = sparse.outer;
    dense.outer.offset = 0;
    int64_t stride = 1;
    for (int d = last; d >= 0; stride *= dense.outer.counts[d--])
        dense.outer.strides[d] = stride;
    /* In a transpose, tile the two dimensions that are contiguous on one side or the other. */
    for (int d = 0; d < row; d++)
        if (sparse.outer.strides[d] == 1) {
            swap_dimensions(&sparse.outer, d, row);
            swap_dimensions(&dense.outer, d, row);
        }
    ts_run_cursor *target = gather ? &dense : &sparse, *source = gather ? &sparse : &dense;
    const int64_t bytes = (int64_t)element_bytes;
    plane p = {.rows = 1,
               .columns = dense.outer.counts[last],
               .to_column = target->outer.strides[last] * bytes,
               .from_column = source->outer.strides[last] * bytes};
    if (row >= 0) {
        p.rows = dense.outer.counts[row];
        p.to_row = target->outer.strides[row] * bytes;
        p.from_row = source->outer.strides[row] * bytes;
    }
    start_walk(target, row > 0 ? row : 0);
    start_walk(source, row > 0 ? row : 0);
    for (int64_t to_at, from_at; ts_runs_next(target, &to_at) && ts_runs_next(source, &from_at);)
        copy_plane(to + to_at * bytes, from + from_at * bytes, p, element_bytes);
}

void ts_region_gather(void *to, const void *from, const ts_region *region, size_t element_bytes)
{
    copy_region(to, from, region, true, element_bytes);
}

void ts_region_scatter(void *to, const ts_region *region, const void *from, size_t element_bytes)
{
    copy_region(to, from, region, false, element_bytes);
}

void ts_array_transpose(void *to, const ts_array *from, const int *order)
{
    int64_t strides[TS_MAX_RANK];
    ts_shape_strides(&from->shape, strides);
    ts_region region = {.rank = from->shape.rank};
    for (int d = 0; d < region.rank; d++) {
        region.counts[d] = from->shape.dims[order[d]];
        region.strides[d] = strides[order[d]];
    }
    ts_region_gather(to, from->data, &region, ts_dtype_host_bytes(from->dtype));
}
