#include "plan/tensors.h"
#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "plan/scope.h"
#include "tensor/convert.h"
#include <float.h>
#include <string.h>

typedef struct declaration {
    ts_input input;
    ts_dtype dtype;
    int32_t layers;
} declaration;

static ts_status read_file(ts_planner *planner, const ts_node *node, declaration *read,
                           ts_error *err)
{
    const ts_node *file = ts_node_get(node, "file");
    const char *path;
    ts_npy *npy = TS_NEW(planner->arena, ts_npy);
    TS_TRY(ts_read_text(file, "file", &path, err));
    TS_TRY(
        ts_npy_open(ts_path_beside(planner->arena, file->where.file, path), file->where, npy, err));
    if (!npy->dtype_known && !ts_node_get(node, "dtype"))
        return ts_bad_input(err, file->where, "%s holds raw bytes; give the tensor's `dtype`",
                            path);
    ts_shape shape = npy->shape;
    if (read->layers > 0) {
        if (shape.rank == 0 || (shape.dims[0] != read->layers && !planner->job->long_rounds))
            return ts_bad_input(err, file->where,
                                "%s has shape %s; its first dimension must be the %d layers", path,
                                ts_shape_text(planner->arena, &shape), read->layers);
        memmove(shape.dims, shape.dims + 1, (size_t)--shape.rank * sizeof *shape.dims);
        shape.dims[shape.rank] = 0;
    }
    read->input.source = TS_SOURCE_FILE;
    read->input.file = npy;
    read->input.tensor.shape = shape;
    read->dtype = npy->dtype;
    TS_TRY(ts_read_shape(planner, ts_node_get(node, "shape"), &shape, err));
    if (!ts_shape_equal(&shape, &read->input.tensor.shape))
        return ts_bad_input(err, ts_node_get(node, "shape")->where,
                            "the shape is %s, but %s holds %s; correct it, or leave it out",
                            ts_shape_text(planner->arena, &shape), path,
                            ts_shape_text(planner->arena, &read->input.tensor.shape));
    return TS_OK;
}

static ts_status read_values(ts_planner *planner, const ts_node *node, declaration *read,
                             ts_error *err)
{
    const ts_node *fill = ts_node_get(node, "fill"), *scale = ts_node_get(node, "scale");
    const ts_node *seed = ts_node_get(node, "seed");
    ts_input *input = &read->input;
    if ((input->file != NULL) + (fill != NULL) + (scale || seed) > 1)
        return ts_bad_input(err, node->where,
                            "'%s' takes its values from `file`, from `fill`, or from `seed` and "
                            "`scale`; give just one of these",
                            input->tensor.name);
    int64_t job_seed = 0, own_seed = 0;
    TS_TRY(ts_read_integer(ts_node_get(planner->job->document, "seed"), "seed", 0, INT64_MAX,
                           &job_seed, err));
    TS_TRY(ts_read_integer(seed, "seed", 0, INT64_MAX, &own_seed, err));
    const char *name = input->tensor.name;
    input->seed = ts_mix((uint64_t)job_seed) ^
                  (seed ? ts_mix((uint64_t)own_seed + 1) : ts_hash_bytes(name, strlen(name), 0));
    input->amount = 1;
    if (fill)
        input->source = TS_SOURCE_CONSTANT;
    TS_TRY(ts_read_number(scale, "scale", 0, FLT_MAX, &input->amount, err));
    TS_TRY(ts_read_number(fill, "fill", -DBL_MAX, DBL_MAX, &input->amount, err));
    uint64_t stored = 0;
    double held;
    ts_convert_from_f64(&stored, read->dtype, &input->amount, 1);
    ts_convert_to_f64(&held, &stored, read->dtype, 1);
    if (fill && !ts_dtype_is_float(read->dtype) && held != input->amount)
        return ts_bad_input(err, fill->where, "%s cannot hold %s", ts_dtype_name(read->dtype),
                            ts_node_label(fill).text);
    return TS_OK;
}

static ts_status read_tensor(ts_planner *planner, const ts_node *node, declaration *read,
                             ts_error *err)
{
    static const char *const keys[] = {"shape", "dtype",  "sharding", "file",   "seed", "scale",
                                       "fill",  "layers", "donate",   "pinned", NULL};
    ts_tensor *tensor = &read->input.tensor;
    const char *what = ts_format(planner->arena, "tensor '%s'", tensor->name);
    TS_TRY(ts_read_keys(planner->arena, node, what, keys, err));
    TS_TRY(ts_read_rounds(planner, ts_node_get(node, "layers"), "layers", 1, &read->layers, err));
    if (ts_node_get(node, "file")) {
        TS_TRY(read_file(planner, node, read, err));
    } else {
        const ts_node *shape;
        TS_TRY(ts_read_required(node, "shape", what, &shape, err));
        TS_TRY(ts_read_shape(planner, shape, &tensor->shape, err));
    }
    TS_TRY(ts_read_dtype(planner->arena, ts_node_get(node, "dtype"), &read->dtype, err));
    TS_TRY(ts_read_sharding(planner, ts_node_get(node, "sharding"), &tensor->shape,
                            &tensor->sharding, err));
    TS_TRY(ts_read_bool(ts_node_get(node, "donate"), "donate", &read->input.donated, err));
    return read_values(planner, node, read, err);
}

