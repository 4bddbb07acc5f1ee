/* int8 on AVX-512 without VNNI, widened to int16: 6 x 64 sums. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(64)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return sum + (vector)_mm512_madd_epi16(_mm512_set1_epi32(word), (__m512i)right);
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_int8_avx512(const ts_strip *strip)
{
    run_strip(strip);
}
