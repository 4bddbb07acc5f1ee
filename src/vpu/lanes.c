#include "vpu/lanes.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "vpu/elementary.h"
#include <assert.h>

/* Inlined with a constant size, these copies become single moves. */
TS_INLINE void copy_each(char *restrict to, const char *restrict from, int64_t stride,
                         int64_t count, int64_t bytes)
{
    if (stride == 0)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * bytes, from, (size_t)bytes);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * bytes, from + i * stride * bytes, (size_t)bytes);
}

TS_VECTORIZED void ts_copy_strided(void *to, const void *from, int64_t stride, int64_t count,
                                   size_t element_bytes)
{
    if (stride == 1)
        memcpy(to, from, (size_t)count * element_bytes);
    else if (element_bytes == 1)
        copy_each(to, from, stride, count, 1);
    else if (element_bytes == 2)
        copy_each(to, from, stride, count, 2);
    else if (element_bytes == 4)
        copy_each(to, from, stride, count, 4);
    else
        copy_each(to, from, stride, count, 8);
}

TS_INLINE void copy_element(void *to, const void *from, size_t bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, 8);
}

TS_VECTORIZED void ts_lanes_load(void *lanes, const void *elements, ts_dtype dtype, int64_t count)
{
    float *restrict reals = lanes;
    int64_t *restrict integers = lanes;
    switch (dtype) {
    case TS_F32:
        memcpy(lanes, elements, (size_t)count * sizeof(float));
        break;
    case TS_BF16:
        for (int64_t i = 0; i < count; i++)
            reals[i] = ts_f32_from_bf16(((const uint16_t *)elements)[i]);
        break;
    case TS_BOOL:
        for (int64_t i = 0; i < count; i++)
            integers[i] = ((const uint8_t *)elements)[i] != 0;
        break;
    case TS_INT32:
        for (int64_t i = 0; i < count; i++)
            integers[i] = ((const int32_t *)elements)[i];
        break;
    default:
        ts_convert(lanes, ts_dtype_is_float(dtype) ? TS_F32 : TS_INT64, elements, dtype, count);
    }
}

TS_VECTORIZED void ts_lanes_store(void *elements, ts_dtype dtype, const void *lanes, int64_t count)
{
    const float *restrict reals = lanes;
    const int64_t *restrict integers = lanes;
    switch (dtype) {
    case TS_F32:
        memcpy(elements, lanes, (size_t)count * sizeof(float));
        break;
    case TS_BF16:
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)elements)[i] = (uint16_t)(ts_bits_of_f32(reals[i]) >> 16);
        break;
    case TS_BOOL:
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)elements)[i] = (uint8_t)integers[i];
        break;
    case TS_INT32:
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)elements)[i] = (int32_t)integers[i];
        break;
    default:
        ts_convert(elements, dtype, lanes, ts_dtype_is_float(dtype) ? TS_F32 : TS_INT64, count);
    }
}

static int64_t locate(const ts_region *region, int64_t element, int64_t *index)
{
    int64_t offset = region->offset;
    for (int d = region->rank - 1; d > 0; d--) {
        index[d] = element % region->counts[d];
        element /= region->counts[d];
        offset += index[d] * region->strides[d];
    }
    index[0] = element;
    return offset + element * region->strides[0];
}

int64_t ts_region_offset(const ts_region *region, int64_t index)
{
    int64_t indices[TS_MAX_REGION_RANK];
    return locate(region, index, indices);
}

/* Moves `index` on by a run along the last dimension, and gives how far the offset moves. */
static int64_t advance(const ts_region *region, int64_t *index, int64_t run)
{
    const int last = region->rank - 1;
    int64_t moved = run * region->strides[last];
    index[last] += run;
    for (int d = last; d > 0 && index[d] == region->counts[d]; d--) {
        moved += region->strides[d - 1] - index[d] * region->strides[d];
        index[d] = 0;
        index[d - 1]++;
    }
    return moved;
}

void ts_region_offsets(int64_t *offsets, const ts_region *region, int64_t first, int64_t count)
{
    int64_t index[TS_MAX_REGION_RANK];
    int64_t offset = locate(region, first, index);
    const int last = region->rank - 1;
    for (int64_t done = 0, run; done < count; done += run) {
        run = ts_min(count - done, region->counts[last] - index[last]);
        for (int64_t i = 0; i < run; i++)
            offsets[done + i] = offset + i * region->strides[last];
        offset += advance(region, index, run);
    }
}

