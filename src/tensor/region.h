/* Strided parts of a flat buffer. */
#pragma once
#include "tensor/shape.h"

enum {
    TS_MAX_REGION_RANK = TS_MAX_RANK + 2,
};

/** The elements at offset + sum of i[d] * strides[d], for i[d] < counts[d], the last d fastest.
 *  All in elements. A stride may be zero or negative. Rank 0 is one element. */
typedef struct ts_region {
    int64_t offset;
    int rank;
    int64_t counts[TS_MAX_REGION_RANK];
    int64_t strides[TS_MAX_REGION_RANK];
} ts_region;

ts_region ts_region_range(int64_t offset, int64_t count);

/** The box of shape `box` that begins at `start` in a row-major array of shape `whole`. */
ts_region ts_region_box(const ts_shape *whole, const int64_t *start, const ts_shape *box);

int64_t ts_region_elements(const ts_region *region);

/** The same elements in the same order, with as few dimensions as can be, and at least one. */
void ts_region_simplify(ts_region *region);

/** Walks a region by contiguous runs, all of one length. */
typedef struct ts_run_cursor {
    ts_region outer;
    int64_t index[TS_MAX_REGION_RANK];
    int64_t runs_left;
    int64_t length;
} ts_run_cursor;

void ts_runs_begin(ts_run_cursor *cursor, const ts_region *region);
bool ts_runs_next(ts_run_cursor *cursor, int64_t *offset);

/** Copies a region of `from` into dense `to`, and the reverse. Fast on transposes too. */
void ts_region_gather(void *to, const void *from, const ts_region *region, size_t element_bytes);
void ts_region_scatter(void *to, const ts_region *region, const void *from, size_t element_bytes);

/** Dimension d of dense `to` is dimension order[d] of `from`. */
void ts_array_transpose(void *to, const ts_array *from, const int *order);
