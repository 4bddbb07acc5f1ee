/* Lanes: a short run of values as the vector unit holds them. Every float dtype is held as float,
 * and every other as int64_t, extended by its sign if it has one. */
#pragma once
#include "tensor/region.h"

enum {
    TS_LANES = 1024, /* The most in a run. A formula's live runs then stay in the first cache. */
};

/** Room for a run of any dtype. */
typedef union ts_lanes {
    _Alignas(64) float reals[TS_LANES];
    int64_t integers[TS_LANES];
} ts_lanes;

static inline size_t ts_lane_bytes(ts_dtype dtype)
{
    return ts_dtype_is_float(dtype) ? sizeof(float) : sizeof(int64_t);
}

static inline void *ts_element_at(const ts_array *array, int64_t offset)
{
    return (char *)array->data + offset * (int64_t)ts_dtype_host_bytes(array->dtype);
}

/** Between lanes and dense elements. Values being stored must fit the dtype. */
void ts_lanes_load(void *lanes, const void *elements, ts_dtype dtype, int64_t count);
void ts_lanes_store(void *elements, ts_dtype dtype, const void *lanes, int64_t count);

/** Loads elements `first` onwards of a region of the array. The region has at least rank 1. */
void ts_lanes_read(void *lanes, const ts_array *array, const ts_region *region, int64_t first,
                   int64_t count);

/** Loads and stores the elements at `offsets`. */
void ts_lanes_gather(void *lanes, const ts_array *array, const int64_t *offsets, int64_t count);
void ts_lanes_scatter(const ts_array *array, const int64_t *offsets, const void *lanes,
                      int64_t count);

/** Copies elements unchanged, between arrays of one dtype. */
void ts_copy_listed(const ts_array *to, const int64_t *to_offsets, const ts_array *from,
                    const int64_t *from_offsets, int64_t count);

/** Rounds floats, and wraps integers, to the dtype. */
void ts_lanes_round(void *lanes, ts_dtype dtype, int64_t count);

/** Makes every NaN the same one, since processors differ in which their arithmetic gives. */
void ts_lanes_unify_nan(float *to, const float *from, int64_t count);

/** to[i] = from[i * stride], on elements of any size. A stride of 0 fills. */
void ts_copy_strided(void *to, const void *from, int64_t stride, int64_t count,
                     size_t element_bytes);

/** The offset of a region's element number `index`. */
int64_t ts_region_offset(const ts_region *region, int64_t index);

/** The same for `count` elements from `first`. The region has at least rank 1. */
void ts_region_offsets(int64_t *offsets, const ts_region *region, int64_t first, int64_t count);

/** An integer element as an index; one past INT64_MAX sticks there. */
int64_t ts_read_index(const ts_array *array, int64_t offset);
