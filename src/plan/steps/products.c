/* matmul and einsum. */
#include "base/numbers.h"
#include "base/text.h"
#include "mxu/timing.h"
#include "plan/local.h"
#include "plan/product/product.h"
#include "plan/step_kind.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* One character a dimension. Digits stand for those of an ellipsis, counted from its end. */
typedef struct subscripts {
    char of[TS_SIDE_COUNT][2 * TS_MAX_RANK + 1];
} subscripts;

static ts_status read_term(ts_planner *planner, const char **next, int rank, int *ellipsis_rank,
                           char *letters, ts_error *err)
{
    const size_t length = strcspn(*next, ",-");
    int named = 0, count = 0;
    for (size_t i = 0; i < length; i++)
        named += isalpha((unsigned char)(*next)[i]) != 0;
    const int unnamed = rank < 0 ? *ellipsis_rank : (int)ts_max(rank - named, 0);
    for (const char *end = *next + length; *next < end && named + unnamed <= 2 * TS_MAX_RANK;) {
        if (strncmp(*next, "...", 3) == 0 && !strchr(letters, '0')) {
            for (int i = unnamed - 1; i >= 0; i--)
                letters[count++] = (char)('0' + i);
            *ellipsis_rank = (int)ts_max(*ellipsis_rank, unnamed);
            *next += 3;
        } else if (isalpha((unsigned char)**next) && !strchr(letters, **next)) {
            letters[count++] = *(*next)++;
        } else if (*(*next)++ != ' ') {
            return ts_bad_input(
                err, ts_step_where(planner, "equation"),
                "each part of an equation such as \"bd,df->bf\" is made of letters, "
                "none of them twice");
        }
    }
    if (rank >= 0 ? count != rank : named + unnamed > TS_MAX_RANK)
        return ts_bad_input(err, ts_step_where(planner, "equation"),
                            "a part of the equation names %d dimensions, where there %s %d", named,
                            rank >= 0 ? "are" : "may be", rank >= 0 ? rank : TS_MAX_RANK);
    return TS_OK;
}

/* As NumPy does it: the ellipsis, then the letters that appear once, in order. */
static void imply_result(subscripts *parts, int ellipsis_rank)
{
    char *next = parts->of[TS_RESULT];
    for (int i = ellipsis_rank - 1; i >= 0; i--)
        *next++ = (char)('0' + i);
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (!strchr(parts->of[TS_LEFT], letter) != !strchr(parts->of[TS_RIGHT], letter))
            *next++ = (char)letter;
}

static ts_status parse(ts_planner *planner, const char *equation, const ts_tensor operands[2],
                       subscripts *parts, ts_error *err)
{
    const ts_where where = ts_step_where(planner, "equation");
    int ellipsis_rank = 0;
    TS_TRY(read_term(planner, &equation, operands[0].shape.rank, &ellipsis_rank, parts->of[TS_LEFT],
                     err));
    if (*equation++ != ',')
        return ts_bad_input(err, where, "the equation needs two operands, as in \"bd,df->bf\"");
    TS_TRY(read_term(planner, &equation, operands[1].shape.rank, &ellipsis_rank,
                     parts->of[TS_RIGHT], err));
    if (strncmp(equation, "->", 2) == 0) {
        equation += 2;
        TS_TRY(read_term(planner, &equation, -1, &ellipsis_rank, parts->of[TS_RESULT], err));
    } else {
        imply_result(parts, ellipsis_rank);
    }
    if (*equation || strlen(parts->of[TS_RESULT]) > TS_MAX_RANK)
        return ts_bad_input(err, where,
                            "the equation needs two operands and a result of at most %d "
                            "dimensions, as in \"bd,df->bf\"",
                            TS_MAX_RANK);
    for (const char *letter = parts->of[TS_RESULT]; *letter; letter++)
        if (!strchr(parts->of[TS_LEFT], *letter) && !strchr(parts->of[TS_RIGHT], *letter))
            return ts_bad_input(err, where, "the result's '%c' is on neither operand", *letter);
    return TS_OK;
}

