#include "vpu/softmax.h"
#include "base/vectorized.h"
#include "vpu/elementary.h"

enum {
    PARTS = 16, /* Running sums, whatever the processor's vector width. */
};

TS_VECTORIZED float ts_softmax_weights(float *scores, float scale, int64_t count)
{
    int32_t highest_key = INT32_MIN;
    for (int64_t i = 0; i < count; i++) {
        scores[i] *= scale;
        const int32_t key = ts_order_key(scores[i]);
        highest_key = key > highest_key ? key : highest_key;
    }
    /* The map from bits to keys is its own inverse. */
    const float highest =
        ts_f32_from_bits((uint32_t)ts_order_key(ts_f32_from_bits((uint32_t)highest_key)));
    for (int64_t i = 0; i < count; i++)
        scores[i] = ts_exp(scores[i] - highest);
    float parts[PARTS] = {0}, total = 0;
    int64_t first = 0;
    for (; first + PARTS <= count; first += PARTS)
        for (int i = 0; i < PARTS; i++)
            parts[i] += scores[first + i];
    for (int i = 0; i < count - first; i++)
        parts[i] += scores[first + i];
    for (int i = 0; i < PARTS; i++)
        total += parts[i];
    return total;
}

TS_VECTORIZED void ts_softmax_divide(float *values, float total, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const float share = values[i] / total;
        values[i] = share == share ? share : NAN;
    }
}
