/* Floats on AVX2: 6 x 16 sums. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef float lane;
typedef lane vector __attribute__((vector_size(32)));

enum {
    VECTORS = 2,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    float word;
    memcpy(&word, left, sizeof word);
    return _mm256_fmadd_ps(_mm256_set1_ps(word), right, sum);
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_f32_avx2(const ts_strip *strip)
{
    run_strip(strip);
}
