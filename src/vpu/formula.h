/* Building formulas and views. A function that adds a term returns its number. */
#pragma once
#include "vpu/op.h"

/** Start it as {.arena = arena}. */
typedef struct ts_formula_builder {
    ts_arena *arena;
    TS_LIST(ts_term) terms;
} ts_formula_builder;

int32_t ts_term_add(ts_formula_builder *builder, ts_term term);
int32_t ts_term_input(ts_formula_builder *builder, int32_t number, ts_dtype dtype);
int32_t ts_term_constant(ts_formula_builder *builder, ts_dtype dtype, double value);

/** Adds nothing if the term has that dtype. */
int32_t ts_term_convert(ts_formula_builder *builder, int32_t term, ts_dtype dtype);

/** These give their operands' dtype, or bool for a comparison. */
int32_t ts_term_unary(ts_formula_builder *builder, ts_scalar_kind kind, int32_t operand);
int32_t ts_term_binary(ts_formula_builder *builder, ts_scalar_kind kind, int32_t left,
                       int32_t right);
int32_t ts_term_select(ts_formula_builder *builder, int32_t predicate, int32_t if_true,
                       int32_t if_false);

/** With a constant of the term's dtype on the right. */
int32_t ts_term_with(ts_formula_builder *builder, ts_scalar_kind kind, int32_t left, double right);

ts_formula ts_formula_finish(const ts_formula_builder *builder, const int32_t *results,
                             int32_t result_count);

/** Input 0 as `to`. With equal dtypes it is the formula of a copy, transpose, slice or broadcast.
 */
ts_formula ts_formula_convert(ts_arena *arena, ts_dtype from, ts_dtype to);

/** Input 0 `kind` input 1: an elementwise op, or the formula of a plain reduction. */
ts_formula ts_formula_binary(ts_arena *arena, ts_scalar_kind kind, ts_dtype dtype);

/** How many of a term's operands are terms. */
int ts_scalar_arity(ts_scalar_kind kind);
bool ts_scalar_is_comparison(ts_scalar_kind kind);

/** Reads an array as it lies. */
ts_view ts_view_dense(const ts_shape *shape);

/** NumPy's broadcasting: last dimensions line up, and those of size 1 repeat. */
ts_view ts_view_broadcast(const ts_shape *input, int output_rank);
