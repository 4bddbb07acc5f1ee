/* Writes a .npy file, a box at a time. */
#include "base/file.h"
#include "base/numbers.h"
#include "tensor/convert.h"
#include "tensor/npy.h"
#include "tensor/region.h"
#include <inttypes.h>
#include <stdio.h>

enum {
    HEADER_BYTES = 256, /* Holds any shape, and is a multiple of 64 as the format asks. */
    PREFIX_BYTES = 10,
    BLOCK = 1 << 18,
};

static ts_dtype stored_dtype(ts_dtype dtype)
{
    return ts_dtype_is_float(dtype) ? TS_F32 : dtype;
}

ts_status ts_npy_write_header(int descriptor, const char *path, ts_dtype dtype,
                              const ts_shape *whole, ts_error *err)
{
    const int kind = ts_dtype_is_float(dtype)    ? 'f'
                     : ts_dtype_is_signed(dtype) ? 'i'
                     : dtype == TS_BOOL          ? 'b'
                                                 : 'u';
    const size_t bytes = ts_dtype_host_bytes(stored_dtype(dtype));
    char header[HEADER_BYTES] = "\x93NUMPY\x01";
    header[8] = (char)(HEADER_BYTES - PREFIX_BYTES);
    char *end = header + HEADER_BYTES, *at = header + PREFIX_BYTES;
    at +=
        snprintf(at, (size_t)(end - at), "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 bytes > 1 ? '<' : '|', kind, bytes);
    for (int d = 0; d < whole->rank; d++)
        at += snprintf(at, (size_t)(end - at), "%" PRId64 ", ", whole->dims[d]);
    at += snprintf(at, (size_t)(end - at), ")}");
    memset(at, ' ', (size_t)(end - at));
    end[-1] = '\n';
    return ts_write_at(descriptor, header, HEADER_BYTES, 0, path, err);
}

ts_status ts_npy_write(ts_arena *arena, int descriptor, const char *path, const ts_shape *whole,
                       const int64_t *start, const ts_array *box, ts_error *err)
{
    const ts_dtype stored = stored_dtype(box->dtype);
    const size_t bytes = ts_dtype_host_bytes(box->dtype), width = ts_dtype_host_bytes(stored);
    const ts_region region = ts_region_box(whole, start, &box->shape);
    const char *from = box->data;
    ts_run_cursor runs;
    ts_runs_begin(&runs, &region);
    void *block = ts_resize(arena, NULL, ts_min(BLOCK, runs.length), width);
    for (int64_t first; ts_runs_next(&runs, &first);)
        for (int64_t done = 0; done < runs.length; done += BLOCK) {
            const int64_t count = ts_min(BLOCK, runs.length - done);
            ts_convert(block, stored, from, box->dtype, count);
            TS_TRY(ts_write_at(descriptor, block, (size_t)count * width,
                               HEADER_BYTES + (first + done) * (int64_t)width, path, err));
            from += (size_t)count * bytes;
        }
    ts_free(block);
    return TS_OK;
}
