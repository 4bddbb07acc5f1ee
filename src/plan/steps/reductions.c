/* Reductions, and the softmax and norms that are made of them. */
#include "plan/broadcast.h"
#include "plan/local.h"
#include "plan/step_kind.h"

enum {
    MEAN = TS_REDUCTION_COUNT,
};

/* `dim` or `dims`, as a mask; `count` is how many elements each result stands for. */
static ts_status read_dims(ts_planner *planner, const ts_shape *shape, uint32_t *mask,
                           double *count, ts_error *err)
{
    const ts_node *dims = ts_step_key(planner, ts_step_key(planner, "dims") ? "dims" : "dim");
    if (dims)
        *mask = 0;
    dims = ts_read_list(planner->arena, dims);
    for (int32_t i = 0; i < dims->count; i++) {
        int dim = 0;
        TS_TRY(ts_read_dim(dims->items[i], "a dimension", shape->rank, &dim, err));
        *mask |= 1U << dim;
    }
    *count = 1;
    for (int dim = 0; dim < shape->rank; dim++)
        *count *= *mask >> dim & 1 ? (double)shape->dims[dim] : 1;
    return TS_OK;
}

static ts_dtype float_dtype(const ts_planner *planner, const ts_tensor *tensor)
{
    const ts_dtype dtype = ts_plan_dtype(planner, tensor);
    return ts_dtype_is_float(dtype) ? dtype : TS_F32;
}

/* Rounds a term to the step's `dtype`, or else to `dtype`, and makes it the step's output. */
static ts_status finish(ts_planner *planner, ts_formula_builder *formula, int32_t term,
                        const ts_tensor *inputs, int count, ts_dtype dtype, ts_error *err)
{
    ts_tensor result = inputs[0];
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    term = ts_term_convert(formula, term, dtype);
    if (term != 0)
        TS_TRY(ts_plan_map(planner, formula, term, inputs, count, inputs, &result, err));
    return ts_step_output(planner, &result, err);
}

static ts_status lower_reduction(ts_planner *planner, int op, ts_error *err)
{
    ts_tensor x, total;
    bool keeps = false;
    double count;
    TS_TRY(ts_step_inputs(planner, 1, 1, &x, NULL, err));
    uint32_t mask = (1U << x.shape.rank) - 1;
    TS_TRY(read_dims(planner, &x.shape, &mask, &count, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "keepdims"), "keepdims", &keeps, err));
    const ts_dtype own = ts_plan_dtype(planner, &x), wide = op == MEAN ? TS_F32 : ts_sum_dtype(own);
    if (ts_dtype_is_float(wide) != ts_dtype_is_float(own))
        TS_TRY(ts_plan_convert(planner, &x, wide, &x, err));
    TS_TRY(ts_plan_fold(planner, &x, mask, op == MEAN ? TS_REDUCE_SUM : (ts_reduction)op, wide,
                        &total, err));
    if (!keeps)
        TS_TRY(ts_plan_squeeze(planner, &total, mask, &total, err));
    ts_formula_builder formula = ts_plan_formula(planner, &total, 1);
    const int32_t term = op == MEAN ? ts_term_with(&formula, TS_SCALAR_DIVIDE, 0, count) : 0;
    const bool adds = op == MEAN || op == TS_REDUCE_SUM;
    return finish(planner, &formula, term, &total, 1, adds && !ts_dtype_is_float(own) ? wide : own,
                  err);
}

/* The f32 input of a softmax or norm, and what it reduces over. */
typedef struct rows {
    ts_tensor inputs[5]; /* x, two statistics, then perhaps a scale and a bias. */
    int count;
    uint32_t mask;
    double length;
    ts_dtype dtype;
} rows;

static ts_status read_rows(ts_planner *planner, int most_inputs, rows *self, ts_error *err)
{
    TS_TRY(ts_step_inputs(planner, 1, most_inputs, &self->inputs[2], &self->count, err));
    ts_tensor *x = &self->inputs[0];
    *x = self->inputs[2];
    self->dtype = float_dtype(planner, x);
    TS_TRY(ts_plan_convert(planner, x, self->dtype, x, err));
    self->mask = x->shape.rank > 0 ? 1U << (x->shape.rank - 1) : 0;
    return read_dims(planner, &x->shape, &self->mask, &self->length, err);
}

/* Sums a term over each row. The term's map is fused with the sum, and takes no HBM. */
static ts_status sum_term(ts_planner *planner, const rows *self, const ts_formula_builder *formula,
                          int32_t term, int input_count, ts_tensor *sum, ts_error *err)
{
    TS_TRY(ts_plan_map(planner, formula, term, self->inputs, input_count, self->inputs, sum, err));
    return ts_plan_fold(planner, sum, self->mask, TS_REDUCE_SUM, TS_F32, sum, err);
}

