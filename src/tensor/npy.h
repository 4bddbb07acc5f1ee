/* NumPy's .npy files, read and written a shard at a time. */
#pragma once
#include "tensor/shape.h"

typedef struct ts_npy {
    const char *path;
    ts_where named_at;
    ts_shape shape;
    bool dtype_known; /* False for raw bytes that could be one of several ml_dtypes types. */
    ts_dtype dtype;   /* What the file suggests: float64 gives f32, and int64 int32, as in JAX. */
    /* How the elements are stored. */
    char kind; /* NumPy's letter: b, i, u, f, or V for raw bytes. */
    size_t element_bytes;
    bool big_endian;
    bool fortran_order;
    int64_t data_offset;
} ts_npy;

/** Reads the header, and checks the file's length against it. */
ts_status ts_npy_open(const char *path, ts_where named_at, ts_npy *npy, ts_error *err);

/** Fills `box` from the elements at `start` onwards, converting to its dtype. A value that an
 *  integer dtype cannot hold is an error. */
ts_status ts_npy_read(ts_arena *arena, const ts_npy *npy, const int64_t *start, const ts_array *box,
                      ts_error *err);

/** Writes the header. Floats are stored as f32, and int4 as int8. */
ts_status ts_npy_write_header(int descriptor, const char *path, ts_dtype dtype,
                              const ts_shape *whole, ts_error *err);

/** Writes `box` at `start`, in a file of shape `whole`. */
ts_status ts_npy_write(ts_arena *arena, int descriptor, const char *path, const ts_shape *whole,
                       const int64_t *start, const ts_array *box, ts_error *err);
