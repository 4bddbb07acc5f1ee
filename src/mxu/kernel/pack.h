/* Operands laid out for a kernel. A word, as wide as a sum, holds the elements of one step along
 * K: one, two or four of them, with zeros past the end. The left operand becomes rows of words. The
 * right becomes panels of a kernel's width, in which each step's words lie together. */
#pragma once
#include "mxu/matrix.h"

enum {
    TS_NARROW_PANEL = 16,
    TS_WIDE_PANEL = 64,
};

typedef struct ts_panels {
    char *data;
    int64_t panel_bytes; /* From one panel to the next. */
    int64_t width;       /* One of the two above. */
} ts_panels;

typedef struct ts_packing {
    ts_dtype operand, sum;
    int64_t step_elements;
    /** Each row has room for one word more than its steps, and the last for a line more. */
    void (*pack_left)(char *to, int64_t row_bytes, ts_slab from);
    void (*pack_right)(ts_panels to, ts_slab from);
} ts_packing;

extern const ts_packing ts_pack_f32;
extern const ts_packing ts_pack_bf16_widened;
extern const ts_packing ts_pack_int8_widened; /* Pairs of int16. */
extern const ts_packing ts_pack_int64;

/** The earlier element is the high half, because vdpbf16ps adds that first. */
extern const ts_packing ts_pack_bf16_pairs;

/** The right operand is made unsigned by adding 128. For VNNI, the word after a left row undoes
 *  that: it is -128 times the row's sum. */
extern const ts_packing ts_pack_int8_quads;

/* The kernels that take these formats pack the left operand with their own instructions. */
void ts_right_bf16_pairs(ts_panels to, ts_slab from);
void ts_right_int8_quads(ts_panels to, ts_slab from);
