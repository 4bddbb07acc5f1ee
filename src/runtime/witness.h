/* A few numbers that stand for a stretch of an array. Those of a reduction's inputs combine into
 * what its output's should be. */
#pragma once
#include "tensor/combine.h"
#include "tensor/shape.h"

typedef enum ts_witness_kind {
    TS_WITNESS_FLOAT_SUM,   /* A projection on random signs, and a sum of squares. */
    TS_WITNESS_INTEGER_SUM, /* A projection on random odd weights, mod 2^64. */
    TS_WITNESS_EXTREME,     /* One element; negated for a minimum. */
    TS_WITNESS_PRODUCT,     /* The logarithm of one element, and its magnitude. */
} ts_witness_kind;

typedef struct ts_witness {
    union {
        double value;
        uint64_t bits;
    };
    double scale;
} ts_witness;

typedef struct ts_witness_rule {
    ts_witness_kind kind;
    ts_dtype dtype;
    bool negated;
    int32_t members;
    const double *signs;
} ts_witness_rule;

ts_witness_rule ts_witness_rule_for(ts_arena *arena, ts_dtype dtype, ts_reduction reduction,
                                    int32_t members);

/** The witness of nothing. */
ts_witness ts_witness_empty(const ts_witness_rule *rule);

/** Of elements `first` to `end` - 1 of a stretch that may be taken in parts; `data` is the first of
 *  them. The kinds that sample look only at the stretch's element `sampled`. */
ts_witness ts_witness_take(const ts_witness_rule *rule, const char *data, int64_t first,
                           int64_t end, int64_t sampled);

void ts_witness_add(const ts_witness_rule *rule, ts_witness *total, ts_witness part);

/** Whether an output of `elements` agrees with the sum of its inputs' witnesses. */
bool ts_witness_agrees(const ts_witness_rule *rule, ts_witness inputs, ts_witness output,
                       int64_t elements);
