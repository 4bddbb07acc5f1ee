/* int8 on NEON: 6 x 16 sums, by dot products where the compiler's target has them. */
#include <arm_neon.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(16)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    const int8x16_t a = (int8x16_t)vdupq_n_s32(word);
    const int8x16_t b = (int8x16_t)(right ^ 0x80808080U); /* Signed again. */
#ifdef __ARM_FEATURE_DOTPROD
    return (vector)vdotq_s32((int32x4_t)sum, a, b);
#else
    const int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)));
    return sum + (vector)vpaddq_s32(low, vpaddlq_s16(vmull_high_s8(a, b)));
#endif
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_int8_neon(const ts_strip *strip)
{
    run_strip(strip);
}

static void left_quads(char *to, int64_t row_bytes, ts_slab from)
{
    for (int64_t r = 0; r < from.rows; r++, to += row_bytes) {
        memcpy(to, from.data + r * from.row_bytes, (size_t)from.columns);
        memset(to + from.columns, 0, 4);
    }
}

const ts_packing ts_pack_int8_quads = {TS_INT8, TS_INT32, 4, left_quads, ts_right_int8_quads};
