/* conv2d: im2col on the vector unit, then a product. */
#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/local.h"
#include "plan/product/product.h"
#include "plan/step_kind.h"

/* Width and channels count as one dimension. Apart, they would leave the patches a dimension of
 * size 1, which padding to tiles inflates. */
static ts_status read_window(ts_planner *planner, const ts_shape *x, const ts_shape *w,
                             ts_window_dim window[3], ts_shape *counts, ts_error *err)
{
    static const char *const paddings[] = {"same", "valid"};
    int valid = false;
    ts_shape strides = {1, {1}};
    TS_TRY(ts_read_choice(planner->arena, ts_step_key(planner, "padding"), "padding", paddings, 2,
                          &valid, err));
    TS_TRY(ts_read_shape(planner, ts_step_key(planner, "stride"), &strides, err));
    if (strides.rank < 1 || strides.rank > 2)
        return ts_bad_input(err, ts_step_where(planner, "stride"), "stride is one number or two");
    *counts = (ts_shape){4, {x->dims[0], 0, 0, ts_shape_span(w, 0, 3)}};
    window[0] = (ts_window_dim){1, 1, 0, 0, 1, 1};
    for (int dim = 1; dim <= 2; dim++) {
        const int64_t size = w->dims[dim - 1], stride = strides.dims[(dim - 1) % strides.rank];
        if (valid && size > x->dims[dim])
            return ts_bad_input(err, ts_step_where(planner, "inputs"),
                                "the filter is larger than the image; use `padding: same`");
        counts->dims[dim] = ts_divide_up(x->dims[dim] - (valid ? size - 1 : 0), stride);
        const int64_t padding = ts_max((counts->dims[dim] - 1) * stride + size - x->dims[dim], 0);
        const int64_t unit = dim == 2 ? x->dims[3] : 1;
        window[dim] = (ts_window_dim){size * unit,
                                      (counts->dims[dim] > 1 ? stride : 1) * unit,
                                      padding / 2 * unit,
                                      (padding - padding / 2) * unit,
                                      1,
                                      1};
    }
    return ts_check_elements(planner->arena, counts, planner->at.node->where, err);
}

static void note_growth(ts_planner *planner, const ts_tensor *x, const ts_tensor *patches)
{
    const ts_dtype dtype = ts_plan_dtype(planner, x);
    const ts_shape before = ts_plan_shard(planner, x), after = ts_plan_shard(planner, patches);
    ts_program_note(
        planner->program, false, planner->at.node->where,
        ts_format(planner->arena, "%s: im2col grows each shard of %s %.3g times, from %s to %s",
                  ts_step_title(planner), x->name,
                  (double)ts_shape_elements(&after) / (double)ts_shape_elements(&before),
                  ts_bytes_label(ts_dtype_bytes(dtype, ts_shape_elements(&before))).text,
                  ts_bytes_label(ts_dtype_bytes(dtype, ts_shape_elements(&after))).text));
}

static ts_status lower_conv2d(ts_planner *planner, int variant, ts_error *err)
{
    (void)variant;
    ts_tensor operands[2], result, *x = &operands[0], *w = &operands[1];
    TS_TRY(ts_step_inputs(planner, 2, 2, operands, NULL, err));
    if (x->shape.rank != 4 || w->shape.rank != 4 || x->shape.dims[3] != w->shape.dims[2])
        return ts_bad_input(err, ts_step_where(planner, "inputs"),
                            "conv2d takes images [batch, height, width, in] and a filter [height, "
                            "width, in, out], not %s and %s",
                            ts_shape_text(planner->arena, &x->shape),
                            ts_shape_text(planner->arena, &w->shape));
    ts_window_dim *window = TS_NEW_ARRAY(planner->arena, ts_window_dim, 3);
    ts_shape counts;
    TS_TRY(read_window(planner, &x->shape, &w->shape, window, &counts, err));
    const ts_dtype common = ts_promoted(ts_plan_dtype(planner, x), ts_plan_dtype(planner, w));
    ts_dtype dtype = ts_dtype_is_float(common) ? common : TS_INT32;
    TS_TRY(ts_read_dtype(planner->arena, ts_step_key(planner, "dtype"), &dtype, err));
    const ts_sharding by_image = {.dims = {x->sharding.dims[0]}};
    const ts_sharding by_channel = {.dims = {[3] = w->sharding.dims[3]}};
    for (int i = 0; i < 2; i++) {
        TS_TRY(ts_plan_convert(planner, &operands[i], common, &operands[i], err));
        TS_TRY(ts_plan_fetch(planner, &operands[i], i == 0 ? &by_image : &by_channel, &operands[i],
                             err));
    }
    const int64_t *dims = x->shape.dims;
    ts_tensor rows;
    TS_TRY(ts_plan_alias(planner, x, &(ts_shape){3, {dims[0], dims[1], dims[2] * dims[3]}},
                         &by_image, &rows, err));
    const ts_tensor patches = ts_plan_tensor(planner, common, &counts, &by_image);
    TS_TRY(ts_plan_vector(planner, (ts_vector_op){.kind = TS_VECTOR_PATCHES, .window = window},
                          &rows, 1, &patches, err));
    note_growth(planner, x, &patches);
    *x = patches;
    TS_TRY(ts_plan_alias(planner, w, &(ts_shape){2, {counts.dims[3], w->shape.dims[3]}},
                         &(ts_sharding){.dims = {[1] = by_channel.dims[3]}}, w, err));
    ts_product *product = TS_NEW(planner->arena, ts_product);
    *product = (ts_product){{0, 1, 2, 3}, {3, 4}, {0, 1, 2, 4}, planner->at.precision, 0};
    ts_sharded_product task = ts_product_describe(planner, product, operands, 4, dtype);
    TS_TRY(ts_plan_product(planner, &task, &result, err));
    return ts_step_output(planner, &result, err);
}

const ts_step_kind ts_convolution_steps[] = {
    {"conv2d", "inputs output sharding dtype precision stride padding", lower_conv2d, 0},
    {0},
};
