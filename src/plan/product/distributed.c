#include "plan/product/distributed.h"
#include "base/numbers.h"
#include "plan/local.h"

const char *const ts_product_algorithm_names[TS_PRODUCT_ALGORITHM_COUNT] = {
    "auto", "gather", "reduce_scatter", "collective_matmul", "summa", "cannon", "2.5d", "3d"};

ts_status ts_read_product_algorithm(ts_planner *planner, int *algorithm, ts_error *err)
{
    TS_TRY(ts_read_choice(planner->arena, ts_step_key(planner, "algorithm"), "algorithm",
                          ts_product_algorithm_names, TS_PRODUCT_ALGORITHM_COUNT, algorithm, err));
    if (*algorithm != TS_PRODUCT_AUTO && planner->at.per_shard)
        return ts_bad_input(err, ts_step_where(planner, "algorithm"),
                            "inside shard_map a product is local, and takes no algorithm");
    if (*algorithm < TS_PRODUCT_SUMMA && ts_step_key(planner, "grid"))
        return ts_bad_input(err, ts_step_where(planner, "grid"),
                            "`grid` is for the algorithms summa, cannon, 2.5d and 3d");
    return TS_OK;
}

ts_status ts_plan_accumulate(ts_planner *planner, const ts_sharded_product *task,
                             const ts_tensor operands[2], ts_dtype dtype, ts_tensor *sum,
                             ts_error *err)
{
    const ts_dtype wide = ts_sum_dtype(task->operand_dtype);
    if (sum->value < 0)
        return ts_plan_local_product(planner, task, operands, dtype, sum, err);
    ts_tensor terms[2] = {*sum};
    TS_TRY(ts_plan_local_product(planner, task, operands, wide, &terms[1], err));
    ts_formula_builder formula = ts_plan_formula(planner, terms, 2);
    const int32_t before = ts_term_convert(&formula, 0, wide);
    const int32_t total = ts_term_binary(&formula, TS_SCALAR_ADD, before, 1);
    return ts_plan_map(planner, &formula, ts_term_convert(&formula, total, dtype), terms, 2, terms,
                       sum, err);
}

ts_status ts_plan_permute(ts_planner *planner, const ts_axes *axes, const int32_t *target_of,
                          const char *reason, const ts_tensor *tensor, ts_tensor *result,
                          ts_error *err)
{
    const ts_tensor input = ts_plan_local(planner, tensor);
    const ts_request request = {.kind = TS_PPERMUTE,
                                .groups = ts_groups_along(planner->program->catalog, axes),
                                .dtype = ts_plan_dtype(planner, &input),
                                .elements = ts_shape_elements(&input.shape),
                                .target_of = target_of};
    *result = ts_plan_tensor(planner, request.dtype, &input.shape, NULL);
    return ts_plan_collective(planner, &request, (ts_collective){0}, reason, &input, result, err);
}

ts_status ts_plan_pass_back(ts_planner *planner, const ts_axes *axes, const char *reason,
                            const ts_tensor *tensor, ts_tensor *result, ts_error *err)
{
    const int32_t size = ts_axes_size(planner->mesh, axes);
    int32_t *target_of = TS_NEW_ARRAY(planner->arena, int32_t, size);
    for (int32_t member = 0; member < size; member++)
        target_of[member] = ts_wrap(member - 1, size);
    return ts_plan_permute(planner, axes, target_of, reason, tensor, result, err);
}

/* Splits the contraction as an operand does, or else along an axis of the result. */
static ts_status split_contraction(const ts_planner *planner, const ts_sharded_product *task,
                                   ts_layout *layout, ts_error *err)
{
    for (int source = 0; source < 2 + task->label_count; source++)
        for (int label = 0; label < task->label_count; label++) {
            const ts_axes axes = source < 2 ? ts_label_axes(task, (ts_side)source, label)
                                            : layout->of_label[task->label_count + 1 - source];
            if (task->dim_of[TS_RESULT][label] >= 0 || axes.count == 0 ||
                task->sizes[label] % ts_axes_size(planner->mesh, &axes) != 0)
                continue;
            for (int other = 0; other < task->label_count; other++) {
                const ts_axes had = layout->of_label[other];
                layout->of_label[other] = (ts_axes){0};
                for (int i = 0; i < had.count && !(ts_axes_mask(&axes) >> had.axis[i] & 1); i++)
                    ts_axes_append(&layout->of_label[other], had.axis[i]);
            }
            layout->of_label[label] = axes;
            return TS_OK;
        }
    return ts_bad_input(err, ts_step_where(planner, "algorithm"),
                        "reduce_scatter splits the contracted dimension, but no axis of the "
                        "operands or the result divides it; shard it, or use gather");
}

ts_status ts_plan_distributed(ts_planner *planner, const ts_sharded_product *task,
                              ts_product_algorithm algorithm, ts_tensor *result, ts_error *err)
{
    if (algorithm == TS_PRODUCT_COLLECTIVE)
        return ts_plan_collective_matmul(planner, task, result, err);
    if (algorithm >= TS_PRODUCT_SUMMA)
        return ts_plan_on_grid(planner, task, algorithm, result, err);
    ts_layout layout = {0};
    for (int label = 0; label < task->label_count; label++)
        layout.of_label[label] = ts_label_axes(task, TS_RESULT, label);
    if (algorithm == TS_PRODUCT_REDUCE_SCATTER)
        TS_TRY(split_contraction(planner, task, &layout, err));
    return ts_plan_laid_out(planner, task, &layout, result, err);
}
