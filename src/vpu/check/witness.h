/* Checking a formula with no false alarms. A float64 evaluation of the whole formula would part
 * from a right result wherever the formula cancels, rounds or branches. So the vector unit states
 * each term's value, and each is checked alone, in float64 and libm, given its operands. */
#pragma once
#include "vpu/lanes.h"
#include "vpu/op.h"

/** One lane. */
typedef union ts_scalar {
    float real;
    int64_t integer;
} ts_scalar;

ts_scalar ts_scalar_at(const ts_array *array, int64_t offset);

/** Equal, or both NaN. */
bool ts_scalar_same(ts_scalar a, ts_scalar b, ts_dtype dtype);

/** Whether some value within `slack` of `exact` rounds to `stated`. */
bool ts_rounds_to(double exact, double slack, ts_dtype dtype, float stated);

/** The result of a term on integers, or on bools. */
int64_t ts_integer_reference(ts_scalar_kind kind, ts_dtype dtype, int64_t a, int64_t b, int64_t c);

/** Whether `stated` is right for a term. `operand_dtype` is that of the last operand. */
bool ts_term_holds(const ts_term *term, ts_dtype operand_dtype, const ts_scalar operands[3],
                   ts_scalar stated);

typedef struct ts_witness {
    const ts_formula *formula;
    ts_scalar *inputs; /* Set these, then evaluate. */
    ts_scalar *terms;
    bool refuted; /* Some term was wrong. */
} ts_witness;

ts_witness ts_witness_create(ts_arena *arena, const ts_formula *formula, int32_t input_count);
void ts_witness_evaluate(ts_witness *witness);

/** Evaluates, and makes the results the first inputs: one step of a reduction or scatter. */
void ts_witness_accumulate(ts_witness *witness);

static inline ts_scalar ts_witness_result(const ts_witness *witness, int32_t result)
{
    return witness->terms[witness->formula->results[result]];
}
