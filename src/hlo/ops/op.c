#include "hlo/ops/op.h"
#include "base/numbers.h"
#include <stdarg.h>

enum {
    MOST_WINDOW = 1 << 30,
};

ts_where ts_hlo_where(const ts_hlo_task *task)
{
    return (ts_where){task->lowering->module->source.path, task->op->line, task->op->column};
}

void ts_hlo_report(const ts_hlo_task *task, const char *format, ...)
{
    ts_text text = ts_text_in(task->graph->arena);
    va_list arguments;
    va_start(arguments, format);
    ts_append_list(&text, format, arguments);
    va_end(arguments);
    ts_error_set(task->lowering->err, TS_ERR_INPUT, ts_hlo_where(task), "%.*s '%.*s' %s",
                 TS_SHOW_SPAN(task->op->opcode), TS_SHOW_SPAN(task->op->name), text.chars);
}

ts_span ts_hlo_text(const ts_hlo_task *task, const char *key)
{
    return ts_hlo_attribute_text(task->lowering->module, task->op, key);
}

ts_status ts_hlo_scanner(const ts_hlo_task *task, const char *key, ts_scanner *scan)
{
    const ts_span text = ts_hlo_text(task, key);
    *scan = (ts_scanner){&task->lowering->module->source, text.chars, text.chars + text.length,
                         task->lowering->err};
    return text.length > 0 ? TS_OK : ts_hlo_fail(task, "lacks its attribute %s", key);
}

ts_status ts_hlo_integer(const ts_hlo_task *task, const char *key, int64_t least, int64_t most,
                         int64_t *value)
{
    ts_scanner scan;
    if (ts_hlo_text(task, key).length == 0)
        return TS_OK;
    TS_TRY(ts_hlo_scanner(task, key, &scan));
    TS_TRY(ts_scan_integer(&scan, least, most, value));
    return ts_scan_expect_end(&scan);
}

uint32_t ts_dims_mask(const ts_dim_list *dims)
{
    uint32_t mask = 0;
    for (int i = 0; i < dims->count; i++)
        mask |= 1U << dims->dims[i];
    return mask;
}

ts_status ts_hlo_dims(const ts_hlo_task *task, const char *key, int rank, ts_dim_list *dims)
{
    ts_scanner scan;
    int64_t values[TS_MAX_RANK];
    *dims = (ts_dim_list){0};
    if (ts_hlo_text(task, key).length == 0)
        return TS_OK;
    TS_TRY(ts_hlo_scanner(task, key, &scan));
    TS_TRY(ts_scan_integers(&scan, "{}", 0, rank - 1, values, &dims->count));
    for (int i = 0; i < dims->count; i++)
        dims->dims[i] = (int)values[i];
    if (__builtin_popcount(ts_dims_mask(dims)) != dims->count)
        return ts_hlo_fail(task, "names a dimension twice in %s", key);
    return ts_scan_expect_end(&scan);
}

ts_status ts_hlo_scan_computation(const ts_hlo_task *task, ts_scanner *scan, int32_t *computation)
{
    const ts_span name = ts_scan_name(scan);
    *computation = (int32_t)ts_map_find(task->lowering->module->computation_named, name.chars,
                                        (size_t)name.length);
    if (*computation < 0)
        return ts_hlo_fail(task, "calls '%.*s', which is not in this file", TS_SHOW_SPAN(name));
    return TS_OK;
}

ts_status ts_hlo_computation_at(const ts_hlo_task *task, const char *key, int32_t *computation)
{
    ts_scanner scan;
    TS_TRY(ts_hlo_scanner(task, key, &scan));
    return ts_hlo_scan_computation(task, &scan, computation);
}

ts_status ts_hlo_formula(ts_hlo_task *task, const char *key, const ts_dtype *inputs,
                         int32_t input_count, const ts_dtype *results, int32_t result_count,
                         ts_formula *formula)
{
    ts_graph *graph = task->graph;
    int32_t computation;
    TS_TRY(ts_hlo_computation_at(task, key, &computation));
    ts_hlo_value *arguments = TS_NEW_ARRAY(graph->arena, ts_hlo_value, input_count), result;
    ts_ref *refs = TS_NEW_ARRAY(graph->arena, ts_ref, input_count);
    for (int32_t i = 0; i < input_count; i++)
        arguments[i].array = refs[i] = ts_graph_input(graph, -1, inputs[i], &(ts_shape){0});
    const int32_t first = graph->nodes.count;
    TS_TRY(ts_hlo_invoke(task->lowering, computation, arguments, input_count, &result));
    ts_ref_list outputs = {0};
    ts_hlo_flatten(graph->arena, &result, &outputs);
    bool fits = outputs.count == result_count;
    for (int32_t i = 0; fits && i < result_count; i++)
        fits = ts_is_scalar_of(outputs.items[i], results[i]);
    if (!fits)
        return ts_hlo_misfit(task);
    if (!ts_graph_take_formula(graph, first, refs, input_count, outputs.items, result_count,
                               formula))
        return ts_hlo_fail(task, "is not supported with a %s that does more than scalar arithmetic",
                           key);
    return TS_OK;
}

