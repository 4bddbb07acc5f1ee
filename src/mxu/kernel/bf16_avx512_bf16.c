/* bf16 on AVX-512 BF16: 6 x 64 sums, two steps of K an instruction. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef float lane;
typedef lane vector __attribute__((vector_size(64)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return _mm512_dpbf16_ps(sum, (__m512bh)right, (__m512bh)_mm512_set1_epi32(word));
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_bf16_avx512_bf16(const ts_strip *strip)
{
    run_strip(strip);
}
