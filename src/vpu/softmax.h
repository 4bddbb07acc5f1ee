/* The two halves of a softmax, for a kernel that multiplies between them. */
#pragma once
#include <stdint.h>

/** Replaces each score with exp(scale * score - the largest such), and gives their sum. */
float ts_softmax_weights(float *scores, float scale, int64_t count);

void ts_softmax_divide(float *values, float total, int64_t count);
