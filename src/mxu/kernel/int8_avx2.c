/* int8 on AVX2, widened to int16 because vpmaddubsw saturates: 6 x 16 sums. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(32)));

enum {
    VECTORS = 2,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return sum + (vector)_mm256_madd_epi16(_mm256_set1_epi32(word), (__m256i)right);
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_int8_avx2(const ts_strip *strip)
{
    run_strip(strip);
}
