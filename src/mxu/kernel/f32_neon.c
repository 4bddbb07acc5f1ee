/* Floats on NEON: 6 x 16 sums. Arm flushes before it rounds, so its own mode is not used. */
#include <arm_neon.h>
#include <stdint.h>
#include <string.h>

typedef float lane;
typedef lane vector __attribute__((vector_size(16)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    float word;
    memcpy(&word, left, sizeof word);
    return vfmaq_n_f32(sum, right, word);
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_f32_neon(const ts_strip *strip)
{
    run_strip(strip);
}
