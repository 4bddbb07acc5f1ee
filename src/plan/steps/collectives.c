/* The collectives of jax.lax, on shards. */
#include "base/numbers.h"
#include "base/text.h"
#include "plan/reshard.h"
#include "plan/step_kind.h"
#include <inttypes.h>

/* Devices that are in no group skip the step. */
static void skip_outsiders(ts_planner *planner, const ts_groups *groups)
{
    const int32_t count = planner->program->machine->device_count;
    if (groups->count * groups->size == count)
        return;
    bool *mask = TS_NEW_ARRAY(planner->arena, bool, count);
    for (int32_t at = 0; at < count; at++)
        mask[at] = groups->slot_of[at] >= 0 && (!planner->at.only || planner->at.only[at]);
    planner->at.only = mask;
}

static ts_status read_groups(ts_planner *planner, const ts_groups **groups, ts_error *err)
{
    ts_catalog *catalog = planner->program->catalog;
    ts_axes axes = ts_axes_from_mask((1U << planner->mesh->axis_count) - 1);
    TS_TRY(ts_read_ruled_axes(planner, ts_step_key(planner, "axes"), &axes, err));
    const ts_groups *whole = *groups = ts_groups_along(catalog, &axes);
    const ts_node *lists = ts_step_key(planner, "groups");
    if (!lists)
        return TS_OK;
    const int32_t size =
        lists->kind == TS_NODE_LIST && lists->count > 0 ? lists->items[0]->count : 0;
    TS_LIST(int32_t) positions = {0};
    for (int32_t g = 0; g < ts_max(lists->count, 1); g++)
        if (size == 0 || lists->items[g]->kind != TS_NODE_LIST || lists->items[g]->count != size ||
            (int64_t)size * lists->count > whole->size)
            return ts_bad_input(err, lists->where,
                                "groups must be equally long lists of indices below %d, none "
                                "twice, such as [[0, 1], [2, 3]]",
                                whole->size);
    for (int32_t outer = 0; outer < whole->count; outer++)
        for (int32_t i = 0; i < lists->count * size; i++) {
            int64_t index = 0;
            TS_TRY(ts_read_integer(lists->items[i / size]->items[i % size], "an index in a group",
                                   0, whole->size - 1, &index, err));
            TS_PUSH(planner->arena, positions) =
                whole->positions[(int64_t)outer * whole->size + index];
        }
    TS_TRY(ts_groups_listed(catalog, positions.items, positions.count / size, size, lists->where,
                            groups, err));
    skip_outsiders(planner, *groups);
    return TS_OK;
}

static ts_status read_pairs(const ts_node *pairs, int32_t size, int32_t *target_of, bool *reached,
                            ts_error *err)
{
    for (int32_t i = 0; i < pairs->count; i++) {
        const ts_node *pair = pairs->items[i];
        int64_t ends[2] = {0};
        if (pair->kind != TS_NODE_LIST || pair->count != 2)
            return ts_bad_input(err, pair->where, "each entry of perm must be [source, target]");
        for (int end = 0; end < 2; end++)
            TS_TRY(ts_read_integer(pair->items[end], "an index in perm", 0, size - 1, &ends[end],
                                   err));
        if (target_of[ends[0]] >= 0 || reached[ends[1]])
            return ts_bad_input(err, pair->where,
                                "in perm, no source and no target may appear twice");
        target_of[ends[0]] = (int32_t)ends[1];
        reached[ends[1]] = true;
    }
    return TS_OK;
}

static ts_status read_permutation(ts_planner *planner, ts_request *request, ts_error *err)
{
    const ts_node *pairs = ts_step_key(planner, "perm"),
                  *shift_node = ts_step_key(planner, "shift");
    const int32_t size = request->groups->size;
    int32_t *target_of = TS_NEW_ARRAY(planner->arena, int32_t, size);
    int64_t shift = 0;
    bool wrap = true;
    if (!pairs == !shift_node)
        return ts_bad_input(err, planner->at.node->where,
                            "ppermute needs either `shift` or `perm`");
    TS_TRY(ts_read_size(planner, shift_node, "shift", -INT32_MAX, INT32_MAX, &shift, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "wrap"), "wrap", &wrap, err));
    for (int32_t member = 0; member < size; member++) {
        const int32_t target = ts_wrap(member + shift, size);
        target_of[member] = pairs || (!wrap && target != member + shift) ? -1 : target;
    }
    request->target_of = target_of;
    return read_pairs(ts_read_list(planner->arena, pairs), size, target_of,
                      TS_NEW_ARRAY(planner->arena, bool, size), err);
}