/* x - scale * statistic, where the statistic is input 1. */
static int32_t shifted(ts_formula_builder *formula, double scale)
{
    const int32_t x = ts_term_convert(formula, 0, TS_F32);
    return ts_term_binary(formula, TS_SCALAR_SUBTRACT, x,
                          scale == 1 ? 1 : ts_term_with(formula, TS_SCALAR_MULTIPLY, 1, scale));
}

static ts_status lower_softmax(ts_planner *planner, int logarithm, ts_error *err)
{
    rows self;
    TS_TRY(read_rows(planner, 1, &self, err));
    TS_TRY(
        ts_plan_fold(planner, self.inputs, self.mask, TS_REDUCE_MAX, TS_F32, &self.inputs[1], err));
    ts_formula_builder f = ts_plan_formula(planner, self.inputs, 2);
    TS_TRY(sum_term(planner, &self, &f, ts_term_unary(&f, TS_SCALAR_EXP, shifted(&f, 1)), 2,
                    &self.inputs[2], err));
    f = ts_plan_formula(planner, self.inputs, 3);
    const int32_t x = shifted(&f, 1);
    const int32_t term =
        logarithm ? ts_term_binary(&f, TS_SCALAR_SUBTRACT, x, ts_term_unary(&f, TS_SCALAR_LOG, 2))
                  : ts_term_binary(&f, TS_SCALAR_DIVIDE, ts_term_unary(&f, TS_SCALAR_EXP, x), 2);
    return finish(planner, &f, term, self.inputs, 3, self.dtype, err);
}

static ts_status lower_norm(ts_planner *planner, int centres, ts_error *err)
{
    rows self;
    double epsilon = 1e-6;
    TS_TRY(read_rows(planner, centres ? 3 : 2, &self, err));
    TS_TRY(ts_read_number(ts_step_key(planner, "epsilon"), "epsilon", 0, 1, &epsilon, err));
    for (int i = 3; i < 2 + self.count; i++)
        TS_TRY(ts_plan_align_to(planner, &self.inputs[i], self.inputs, err));
    TS_TRY(centres ? ts_plan_fold(planner, self.inputs, self.mask, TS_REDUCE_SUM, TS_F32,
                                  &self.inputs[1], err)
                   : ts_plan_scalar(planner, TS_F32, 0, &self.inputs[1], err));
    ts_formula_builder f = ts_plan_formula(planner, self.inputs, 2);
    int32_t x = centres ? shifted(&f, 1 / self.length) : ts_term_convert(&f, 0, TS_F32);
    TS_TRY(sum_term(planner, &self, &f, ts_term_binary(&f, TS_SCALAR_MULTIPLY, x, x), 2,
                    &self.inputs[2], err));

    f = ts_plan_formula(planner, &self.inputs[2], 1);
    const int32_t variance = ts_term_with(
        &f, TS_SCALAR_ADD, ts_term_with(&f, TS_SCALAR_DIVIDE, 0, self.length), epsilon);
    TS_TRY(ts_plan_map(planner, &f, ts_term_unary(&f, TS_SCALAR_RSQRT, variance), &self.inputs[2],
                       1, &self.inputs[2], &self.inputs[2], err));

    f = ts_plan_formula(planner, self.inputs, 2 + self.count);
    x = centres ? shifted(&f, 1 / self.length) : ts_term_convert(&f, 0, TS_F32);
    for (int i = 2; i < 2 + self.count; i++)
        x = ts_term_binary(&f, i == 4 ? TS_SCALAR_ADD : TS_SCALAR_MULTIPLY, x,
                           ts_term_convert(&f, i, TS_F32));
    return finish(planner, &f, x, self.inputs, 2 + self.count, self.dtype, err);
}

#define KEYS "inputs output sharding dtype dim dims"

const ts_step_kind ts_reduction_steps[] = {
    {"sum", KEYS " keepdims", lower_reduction, TS_REDUCE_SUM},
    {"mean", KEYS " keepdims", lower_reduction, MEAN},
    {"max", KEYS " keepdims", lower_reduction, TS_REDUCE_MAX},
    {"min", KEYS " keepdims", lower_reduction, TS_REDUCE_MIN},
    {"softmax", KEYS, lower_softmax, false},
    {"log_softmax", KEYS, lower_softmax, true},
    {"rms_norm", KEYS " epsilon", lower_norm, false},
    {"layer_norm", KEYS " epsilon", lower_norm, true},
    {0},
};