static ts_status declare(ts_planner *planner, const ts_node *name, const ts_node *node,
                         ts_error *err)
{
    ts_program *program = planner->program;
    declaration read = {.input.tensor.where = name->where, .dtype = TS_F32};
    const ts_tensor *tensor = &read.input.tensor;
    bool pinned = false;
    TS_TRY(ts_read_name(name, &read.input.tensor.name, err));
    TS_TRY(read_tensor(planner, node, &read, err));
    TS_TRY(ts_read_bool(ts_node_get(node, "pinned"), "pinned", &pinned, err));
    if (program->inputs.count + read.layers > TS_MAX_INSTRUCTIONS)
        return ts_bad_input(err, name->where, "a job has at most %d tensors, layers included",
                            TS_MAX_INSTRUCTIONS);
    const ts_shape shard = ts_shard_shape(planner->mesh, &tensor->shape, &tensor->sharding);
    const ts_binding *binding =
        ts_scope_declare(planner->arena, planner->at.scope, tensor->name, read.layers);
    for (int32_t layer = 0; layer < ts_max(read.layers, 1); layer++) {
        ts_input input = read.input;
        input.layer = layer;
        input.seed += ts_mix((uint64_t)layer);
        input.tensor.value = ts_program_add_value(program, tensor->name, read.dtype, &shard);
        binding->tensors[layer] = input.tensor;
        TS_PUSH(planner->arena, program->inputs) = input;
    }
    ts_plan_note_shardable(planner,
                           (ts_shardable){TS_SHARDABLE_TENSOR, node, binding->tensors[0], pinned});
    return TS_OK;
}

ts_status ts_plan_inputs(ts_planner *planner, ts_error *err)
{
    const ts_node *tensors = ts_node_get(planner->job->document, "tensors");
    for (int32_t i = 0; tensors && i < tensors->count; i++)
        TS_TRY(declare(planner, tensors->keys[i], tensors->items[i], err));
    return TS_OK;
}

static ts_status keep(ts_planner *planner, ts_map *kept, const ts_node *name, ts_error *err)
{
    ts_tensor tensor;
    TS_TRY(ts_plan_look_up(planner, name, &tensor, err));
    TS_TRY(ts_plan_check_held(planner, tensor.value, NULL, name->where, err));
    tensor.name = name->text;
    tensor.where = name->where;
    int64_t *seen = ts_map_slot(kept, name->text, strlen(name->text));
    if (*seen < 0)
        TS_PUSH(planner->arena, planner->program->outputs) = tensor;
    *seen = 0;
    return TS_OK;
}

static ts_status keep_layers(ts_planner *planner, ts_map *kept, const ts_node *name, ts_error *err)
{
    const char *text;
    TS_TRY(ts_read_name(name, &text, err));
    const ts_binding *binding = ts_scope_find(planner->at.scope, text);
    if (!binding || binding->layer_count == 0)
        return keep(planner, kept, name, err);
    for (int32_t layer = 0; layer < binding->layer_count; layer++) {
        const char *numbered = ts_format(planner->arena, "%s.%d", text, layer);
        TS_TRY(keep(planner, kept, ts_node_scalar(planner->arena, numbered, name->where), err));
    }
    return TS_OK;
}

static bool is_whole(ts_planner *planner, const ts_node *name)
{
    const ts_binding *binding = name ? ts_scope_find(planner->at.scope, name->text) : NULL;
    return binding && binding->tensors->value >= 0 &&
           !ts_plan_facts(planner, binding->tensors->value)->held_by;
}

ts_status ts_plan_outputs(ts_planner *planner, ts_error *err)
{
    const ts_node *names = ts_node_get(planner->job->document, "outputs");
    if (!names && is_whole(planner, planner->last_output))
        names = planner->last_output;
    names = ts_read_list(planner->arena, names);
    ts_map *kept = ts_map_create(planner->arena);
    for (int32_t i = 0; i < names->count; i++)
        TS_TRY(keep_layers(planner, kept, names->items[i], err));
    const ts_scope *scope = planner->at.scope;
    for (int32_t i = 0; i < scope->bindings.count; i++) {
        const ts_binding *binding = &scope->bindings.items[i];
        ts_tensor tensor = binding->tensors[0];
        tensor.name = binding->name;
        tensor.layers = binding->layer_count;
        if (tensor.value >= 0)
            TS_PUSH(planner->arena, planner->program->tensors) = tensor;
    }
    return TS_OK;
}
