#include "tensor/shape.h"
#include "base/numbers.h"
#include "base/text.h"
#include <inttypes.h>

int64_t ts_shape_span(const ts_shape *shape, int first, int end)
{
    int64_t elements = 1;
    for (int d = first; d < end; d++)
        elements = ts_multiply_capped(elements, shape->dims[d]);
    return elements;
}

int64_t ts_shape_elements(const ts_shape *shape)
{
    return ts_shape_span(shape, 0, shape->rank);
}

bool ts_shape_equal(const ts_shape *a, const ts_shape *b)
{
    bool equal = a->rank == b->rank;
    for (int d = 0; equal && d < a->rank; d++)
        equal = a->dims[d] == b->dims[d];
    return equal;
}

void ts_shape_strides(const ts_shape *shape, int64_t strides[TS_MAX_RANK])
{
    int64_t stride = 1;
    for (int d = shape->rank - 1; d >= 0; d--) {
        strides[d] = stride;
        stride = ts_multiply_capped(stride, shape->dims[d]);
    }
}

char *ts_shape_text(ts_arena *arena, const ts_shape *shape)
{
    ts_text text = ts_text_in(arena);
    ts_append(&text, "[");
    for (int d = 0; d < shape->rank; d++)
        ts_append(&text, "%s%" PRId64, d ? ", " : "", shape->dims[d]);
    ts_append(&text, "]");
    return text.chars;
}

ts_array ts_array_create(ts_arena *arena, ts_dtype dtype, const ts_shape *shape)
{
    return (ts_array){dtype, *shape,
                      ts_alloc(arena, ts_shape_elements(shape), ts_dtype_host_bytes(dtype))};
}

size_t ts_array_host_bytes(const ts_array *array)
{
    return (size_t)ts_multiply_capped(ts_shape_elements(&array->shape),
                                      (int64_t)ts_dtype_host_bytes(array->dtype));
}
