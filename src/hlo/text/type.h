/* HLO's types and literals. */
#pragma once
#include "hlo/text/scanner.h"
#include "tensor/shape.h"

/** An array or a tuple. A token carries nothing, so it is read as an empty tuple. */
typedef struct ts_hlo_type {
    bool is_tuple;
    ts_dtype dtype;
    ts_shape shape;
    int8_t minor_to_major[TS_MAX_RANK];
    int32_t count;
    const struct ts_hlo_type *items;
} ts_hlo_type;

ts_status ts_hlo_scan_type(ts_arena *arena, ts_scanner *scan, ts_hlo_type *type);

/** "f32[4,8]" */
char *ts_hlo_array_text(ts_arena *arena, ts_dtype dtype, const ts_shape *shape);

/** Reads all that is left of `scan` as the elements of an array of this type, in row-major order.
 */
ts_status ts_hlo_scan_literal(ts_arena *arena, ts_scanner *scan, const ts_hlo_type *type,
                              ts_array *literal);
