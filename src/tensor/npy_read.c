/* Reads one box of a .npy file, in whatever order, width and endianness it was saved. */
#include "base/numbers.h"
#include "tensor/convert.h"
#include "tensor/npy.h"
#include "tensor/region.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    BLOCK = 4096,
    WINDOW_BYTES = 1 << 16,
};

/* A window on the file, so that short runs do not cost a system call each. */
typedef struct reader {
    const ts_npy *npy;
    int descriptor;
    int64_t window_start, window_end;
    char window[WINDOW_BYTES];
    double raw[BLOCK], wanted[BLOCK], kept[BLOCK];
} reader;

static void close_reader(void *resource)
{
    close(((const reader *)resource)->descriptor);
}

static ts_status read_raw(reader *in, int64_t first, int64_t count, ts_error *err)
{
    const ts_npy *npy = in->npy;
    const int64_t width = (int64_t)npy->element_bytes;
    const int64_t start = npy->data_offset + first * width, end = start + count * width;
    if (start < in->window_start || end > in->window_end) {
        /* Reading ahead pays only while runs lie close together. */
        const bool near = start - in->window_end < WINDOW_BYTES / 16;
        const ssize_t got = pread(in->descriptor, in->window,
                                  (size_t)(near ? WINDOW_BYTES : end - start), (off_t)start);
        if (got < end - start)
            return ts_host_failed(err, "cannot read %s: %s", npy->path,
                                  got < 0 ? strerror(errno) : "it has become shorter");
        in->window_start = start;
        in->window_end = start + got;
    }
    const char *from = in->window + (start - in->window_start);
    char *raw = (char *)in->raw;
    if (npy->big_endian)
        for (int64_t i = 0; i < count * width; i++)
            raw[i] = from[i ^ (width - 1)];
    else
        memcpy(raw, from, (size_t)(count * width));
    return TS_OK;
}

static ts_dtype stored_dtype(const ts_npy *npy, ts_dtype wanted)
{
    if (npy->element_bytes == 8)
        return npy->kind == 'i' ? TS_INT64 : TS_UINT64;
    return npy->dtype_known ? npy->dtype : wanted;
}

static ts_status convert_raw(reader *in, void *to, ts_dtype dtype, int64_t count, ts_error *err)
{
    const ts_npy *npy = in->npy;
    const bool is_f64 = npy->kind == 'f' && npy->element_bytes == 8;
    const ts_dtype stored = stored_dtype(npy, dtype);
    if (is_f64)
        ts_convert_from_f64(to, dtype, in->raw, count);
    else /* ml_dtypes keeps an int4 in the low half of a byte, with no sign above it. */
        ts_convert(to, dtype, in->raw, stored == TS_INT4 ? TS_UINT8 : stored, count);
    if (ts_dtype_is_float(dtype) || (!is_f64 && stored == dtype))
        return TS_OK;

    const double *wanted = in->raw;
    if (!is_f64) {
        ts_convert_to_f64(in->wanted, in->raw, stored, count);
        wanted = in->wanted;
    }
    ts_convert_to_f64(in->kept, to, dtype, count);
    for (int64_t i = 0; i < count; i++)
        if (in->kept[i] != wanted[i])
            return ts_bad_input(err, npy->named_at,
                                "%s holds %.9g, which %s cannot; choose another dtype, or round it",
                                npy->path, wanted[i], ts_dtype_name(dtype));
    return TS_OK;
}

static ts_status read_region(reader *in, const ts_region *region, const ts_array *box,
                             ts_error *err)
{
    const size_t bytes = ts_dtype_host_bytes(box->dtype);
    char *to = box->data;
    ts_run_cursor runs;
    ts_runs_begin(&runs, region);
    for (int64_t first; ts_runs_next(&runs, &first);)
        for (int64_t done = 0; done < runs.length; done += BLOCK) {
            const int64_t count = ts_min(BLOCK, runs.length - done);
            TS_TRY(read_raw(in, first + done, count, err));
            TS_TRY(convert_raw(in, to, box->dtype, count, err));
            to += (size_t)count * bytes;
        }
    return TS_OK;
}

/* A Fortran-order file is the row-major file of the transpose. */
static ts_status read_transposed(ts_arena *arena, reader *in, const int64_t *start,
                                 const ts_array *box, ts_error *err)
{
    const int rank = box->shape.rank;
    ts_shape whole = {.rank = rank}, part = {.rank = rank};
    int64_t corner[TS_MAX_RANK];
    int order[TS_MAX_RANK];
    for (int d = 0; d < rank; d++) {
        order[d] = rank - 1 - d;
        whole.dims[d] = in->npy->shape.dims[order[d]];
        part.dims[d] = box->shape.dims[order[d]];
        corner[d] = start[order[d]];
    }
    const ts_array stored = ts_array_create(arena, box->dtype, &part);
    const ts_region region = ts_region_box(&whole, corner, &part);
    TS_TRY(read_region(in, &region, &stored, err));
    ts_array_transpose(box->data, &stored, order);
    return TS_OK;
}

ts_status ts_npy_read(ts_arena *arena, const ts_npy *npy, const int64_t *start, const ts_array *box,
                      ts_error *err)
{
    if (!npy->dtype_known && box->dtype != TS_INT4 && box->dtype != TS_F8E4M3 &&
        box->dtype != TS_F8E5M2)
        return ts_bad_input(err, npy->named_at,
                            "%s does not say what its bytes are; give it the dtype fp8_e4m3, "
                            "fp8_e5m2 or int4 that it was saved with",
                            npy->path);
    ts_arena *scratch = ts_arena_create(arena);
    reader *in = ts_resize(scratch, NULL, 1, sizeof *in);
    in->npy = npy;
    in->window_start = in->window_end = 0;
    in->descriptor = open(npy->path, O_RDONLY);
    if (in->descriptor < 0)
        return ts_bad_input(err, npy->named_at, "cannot read %s: %s", npy->path, strerror(errno));
    ts_arena_defer(scratch, close_reader, in);
    const ts_region region = ts_region_box(&npy->shape, start, &box->shape);
    const ts_status status = npy->fortran_order ? read_transposed(scratch, in, start, box, err)
                                                : read_region(in, &region, box, err);
    ts_arena_destroy(scratch);
    return status;
}
