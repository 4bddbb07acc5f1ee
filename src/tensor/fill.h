/* Generated values and checksums, both by global index, so that no sharding changes them. */
#pragma once
#include "tensor/shape.h"

/** Fills the `box` at `start` of a tensor of shape `whole` from a seed. Floats are uniform in
 *  [-scale, scale), and integers in [-8, 7], or [0, 15] if unsigned. */
void ts_fill_random(const ts_array *box, const ts_shape *whole, const int64_t *start, uint64_t seed,
                    float scale);

void ts_fill_constant(const ts_array *array, double value);

/** The sum, mod 2^64, of a hash of each element's global index and bits. */
uint64_t ts_checksum(const ts_array *box, const ts_shape *whole, const int64_t *start);
