/* The elements of a constant. */
#include "hlo/text/type.h"
#include "tensor/convert.h"
#include <errno.h>
#include <stdlib.h>

static bool integer_fits(uint64_t bits, bool negative, ts_dtype dtype)
{
    const int width = dtype == TS_BOOL ? 1 : ts_dtype_bits(dtype);
    if (!ts_dtype_is_signed(dtype))
        return !negative && bits <= UINT64_MAX >> (64 - width);
    const uint64_t limit = UINT64_C(1) << (width - 1);
    return negative ? 0 - bits <= limit : bits < limit;
}

static ts_status scan_element(ts_scanner *scan, ts_dtype dtype, void *element)
{
    if (dtype == TS_BOOL && (ts_scan_take(scan, "true") || ts_scan_take(scan, "false"))) {
        *(uint8_t *)element = scan->at[-2] == 'u';
        return TS_OK;
    }
    const bool negative = ts_scan_peek(scan) == '-';
    char *end;
    bool fits = true;
    if (ts_dtype_is_float(dtype)) {
        const float value = strtof(scan->at, &end);
        ts_convert(element, dtype, &value, TS_F32, 1);
    } else {
        errno = 0;
        const uint64_t bits = strtoull(scan->at, &end, 10);
        fits = errno == 0 && integer_fits(bits, negative, dtype);
        ts_convert(element, dtype, &bits, TS_UINT64, 1);
    }
    if (end == scan->at || end > scan->end)
        return ts_scan_expected(scan, "a number");
    if (!fits)
        return ts_scan_fail(scan, "this number does not fit in %s", ts_dtype_name(dtype));
    scan->at = end;
    return TS_OK;
}

static ts_status scan_rows(ts_scanner *scan, const ts_array *literal, int dim, char **next)
{
    if (dim == literal->shape.rank) {
        TS_TRY(scan_element(scan, literal->dtype, *next));
        *next += ts_dtype_host_bytes(literal->dtype);
        return TS_OK;
    }
    TS_TRY(ts_scan_expect(scan, "{"));
    for (int64_t i = 0; i < literal->shape.dims[dim]; i++) {
        if (i > 0)
            TS_TRY(ts_scan_expect(scan, ","));
        TS_TRY(scan_rows(scan, literal, dim + 1, next));
    }
    return ts_scan_expect(scan, "}");
}

ts_status ts_hlo_scan_literal(ts_arena *arena, ts_scanner *scan, const ts_hlo_type *type,
                              ts_array *literal)
{
    ts_scanner ahead = *scan;
    if (ts_scan_take(&ahead, "{...}"))
        return ts_scan_fail(scan, "this constant was printed as {...}, without its values; export "
                                  "with tpuslice_jax, or dump with xla_dump_large_constants");
    if (ts_shape_elements(&type->shape) > scan->end - scan->at)
        return ts_scan_fail(scan, "this constant has too few values for %s",
                            ts_hlo_array_text(arena, type->dtype, &type->shape));
    *literal = ts_array_create(arena, type->dtype, &type->shape);
    char *next = literal->data;
    TS_TRY(scan_rows(scan, literal, 0, &next));
    return ts_scan_expect_end(scan);
}
