/* How a collective cuts an array into one piece for each member. */
#pragma once
#include "program/program.h"

/** The array is [runs][members][run_elements]. */
typedef struct ts_pieces {
    int64_t runs, run_elements;
} ts_pieces;

static inline ts_pieces ts_pieces_along(const ts_shape *shape, int dim, const ts_exchange *exchange)
{
    return (ts_pieces){ts_shape_span(shape, 0, dim),
                       ts_shape_span(shape, dim, shape->rank) / exchange->request.groups->size};
}

static inline ts_pieces ts_input_pieces(const ts_program *program,
                                        const ts_instruction *instruction)
{
    return ts_pieces_along(&program->values.items[instruction->inputs[0]].shape,
                           instruction->collective.split_dim, instruction->collective.exchange);
}

static inline ts_pieces ts_output_pieces(const ts_program *program,
                                         const ts_instruction *instruction)
{
    return ts_pieces_along(&program->values.items[instruction->outputs[0]].shape,
                           instruction->collective.concat_dim, instruction->collective.exchange);
}