static ts_status scan_window_field(ts_scanner *scan, ts_span field, ts_window_dim *dim,
                                   bool *reversed)
{
    if (ts_span_is(field, "pad")) {
        TS_TRY(ts_scan_integer(scan, -MOST_WINDOW, MOST_WINDOW, &dim->pad_low));
        TS_TRY(ts_scan_expect(scan, "_"));
        return ts_scan_integer(scan, -MOST_WINDOW, MOST_WINDOW, &dim->pad_high);
    }
    int64_t flag = 0;
    int64_t *target = ts_span_is(field, "size")           ? &dim->size
                      : ts_span_is(field, "stride")       ? &dim->stride
                      : ts_span_is(field, "lhs_dilate")   ? &dim->base_dilation
                      : ts_span_is(field, "rhs_dilate")   ? &dim->window_dilation
                      : ts_span_is(field, "rhs_reversal") ? &flag
                                                          : NULL;
    if (!target)
        return ts_scan_fail(scan, "a window has no '%.*s'", TS_SHOW_SPAN(field));
    TS_TRY(ts_scan_integer(scan, target != &flag, MOST_WINDOW, target));
    *reversed = flag;
    return TS_OK;
}

ts_status ts_hlo_window(const ts_hlo_task *task, int rank, ts_window_dim *window,
                        uint32_t *reversed)
{
    ts_scanner scan;
    for (int dim = 0; dim < rank; dim++)
        window[dim] = (ts_window_dim){1, 1, 0, 0, 1, 1};
    if (rank == 0)
        return TS_OK;
    TS_TRY(ts_hlo_scanner(task, "window", &scan));
    TS_TRY(ts_scan_expect(&scan, "{"));
    while (!ts_scan_take(&scan, "}")) {
        const ts_span field = ts_scan_name(&scan);
        TS_TRY(ts_scan_expect(&scan, "="));
        for (int dim = 0; dim < rank; dim++) {
            bool reverses = false;
            if (dim > 0)
                TS_TRY(ts_scan_expect(&scan, "x"));
            TS_TRY(scan_window_field(&scan, field, &window[dim], &reverses));
            if (reverses && reversed)
                *reversed |= 1U << dim;
        }
    }
    return TS_OK;
}

int64_t ts_window_count(const ts_window_dim *window, int64_t size)
{
    const int64_t spread =
        size == 0 ? 0
                  : ts_min(ts_multiply_capped(size - 1, window->base_dilation), INT64_MAX / 2) + 1;
    const int64_t room = spread + window->pad_low + window->pad_high -
                         ((window->size - 1) * window->window_dilation + 1);
    return room < 0 ? 0 : room / window->stride + 1;
}

ts_status ts_hlo_result_types(const ts_hlo_task *task, int32_t count, ts_array **types)
{
    const ts_hlo_type *type = task->type, *items = type->is_tuple ? type->items : type;
    if (count != (type->is_tuple ? type->count : 1))
        return ts_hlo_misfit(task);
    *types = TS_NEW_ARRAY(task->graph->arena, ts_array, count);
    for (int32_t i = 0; i < count; i++) {
        if (items[i].is_tuple)
            return ts_hlo_misfit(task);
        (*types)[i] = (ts_array){items[i].dtype, items[i].shape, NULL};
    }
    return TS_OK;
}

void ts_hlo_give(ts_hlo_task *task, const ts_ref *arrays, int32_t count)
{
    ts_hlo_value *items = TS_NEW_ARRAY(task->graph->arena, ts_hlo_value, count);
    for (int32_t i = 0; i < count; i++)
        items[i].array = arrays[i];
    task->result = !task->type->is_tuple && count == 1
                       ? items[0]
                       : (ts_hlo_value){.count = count, .items = items};
}

ts_status ts_hlo_give_vector(ts_hlo_task *task, const ts_vector_op *op, int32_t count)
{
    ts_array *types;
    TS_TRY(ts_hlo_result_types(task, count, &types));
    ts_ref *results = TS_NEW_ARRAY(task->graph->arena, ts_ref, count);
    ts_graph_vector(task->graph, op, task->arrays, task->count, types, count, results);
    ts_hlo_give(task, results, count);
    return TS_OK;
}

ts_status ts_hlo_give_moved(ts_hlo_task *task, const ts_vector_op *op, int32_t moved_count)
{
    ts_graph *graph = task->graph;
    ts_array made = {task->type->dtype, task->type->shape, NULL};
    if (task->lowering->module->compiled && made.dtype == TS_F32)
        made.dtype = ts_graph_narrow_dtype(graph, task->arrays, moved_count);
    if (made.dtype != TS_BF16)
        return ts_hlo_give_vector(task, op, 1);
    ts_ref *operands = ts_duplicate(graph->arena, task->arrays, task->count, sizeof *operands),
           result;
    for (int32_t i = 0; i < moved_count; i++)
        operands[i] = ts_graph_convert(graph, operands[i], made.dtype);
    ts_graph_vector(graph, op, operands, task->count, &made, 1, &result);
    task->result.array = ts_graph_convert(graph, result, task->type->dtype);
    return TS_OK;
}
