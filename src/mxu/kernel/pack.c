#include "mxu/kernel/pack.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include <string.h>

enum {
    MOST_STEP_ELEMENTS = 4,
    ROWS_AHEAD = 8,
};

static void copy_rows(char *to, int64_t row_bytes, ts_slab from, size_t element_bytes)
{
    for (int64_t r = 0; r < from.rows; r++)
        memcpy(to + r * row_bytes, from.data + r * from.row_bytes,
               (size_t)from.columns * element_bytes);
}

static void left_f32(char *to, int64_t row_bytes, ts_slab from)
{
    copy_rows(to, row_bytes, from, sizeof(float));
}

static void left_int64(char *to, int64_t row_bytes, ts_slab from)
{
    copy_rows(to, row_bytes, from, sizeof(int64_t));
}

TS_VECTORIZED static void left_bf16_widened(char *to, int64_t row_bytes, ts_slab from)
{
    for (int64_t r = 0; r < from.rows; r++) {
        uint32_t *restrict words = (uint32_t *)(to + r * row_bytes);
        const uint16_t *restrict row = (const uint16_t *)(from.data + r * from.row_bytes);
        for (int64_t k = 0; k < from.columns; k++)
            words[k] = (uint32_t)row[k] << 16;
    }
}

TS_VECTORIZED static void left_int8_widened(char *to, int64_t row_bytes, ts_slab from)
{
    for (int64_t r = 0; r < from.rows; r++) {
        int16_t *restrict halves = (int16_t *)(to + r * row_bytes);
        const int8_t *restrict row = (const int8_t *)(from.data + r * from.row_bytes);
        for (int64_t k = 0; k < from.columns; k++)
            halves[k] = (int16_t)row[k];
        halves[from.columns] = 0;
    }
}

/* The rows of the right operand that make up one step. */
typedef struct step_rows {
    const void *row[MOST_STEP_ELEMENTS];
} step_rows;

typedef uint32_t word_maker(step_rows step, int64_t column);

TS_INLINED uint32_t f32_word(step_rows step, int64_t column)
{
    uint32_t word;
    memcpy(&word, (const float *)step.row[0] + column, sizeof word);
    return word;
}

TS_INLINED uint32_t widened_bf16_word(step_rows step, int64_t column)
{
    return (uint32_t)((const uint16_t *)step.row[0])[column] << 16;
}

TS_INLINED uint32_t bf16_pair_word(step_rows step, int64_t column)
{
    return widened_bf16_word(step, column) | ((const uint16_t *)step.row[1])[column];
}

TS_INLINED uint32_t int16_pair_word(step_rows step, int64_t column)
{
    const int8_t *low = step.row[0], *high = step.row[1];
    return (uint16_t)low[column] | (uint32_t)high[column] << 16;
}

TS_INLINED uint32_t quad_word(step_rows step, int64_t column)
{
    uint32_t word = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        word |= (uint32_t)((const uint8_t *)step.row[i])[column] << 8 * i;
    return word ^ 0x80808080U;
}

typedef struct word_format {
    word_maker *make;
    int64_t elements, element_bytes;
    uint32_t first_element; /* Its bits in a word; what an incomplete step must not lose. */
} word_format;

TS_INLINED void fill_words(uint32_t *restrict words, step_rows step, int64_t column, int64_t count,
                           word_format format, uint32_t kept)
{
#pragma omp simd
    for (int64_t c = 0; c < count; c++)
        words[c] = format.make(step, column + c) & kept;
}

TS_INLINED void fill_panels(ts_panels to, ts_slab from, int64_t width, word_format format)
{
    for (int64_t k = 0; k < from.rows; k += format.elements) {
        step_rows step;
#pragma GCC unroll 4
        for (int64_t i = 0; i < format.elements; i++)
            step.row[i] = from.data + ts_min(k + i, from.rows - 1) * from.row_bytes;
        ts_slab_prefetch(ts_slab_rows(from, ts_min(k + ROWS_AHEAD, from.rows), format.elements),
                         format.element_bytes);
        const uint32_t kept = k + format.elements > from.rows ? format.first_element : UINT32_MAX;
        char *words = to.data + k / format.elements * width * 4;
        int64_t column = 0;
        for (; column + width <= from.columns; column += width, words += to.panel_bytes)
            fill_words((uint32_t *)words, step, column, width, format, kept);
        if (column < from.columns) {
            memset(words, 0, (size_t)width * 4);
            fill_words((uint32_t *)words, step, column, from.columns - column, format, kept);
        }
    }
}

TS_INLINED void pack_panels(ts_panels to, ts_slab from, word_format format)
{
    if (to.width == TS_WIDE_PANEL)
        fill_panels(to, from, TS_WIDE_PANEL, format);
    else
        fill_panels(to, from, TS_NARROW_PANEL, format);
}

TS_VECTORIZED static void right_f32(ts_panels to, ts_slab from)
{
    pack_panels(to, from, (word_format){f32_word, 1, 4, UINT32_MAX});
}

TS_VECTORIZED static void right_bf16_widened(ts_panels to, ts_slab from)
{
    pack_panels(to, from, (word_format){widened_bf16_word, 1, 2, UINT32_MAX});
}

TS_VECTORIZED void ts_right_bf16_pairs(ts_panels to, ts_slab from)
{
    pack_panels(to, from, (word_format){bf16_pair_word, 2, 2, 0xffff0000U});
}

/* Integers past the end of K may stay, since the left operand's zeros cancel them. */

TS_VECTORIZED static void right_int8_widened(ts_panels to, ts_slab from)
{
    pack_panels(to, from, (word_format){int16_pair_word, 2, 1, UINT32_MAX});
}

TS_VECTORIZED void ts_right_int8_quads(ts_panels to, ts_slab from)
{
    pack_panels(to, from, (word_format){quad_word, 4, 1, UINT32_MAX});
}

static void right_int64(ts_panels to, ts_slab from)
{
    const int64_t bytes = sizeof(int64_t);
    for (int64_t column = 0; column < from.columns; column += to.width, to.data += to.panel_bytes) {
        const ts_slab panel = {from.data + column * bytes, from.row_bytes, from.rows,
                               ts_min(to.width, from.columns - column)};
        copy_rows(to.data, to.width * bytes, panel, sizeof(int64_t));
    }
}

const ts_packing ts_pack_f32 = {TS_F32, TS_F32, 1, left_f32, right_f32};
const ts_packing ts_pack_bf16_widened = {TS_BF16, TS_F32, 1, left_bf16_widened, right_bf16_widened};
const ts_packing ts_pack_int8_widened = {TS_INT8, TS_INT32, 2, left_int8_widened,
                                         right_int8_widened};
const ts_packing ts_pack_int64 = {TS_INT64, TS_INT64, 1, left_int64, right_int64};
