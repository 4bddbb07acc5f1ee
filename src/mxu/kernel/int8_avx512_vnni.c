/* int8 on AVX-512 VNNI: 6 x 64 sums, four steps of K an instruction. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(64)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 1,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return (vector)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)right, _mm512_set1_epi32(word));
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_int8_avx512_vnni(const ts_strip *strip)
{
    run_strip(strip);
}
