#include "hlo/text/type.h"
#include "base/numbers.h"
#include "base/text.h"
#include <inttypes.h>

enum {
    MAX_TUPLE_DEPTH = 32,
};

static const char *const dtype_names[TS_DTYPE_COUNT] = {
    [TS_BOOL] = "pred",       [TS_INT4] = "s4",       [TS_INT8] = "s8",   [TS_UINT8] = "u8",
    [TS_INT16] = "s16",       [TS_UINT16] = "u16",    [TS_INT32] = "s32", [TS_UINT32] = "u32",
    [TS_INT64] = "s64",       [TS_UINT64] = "u64",    [TS_F16] = "f16",   [TS_BF16] = "bf16",
    [TS_F8E4M3] = "f8e4m3fn", [TS_F8E5M2] = "f8e5m2", [TS_F32] = "f32",
};

char *ts_hlo_array_text(ts_arena *arena, ts_dtype dtype, const ts_shape *shape)
{
    ts_text text = ts_text_in(arena);
    ts_append(&text, "%s[", dtype_names[dtype]);
    for (int d = 0; d < shape->rank; d++)
        ts_append(&text, "%s%" PRId64, d ? "," : "", shape->dims[d]);
    ts_append(&text, "]");
    return text.chars;
}

static ts_status scan_dtype(ts_arena *arena, ts_scanner *scan, ts_dtype *dtype)
{
    const ts_span name = ts_scan_name(scan);
    for (int i = TS_DTYPE_COUNT - 1; i >= 0; i--)
        if (ts_span_is(name, dtype_names[i])) {
            *dtype = (ts_dtype)i;
            return TS_OK;
        }
    const bool looks_like_type = name.length > 0 && *scan->at == '[';
    scan->at = name.chars;
    if (!looks_like_type)
        return ts_scan_expected(scan, "a type such as f32[4,8]");
    return ts_scan_fail(scan, "the element type '%.*s' is not supported; use %s",
                        TS_SHOW_SPAN(name), ts_join(arena, dtype_names, TS_DTYPE_COUNT, "or"));
}

static ts_status scan_shape(ts_scanner *scan, ts_shape *shape)
{
    const ts_scanner start = *scan;
    if (ts_scan_integers(scan, "[]", 0, TS_MAX_ELEMENTS, shape->dims, &shape->rank) != TS_OK) {
        const char next = ts_scan_peek(scan);
        return next != '<' && next != '?'
                   ? TS_ERR_INPUT
                   : ts_scan_fail(scan, "dynamic shapes are not supported; use fixed sizes");
    }
    /* Zeros count as ones, so that the strides of an empty array cannot overflow either. */
    int64_t span = 1;
    for (int d = 0; d < shape->rank; d++)
        span = ts_multiply_capped(span, ts_max(shape->dims[d], 1));
    if (span > TS_MAX_ELEMENTS)
        return ts_scan_fail(&start, "this array has more than 2^50 elements");
    return TS_OK;
}

/* {1,0} or {1,0:T(8,128)S(1)}. Tiles and memory spaces do not change values. */
static ts_status scan_layout(ts_scanner *scan, ts_hlo_type *type)
{
    const int rank = type->shape.rank;
    uint32_t seen = 0;
    scan->at++;
    for (int i = 0; i < rank; i++) {
        int64_t dim;
        if (i > 0)
            TS_TRY(ts_scan_expect(scan, ","));
        TS_TRY(ts_scan_integer(scan, 0, rank - 1, &dim));
        if (seen >> dim & 1)
            return ts_scan_fail(scan, "the layout names dimension %d twice", (int)dim);
        seen |= 1U << dim;
        type->minor_to_major[i] = (int8_t)dim;
    }
    ts_span details;
    if (ts_scan_take(scan, ":"))
        TS_TRY(ts_scan_balanced(scan, &details));
    return ts_scan_expect(scan, "}");
}

static ts_status scan_type(ts_arena *arena, ts_scanner *scan, int depth, ts_hlo_type *type);

static ts_status scan_tuple(ts_arena *arena, ts_scanner *scan, int depth, ts_hlo_type *type)
{
    if (depth == MAX_TUPLE_DEPTH)
        return ts_scan_fail(scan, "tuples nest more than %d deep", MAX_TUPLE_DEPTH);
    if (ts_scan_take(scan, ")"))
        return TS_OK;
    TS_LIST(ts_hlo_type) items = {0};
    do {
        ts_hlo_type item;
        TS_TRY(scan_type(arena, scan, depth + 1, &item));
        TS_PUSH(arena, items) = item;
    } while (ts_scan_take(scan, ","));
    type->count = items.count;
    type->items = items.items;
    return ts_scan_expect(scan, ")");
}

static ts_status scan_type(ts_arena *arena, ts_scanner *scan, int depth, ts_hlo_type *type)
{
    *type = (ts_hlo_type){.is_tuple = true};
    if (ts_scan_take(scan, "("))
        return scan_tuple(arena, scan, depth, type);
    if (ts_scan_take(scan, "token[]"))
        return TS_OK;
    type->is_tuple = false;
    TS_TRY(scan_dtype(arena, scan, &type->dtype));
    TS_TRY(scan_shape(scan, &type->shape));
    /* A layout touches its shape; a brace after a space opens a computation. */
    if (*scan->at == '{')
        return scan_layout(scan, type);
    for (int i = 0; i < type->shape.rank; i++)
        type->minor_to_major[i] = (int8_t)(type->shape.rank - 1 - i);
    return TS_OK;
}

ts_status ts_hlo_scan_type(ts_arena *arena, ts_scanner *scan, ts_hlo_type *type)
{
    return scan_type(arena, scan, 0, type);
}
