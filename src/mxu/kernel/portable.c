/* The kernels in plain C. */
#include "base/numbers.h"
#include "base/vectorized.h"
#include "mxu/kernel/kernel.h"
#include "tensor/convert.h"
#include <float.h>
#include <math.h>

enum {
    WIDTH = TS_NARROW_PANEL,
};

static float flushed(float value)
{
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* Adds a pass's sum to the total at a row and column; `step` is where the pass began. */
static inline void end_pass(const ts_strip *strip, int64_t row, int64_t column, int64_t step,
                            float sum)
{
    float *total = (float *)(strip->sums.data + row * strip->sums.row_bytes) + column;
    sum = strip->first && step == 0 ? sum : flushed(*total + sum);
    if (strip->last && step + strip->pass_steps >= strip->steps)
        sum = ts_settled(sum);
    *total = sum;
}

static const void *left_row(const ts_strip *strip, int64_t row)
{
    return strip->left + ts_min(row, strip->sums.rows - 1) * strip->left_row_bytes;
}

static const void *panel_at(const ts_strip *strip, int64_t column)
{
    return strip->right.data + column / strip->right.width * strip->right.panel_bytes;
}

TS_VECTORIZED static void f32_pass(const ts_strip *strip, int64_t column, int64_t step)
{
    const float *right = panel_at(strip, column);
    const int64_t end = ts_min(step + strip->pass_steps, strip->steps);
    float sums[TS_STRIP_ROWS][WIDTH] = {{0}};
    for (int64_t k = step; k < end; k++)
#pragma GCC unroll 6
        for (int r = 0; r < TS_STRIP_ROWS; r++) {
            const float left = ((const float *)left_row(strip, r))[k];
#pragma omp simd
            for (int c = 0; c < WIDTH; c++)
                sums[r][c] = fmaf(left, right[k * WIDTH + c], sums[r][c]);
        }
    for (int64_t r = 0; r < strip->sums.rows; r++)
        for (int64_t c = 0; c < ts_min(WIDTH, strip->sums.columns - column); c++)
            end_pass(strip, r, column + c, step, sums[r][c]);
}

void ts_strip_f32_portable(const ts_strip *strip)
{
    for (int64_t column = 0; column < strip->sums.columns; column += WIDTH)
        for (int64_t step = 0; step < strip->steps; step += strip->pass_steps)
            f32_pass(strip, column, step);
}

/* As on x86, a result is flushed if it is still too small once rounded to 24 bits. */
static float flushing_multiply_add(float a, float b, float sum)
{
    const float result = fmaf(a, b, sum);
    if (fabsf(result) != FLT_MIN)
        return flushed(result);
    /* It may have been rounded up from fewer bits; at twice the size it has all 24. */
    const float twice = fabsf(a) < fabsf(b) ? fmaf(2 * a, b, 2 * sum) : fmaf(a, 2 * b, 2 * sum);
    return fabsf(twice) < 2 * FLT_MIN ? copysignf(0, result) : result;
}

void ts_strip_f32_flushing(const ts_strip *strip)
{
    const int64_t width = strip->right.width;
    for (int64_t c = 0; c < strip->sums.columns; c++)
        for (int64_t r = 0; r < strip->sums.rows; r++) {
            const float *left = left_row(strip, r);
            const float *right = (const float *)panel_at(strip, c) + c % width;
            for (int64_t step = 0; step < strip->steps; step += strip->pass_steps) {
                float sum = 0;
                for (int64_t k = step; k < ts_min(step + strip->pass_steps, strip->steps); k++)
                    sum = flushing_multiply_add(flushed(left[k]), flushed(right[k * width]), sum);
                end_pass(strip, r, c, step, sum);
            }
        }
}

TS_VECTORIZED static void int8_panel_row(const ts_strip *strip, int64_t row, int64_t column)
{
    const int16_t *left = left_row(strip, row), *right = panel_at(strip, column);
    int32_t sums[WIDTH] = {0};
    for (int64_t step = 0; step < strip->steps; step++, left += 2, right += 2 * (int64_t)WIDTH)
#pragma omp simd
        for (int64_t c = 0; c < WIDTH; c++)
            sums[c] += left[0] * right[2 * c] + left[1] * right[2 * c + 1];
    uint32_t *totals = (uint32_t *)(strip->sums.data + row * strip->sums.row_bytes) + column;
    for (int64_t c = 0; c < ts_min(WIDTH, strip->sums.columns - column); c++)
        totals[c] = (strip->first ? 0 : totals[c]) + (uint32_t)sums[c];
}

void ts_strip_int8_portable(const ts_strip *strip)
{
    for (int64_t column = 0; column < strip->sums.columns; column += WIDTH)
        for (int64_t row = 0; row < strip->sums.rows; row++)
            int8_panel_row(strip, row, column);
}

TS_VECTORIZED static void int64_panel_row(const ts_strip *strip, int64_t row, int64_t column)
{
    const uint64_t *left = left_row(strip, row), *right = panel_at(strip, column);
    const int64_t width = strip->right.width, count = ts_min(width, strip->sums.columns - column);
    uint64_t *restrict totals =
        (uint64_t *)(strip->sums.data + row * strip->sums.row_bytes) + column;
    if (strip->first)
        memset(totals, 0, (size_t)count * sizeof *totals);
    for (int64_t k = 0; k < strip->steps; k++, right += width)
        for (int64_t c = 0; c < count; c++)
            totals[c] += left[k] * right[c];
}

void ts_strip_int64(const ts_strip *strip)
{
    for (int64_t column = 0; column < strip->sums.columns; column += strip->right.width)
        for (int64_t row = 0; row < strip->sums.rows; row++)
            int64_panel_row(strip, row, column);
}

TS_VECTORIZED static uint32_t int8_dot(const int8_t *left, const int16_t *right, int64_t length)
{
    int32_t sum = 0; /* A stretch is too short to overflow it. */
    for (int64_t k = 0; k < length; k++)
        sum += (int16_t)left[k] * right[k];
    return (uint32_t)sum;
}

static void dots_int8(const ts_dots *dots)
{
    const ts_slab left = dots->left;
    for (int64_t r = 0; r < left.rows; r++) {
        uint32_t *totals = (uint32_t *)(dots->sums.data + r * dots->sums.row_bytes);
        for (int64_t c = 0; c < dots->sums.columns; c++)
            totals[c] = (dots->first ? 0 : totals[c]) +
                        int8_dot((const int8_t *)(left.data + r * left.row_bytes),
                                 (const int16_t *)dots->right + c * left.columns, left.columns);
    }
}

const ts_dots_kernel ts_dots_int8 = {dots_int8, 4};