/* Sums away what only this operand has, and drops dimensions of size 1 that broadcast. */
static ts_status simplify(ts_planner *planner, ts_side side, subscripts *parts,
                          ts_tensor operands[2], ts_error *err)
{
    const ts_side other = side == TS_LEFT ? TS_RIGHT : TS_LEFT;
    ts_tensor *operand = &operands[side];
    uint32_t dropped = 0, summed = 0;
    char *kept = parts->of[side];
    for (int dim = 0; dim < operand->shape.rank; dim++) {
        const char letter = parts->of[side][dim], *there = strchr(parts->of[other], letter);
        const int64_t size = operand->shape.dims[dim];
        const int64_t other_size =
            there ? operands[other].shape.dims[there - parts->of[other]] : size;
        const bool broadcasts =
            strchr(parts->of[TS_RESULT], letter) && (size == 1 || other_size == 1);
        if (size != other_size && !broadcasts)
            return ts_bad_input(
                err, ts_step_where(planner, "inputs"),
                "%s is %s and %s is %s, so a dimension that they share has sizes "
                "%" PRId64 " and %" PRId64 "; make them equal",
                operand->name, ts_shape_text(planner->arena, &operand->shape), operands[other].name,
                ts_shape_text(planner->arena, &operands[other].shape), size, other_size);
        summed |= !there && !strchr(parts->of[TS_RESULT], letter) ? 1U << dim : 0;
        dropped |= size < other_size ? 1U << dim : 0;
        if (!((summed | dropped) >> dim & 1))
            *kept++ = letter;
    }
    *kept = '\0';
    if (summed)
        TS_TRY(ts_plan_fold(planner, operand, summed, TS_REDUCE_SUM,
                            ts_sum_dtype(ts_plan_dtype(planner, operand)), operand, err));
    return summed | dropped ? ts_plan_squeeze(planner, operand, summed | dropped, operand, err)
                            : TS_OK;
}

static void number_labels(const subscripts *parts, ts_product *product)
{
    int8_t *labels[] = {product->left_labels, product->right_labels, product->result_labels};
    char seen[2 * TS_MAX_LABELS] = "";
    for (ts_side side = 0; side < TS_SIDE_COUNT; side++)
        for (int dim = 0; parts->of[side][dim]; dim++) {
            if (!strchr(seen, parts->of[side][dim]))
                seen[strlen(seen)] = parts->of[side][dim];
            labels[side][dim] = (int8_t)(strchr(seen, parts->of[side][dim]) - seen);
        }
}

static ts_status read_equation(ts_planner *planner, bool given, const ts_tensor operands[2],
                               const char **equation, ts_error *err)
{
    const ts_node *node;
    if (given) {
        TS_TRY(ts_step_required(planner, "equation", &node, err));
        return ts_read_text(node, "equation", equation, err);
    }
    if (operands[0].shape.rank == 0 || operands[1].shape.rank == 0)
        return ts_bad_input(err, ts_step_where(planner, "inputs"),
                            "matmul takes no scalar; use multiply");
    static const char *const forms[] = {"k,k->", "k,...kn->...n", "...mk,k->...m",
                                        "...mk,...kn->...mn"};
    *equation = forms[2 * (operands[0].shape.rank > 1) + (operands[1].shape.rank > 1)];
    return TS_OK;
}

static ts_status lower_product(ts_planner *planner, int has_equation, ts_error *err)
{
    ts_tensor operands[2], result;
    const char *equation;
    subscripts parts = {0};
    TS_TRY(ts_step_inputs(planner, 2, 2, operands, NULL, err));
    TS_TRY(read_equation(planner, has_equation, operands, &equation, err));
    TS_TRY(parse(planner, equation, operands, &parts, err));
    ts_dtype common =
        ts_promoted(ts_plan_dtype(planner, &operands[0]), ts_plan_dtype(planner, &operands[1]));
    ts_dtype dtype = ts_dtype_is_float(common) ? common : TS_INT32;
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    TS_TRY(simplify(planner, TS_LEFT, &parts, operands, err));
    TS_TRY(simplify(planner, TS_RIGHT, &parts, operands, err));
    common =
        ts_promoted(ts_plan_dtype(planner, &operands[0]), ts_plan_dtype(planner, &operands[1]));
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++)
        TS_TRY(ts_plan_convert(planner, &operands[side], common, &operands[side], err));
    int64_t tile = 0;
    TS_TRY(ts_read_size(planner, ts_step_key(planner, "tile"), "tile", 1,
                        ts_largest_tile((ts_device){planner->job->slice->chip,
                                                    planner->program->machine->devices_per_chip},
                                        common),
                        &tile, err));
    ts_product *product = TS_NEW(planner->arena, ts_product);
    *product = (ts_product){.precision = planner->at.precision, .tile = (int32_t)tile};
    number_labels(&parts, product);
    ts_sharded_product task =
        ts_product_describe(planner, product, operands, (int)strlen(parts.of[TS_RESULT]), dtype);
    TS_TRY(ts_plan_product(planner, &task, &result, err));
    return ts_step_output(planner, &result, err);
}

#define KEYS "inputs output sharding dtype precision tile algorithm grid"

const ts_step_kind ts_product_steps[] = {
    {"matmul", KEYS, lower_product, false},
    {"einsum", KEYS " equation", lower_product, true},
    {0},
};
