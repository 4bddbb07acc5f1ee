/* Floats from a `vector` of 32-bit words, each of which holds one f32 or two bf16. */
#pragma once
#include "mxu/kernel/kernel.h"

TS_INLINED vector floats_in(vector words, int half, const int per_word)
{
    typedef uint32_t lane_bits __attribute__((vector_size(sizeof(vector))));
    const lane_bits bits = (lane_bits)words;
    return (vector)(per_word == 1 ? bits : half ? bits & 0xffff0000U : bits << 16);
}
