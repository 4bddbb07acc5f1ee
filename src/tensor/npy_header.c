/* Reads the header of a .npy file: a Python dictionary with descr, fortran_order and shape. */
#include "base/numbers.h"
#include "tensor/npy.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_HEADER = 10000, /* NumPy's own limit. */
    PREFIX_BYTES = 12,
};

/* The text after `key:`, or an empty one. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static bool parse_shape(const char *text, ts_shape *shape)
{
    if (*text++ != '(')
        return false;
    for (shape->rank = 0; *(text += strspn(text, ", L")) != ')';) {
        char *end;
        const long long size = strtoll(text, &end, 10);
        if (end == text || size < 0 || size > TS_MAX_ELEMENTS || shape->rank == TS_MAX_RANK)
            return false;
        shape->dims[shape->rank++] = size;
        text = end;
    }
    return ts_shape_elements(shape) <= TS_MAX_ELEMENTS;
}

static bool parse_type(const char *text, ts_npy *npy)
{
    /* NumPy stores ml_dtypes' bfloat16 as V2, its float8_e5m2 as f1, and the others as V1. */
    static const struct {
        const char *descr;
        ts_dtype dtype;
    } types[] = {{"b1", TS_BOOL},   {"i1", TS_INT8},   {"u1", TS_UINT8},  {"i2", TS_INT16},
                 {"u2", TS_UINT16}, {"i4", TS_INT32},  {"u4", TS_UINT32}, {"i8", TS_INT32},
                 {"u8", TS_UINT32}, {"f1", TS_F8E5M2}, {"f2", TS_F16},    {"f4", TS_F32},
                 {"f8", TS_F32},    {"V2", TS_BF16},   {"V1", TS_F8E4M3}};
    npy->big_endian = *text == '>';
    text += strspn(text, "<>|=");
    for (int i = 0; i < TS_COUNT_OF(types); i++)
        if (strncmp(text, types[i].descr, 2) == 0 && (text[2] == '\'' || text[2] == '"')) {
            npy->kind = text[0];
            npy->element_bytes = (size_t)(text[1] - '0');
            npy->dtype = types[i].dtype;
            npy->dtype_known = strcmp(types[i].descr, "V1") != 0;
            return true;
        }
    return false;
}

static ts_status parse_header(char *start, size_t length, ts_npy *npy, ts_error *err)
{
    const unsigned char *bytes = (const unsigned char *)start;
    if (length < PREFIX_BYTES || memcmp(start, "\x93NUMPY", 6) != 0 || bytes[6] < 1 || bytes[6] > 3)
        return ts_bad_input(err, npy->named_at, "%s is not a .npy file; write it with numpy.save",
                            npy->path);
    const size_t prefix = bytes[6] == 1 ? 10 : 12;
    size_t end = prefix;
    for (size_t i = 8; i < prefix; i++)
        end += (size_t)bytes[i] << (8 * (i - 8));
    if (end > length)
        return ts_bad_input(err, npy->named_at, "%s has a damaged header; save it again",
                            npy->path);
    start[end] = '\0';
    npy->data_offset = (int64_t)end;
    const char *header = start + prefix, *order = value_of(header, "fortran_order");
    npy->fortran_order = strncmp(order, "True", 4) == 0;
    if (!parse_type(value_of(header, "descr"), npy))
        return ts_bad_input(err, npy->named_at,
                            "%s holds neither real numbers nor booleans; convert it with astype",
                            npy->path);
    if ((!npy->fortran_order && strncmp(order, "False", 5) != 0) ||
        !parse_shape(value_of(header, "shape"), &npy->shape))
        return ts_bad_input(err, npy->named_at,
                            "%s has a damaged header, or a shape of over %d dimensions", npy->path,
                            TS_MAX_RANK);
    return TS_OK;
}

ts_status ts_npy_open(const char *path, ts_where named_at, ts_npy *npy, ts_error *err)
{
    struct stat info;
    const bool found = stat(path, &info) == 0;
    if (found && !S_ISREG(info.st_mode))
        return ts_bad_input(err, named_at, "cannot read %s: it is not a regular file", path);
    FILE *file = found ? fopen(path, "rb") : NULL;
    if (!file)
        return ts_bad_input(err, named_at, "cannot read %s: %s", path, strerror(errno));
    char start[PREFIX_BYTES + LONGEST_HEADER + 1];
    const size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);

    *npy = (ts_npy){.path = path, .named_at = named_at};
    TS_TRY(parse_header(start, length, npy, err));
    const int64_t needed =
        npy->data_offset + ts_shape_elements(&npy->shape) * (int64_t)npy->element_bytes;
    if (info.st_size < needed)
        return ts_bad_input(err, named_at,
                            "%s is cut short: it has %" PRId64 " of its %" PRId64
                            " bytes; save it again",
                            path, (int64_t)info.st_size, needed);
    return TS_OK;
}
