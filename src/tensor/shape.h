/* Shapes, and dense row-major arrays. */
#pragma once
#include "base/arena.h"
#include "tensor/dtype.h"

enum {
    TS_MAX_RANK = 8,
};

/** Readers refuse a tensor with more elements, so sizes in bytes and bits fit in 64 bits. */
#define TS_MAX_ELEMENTS (INT64_C(1) << 50)

typedef struct ts_shape {
    int rank;
    int64_t dims[TS_MAX_RANK];
} ts_shape;

typedef struct ts_array {
    ts_dtype dtype;
    ts_shape shape;
    void *data;
} ts_array;

/** Sticks at INT64_MAX. */
int64_t ts_shape_elements(const ts_shape *shape);

/** The product of dimensions `first` to `end` - 1. */
int64_t ts_shape_span(const ts_shape *shape, int first, int end);

bool ts_shape_equal(const ts_shape *a, const ts_shape *b);

/** Row-major strides, in elements. */
void ts_shape_strides(const ts_shape *shape, int64_t strides[TS_MAX_RANK]);

/** "[256, 128]" */
char *ts_shape_text(ts_arena *arena, const ts_shape *shape);

/** A zeroed array. */
ts_array ts_array_create(ts_arena *arena, ts_dtype dtype, const ts_shape *shape);
size_t ts_array_host_bytes(const ts_array *array);