static ts_status read_request(ts_planner *planner, ts_request *request, ts_error *err)
{
    int reduction = TS_REDUCE_SUM;
    int64_t root = 0;
    TS_TRY(read_groups(planner, &request->groups, err));
    TS_TRY(ts_read_choice(planner->arena, ts_step_key(planner, "reduction"), "reduction",
                          ts_reduction_names, TS_REDUCTION_COUNT, &reduction, err));
    TS_TRY(ts_read_size(planner, ts_step_key(planner, "root"), "root", 0, request->groups->size - 1,
                        &root, err));
    TS_TRY(ts_read_text(ts_step_key(planner, "algorithm"), "algorithm", &request->algorithm, err));
    TS_TRY(ts_read_bool(ts_step_key(planner, "neighbors_only"), "neighbors_only",
                        &request->neighbors_only, err));
    request->reduction = (ts_reduction)reduction;
    request->root = (int32_t)root;
    return request->kind == TS_PPERMUTE ? read_permutation(planner, request, err) : TS_OK;
}

static ts_status cut_and_join(ts_planner *planner, const ts_request *request, ts_collective *dims,
                              ts_shape *shape, ts_error *err)
{
    const int32_t size = request->groups->size;
    const bool both = request->kind == TS_ALL_TO_ALL;
    const char *split_key = both ? "split_dim" : "dim", *concat_key = both ? "concat_dim" : "dim";
    if (shape->rank == 0)
        return ts_bad_input(err, ts_step_where(planner, "inputs"),
                            "%s needs a dimension to work along; reshape the scalar to [1]",
                            ts_step_title(planner));
    if (request->kind != TS_ALL_GATHER) {
        TS_TRY(ts_read_dim(ts_step_key(planner, split_key), split_key, shape->rank,
                           &dims->split_dim, err));
        if (shape->dims[dims->split_dim] % size != 0)
            return ts_bad_input(
                err, ts_step_where(planner, split_key),
                "dimension %d of the shard %s cannot be cut into %d pieces; make it "
                "%" PRId64 ", or cut another",
                dims->split_dim, ts_shape_text(planner->arena, shape), size,
                ts_round_up(shape->dims[dims->split_dim], size));
        shape->dims[dims->split_dim] /= size;
    }
    if (request->kind != TS_REDUCE_SCATTER) {
        TS_TRY(ts_read_dim(ts_step_key(planner, concat_key), concat_key, shape->rank,
                           &dims->concat_dim, err));
        shape->dims[dims->concat_dim] = ts_multiply_capped(shape->dims[dims->concat_dim], size);
    }
    return ts_check_elements(planner->arena, shape, planner->at.node->where, err);
}

static ts_status lower_collective(ts_planner *planner, int kind, ts_error *err)
{
    ts_request request = {.kind = (ts_collective_kind)kind, .dtype = TS_F32};
    ts_collective dims = {0};
    ts_tensor input;
    TS_TRY(read_request(planner, &request, err));
    if (kind == TS_BARRIER)
        return ts_plan_collective(planner, &request, dims, NULL, NULL, NULL, err);
    TS_TRY(ts_step_needs_shards(planner, err));
    TS_TRY(ts_step_inputs(planner, 1, 1, &input, NULL, err));
    ts_shape shape = input.shape;
    if (ts_kind_has_pieces(request.kind))
        TS_TRY(cut_and_join(planner, &request, &dims, &shape, err));
    request.dtype = ts_plan_dtype(planner, &input);
    request.elements = ts_max(ts_shape_elements(&input.shape), ts_shape_elements(&shape));
    const ts_tensor output = ts_plan_tensor(planner, request.dtype, &shape, NULL);
    planner->at.fetching = kind == TS_ALL_GATHER;
    TS_TRY(ts_plan_collective(planner, &request, dims, NULL, &input, &output, err));
    planner->at.fetching = false;
    return ts_step_output(planner, &output, err);
}

#define GROUP_KEYS "axes algorithm groups neighbors_only"
#define KEYS "inputs output " GROUP_KEYS

const ts_step_kind ts_collective_steps[] = {
    {"all_gather", KEYS " dim", lower_collective, TS_ALL_GATHER},
    {"reduce_scatter", KEYS " dim reduction", lower_collective, TS_REDUCE_SCATTER},
    {"all_reduce", KEYS " reduction", lower_collective, TS_ALL_REDUCE},
    {"all_to_all", KEYS " split_dim concat_dim", lower_collective, TS_ALL_TO_ALL},
    {"broadcast", KEYS " root", lower_collective, TS_BROADCAST},
    {"ppermute", KEYS " shift wrap perm", lower_collective, TS_PPERMUTE},
    {"barrier", GROUP_KEYS, lower_collective, TS_BARRIER},
    {0},
};