/* Copies `count` elements of a region, from the one at `index` and `offset`. */
static void collect(char *to, const ts_array *array, const ts_region *region, int64_t *index,
                    int64_t offset, int64_t count)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(array->dtype);
    const int last = region->rank - 1;
    while (count > 0) {
        const int64_t run = ts_min(count, region->counts[last] - index[last]);
        assert(run > 0 && run <= count);
        ts_copy_strided(to, (const char *)array->data + offset * bytes, region->strides[last], run,
                        (size_t)bytes);
        to += run * bytes;
        count -= run;
        offset += advance(region, index, run);
    }
}

void ts_lanes_read(void *lanes, const ts_array *array, const ts_region *region, int64_t first,
                   int64_t count)
{
    int64_t index[TS_MAX_REGION_RANK];
    const int64_t offset = locate(region, first, index);
    const int last = region->rank - 1;
    if (region->strides[last] == 1 && index[last] + count <= region->counts[last]) {
        ts_lanes_load(lanes, ts_element_at(array, offset), array->dtype, count);
    } else if (array->dtype == TS_F32) {
        collect(lanes, array, region, index, offset, count);
    } else {
        ts_lanes staged;
        collect((char *)&staged, array, region, index, offset, count);
        ts_lanes_load(lanes, &staged, array->dtype, count);
    }
}

void ts_lanes_gather(void *lanes, const ts_array *array, const int64_t *offsets, int64_t count)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(array->dtype);
    ts_lanes staged;
    for (int64_t i = 0; i < count; i++)
        copy_element((char *)&staged + i * bytes, (char *)array->data + offsets[i] * bytes,
                     (size_t)bytes);
    if (count > 0)
        ts_lanes_load(lanes, &staged, array->dtype, count);
}

void ts_lanes_scatter(const ts_array *array, const int64_t *offsets, const void *lanes,
                      int64_t count)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(array->dtype);
    ts_lanes staged;
    ts_lanes_store(&staged, array->dtype, lanes, count);
    for (int64_t i = 0; i < count; i++)
        copy_element((char *)array->data + offsets[i] * bytes, (char *)&staged + i * bytes,
                     (size_t)bytes);
}

void ts_copy_listed(const ts_array *to, const int64_t *to_offsets, const ts_array *from,
                    const int64_t *from_offsets, int64_t count)
{
    const int64_t bytes = (int64_t)ts_dtype_host_bytes(to->dtype);
    for (int64_t i = 0; i < count; i++)
        copy_element((char *)to->data + to_offsets[i] * bytes,
                     (char *)from->data + from_offsets[i] * bytes, (size_t)bytes);
}

TS_VECTORIZED static void round_to_bf16(float *reals, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        reals[i] = ts_f32_from_bf16(ts_bf16_from_f32(reals[i]));
}

TS_VECTORIZED static void wrap(uint64_t *integers, uint64_t mask, uint64_t sign, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        integers[i] = ((integers[i] & mask) ^ sign) - sign;
}

void ts_lanes_round(void *lanes, ts_dtype dtype, int64_t count)
{
    if (dtype == TS_F32 || dtype == TS_INT64 || dtype == TS_UINT64)
        return;
    if (dtype == TS_BF16) {
        round_to_bf16(lanes, count);
    } else if (ts_dtype_is_float(dtype)) {
        uint16_t narrow[TS_LANES];
        ts_convert(narrow, dtype, lanes, TS_F32, count);
        ts_convert(lanes, TS_F32, narrow, dtype, count);
    } else if (dtype == TS_BOOL) {
        wrap(lanes, 1, 0, count);
    } else {
        const uint64_t top = UINT64_C(1) << (ts_dtype_bits(dtype) - 1);
        wrap(lanes, 2 * top - 1, ts_dtype_is_signed(dtype) ? top : 0, count);
    }
}

TS_VECTORIZED void ts_lanes_unify_nan(float *to, const float *from, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i] == from[i] ? from[i] : NAN;
}

int64_t ts_read_index(const ts_array *array, int64_t offset)
{
    int64_t index;
    ts_lanes_load(&index, ts_element_at(array, offset), array->dtype, 1);
    return array->dtype == TS_UINT64 && index < 0 ? INT64_MAX : index;
}
