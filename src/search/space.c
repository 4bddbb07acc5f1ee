#include "search/space.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "estimate/estimate.h"

enum {
    MOST_MESHES = 3000,
};

static ts_status read_pins(ts_arena *arena, const ts_node *document, bool pinned[4], ts_error *err)
{
    static const char *const parts[] = {"mesh", "placement", "algorithms", "shardings"};
    const ts_node *pins = ts_read_list(arena, ts_node_get(document, "pinned"));
    for (int32_t i = 0; i < pins->count; i++) {
        int part = 0;
        TS_TRY(ts_read_choice(arena, pins->items[i], "thing to pin", parts, TS_COUNT_OF(parts),
                              &part, err));
        pinned[part] = true;
    }
    return TS_OK;
}

static bool differs_by_device(const ts_program *program)
{
    for (int32_t i = 0; i < program->instructions.count; i++)
        if (program->instructions.items[i].only)
            return true;
    return false;
}

static void add_variable(ts_arena *arena, ts_space *space, const ts_shardable *given, bool frozen)
{
    ts_variable added = {*given, !frozen && !given->pinned, space->variables.count};
    for (int32_t i = space->variables.count - 1; i >= 0; i--) {
        const ts_variable *other = &space->variables.items[i];
        if (other->free && ts_shape_equal(&other->given.tensor.shape, &given->tensor.shape) &&
            ts_sharding_equal(&other->given.tensor.sharding, &given->tensor.sharding))
            added.twin = i;
    }
    if (!added.free)
        space->pinned_axes |= ts_sharding_mask(&given->tensor.sharding);
    TS_PUSH(arena, space->variables) = added;
}

ts_status ts_space_read(ts_arena *arena, const ts_node *document, ts_space *space, ts_error *err)
{
    enum {
        MESH,
        PLACEMENT,
        ALGORITHMS,
        SHARDINGS
    };
    bool pinned[4] = {0};
    ts_survey survey = {0};
    const ts_program *program;
    *space = (ts_space){0};
    TS_TRY(ts_job_read(arena, document, &space->job, err));
    TS_TRY(read_pins(arena, document, pinned, err));
    TS_TRY(ts_job_compile(arena, &space->job, &program, err));
    space->machine = program->machine;
    ts_job surveyed = space->job;
    surveyed.survey = &survey;
    TS_TRY(ts_job_plan(arena, &surveyed, space->machine, surveyed.planner, &(ts_program *){NULL},
                       err));
    const bool frozen = survey.sees_shards || differs_by_device(program);
    const bool placed_by_hand = space->job.placement && space->job.placement->kind == TS_NODE_MAP;
    space->longest_loop = survey.longest_loop;
    space->placement_free = !pinned[PLACEMENT];
    space->algorithms_free = !pinned[ALGORITHMS];
    space->mesh_free = !pinned[MESH] && !frozen && !(pinned[PLACEMENT] && placed_by_hand);
    for (int32_t i = 0; i < survey.shardables.count; i++)
        add_variable(arena, space, &survey.shardables.items[i], frozen || pinned[SHARDINGS]);
    ts_mesh *mesh = &space->job.mesh;
    if (space->mesh_free && mesh->axis_count == 1 && space->pinned_axes == 0) {
        const char *spare = "y";
        while (ts_mesh_find_axis(mesh, spare) >= 0 ||
               ts_node_get(ts_node_get(document, "rules"), spare) ||
               ts_node_get(ts_node_get(document, "sizes"), spare))
            spare = ts_format(arena, "%s2", spare);
        mesh->names[1] = spare;
        mesh->sizes[mesh->axis_count++] = 1;
    }
    return TS_OK;
}

bool ts_mesh_same_sizes(const ts_mesh *a, const ts_mesh *b)
{
    for (int axis = 0; axis < a->axis_count; axis++)
        if (a->sizes[axis] != b->sizes[axis])
            return false;
    return true;
}

static void factor(ts_arena *arena, const ts_space *space, ts_mesh *mesh, int axis, int32_t left,
                   ts_mesh_list *meshes)
{
    if (axis == mesh->axis_count) {
        if (left == 1 && !ts_mesh_same_sizes(mesh, &space->job.mesh))
            TS_PUSH(arena, *meshes) = *mesh;
        return;
    }
    for (int32_t size = left;
         size >= (axis == mesh->axis_count - 1 ? left : 1) && meshes->count < MOST_MESHES; size--)
        if (left % size == 0 &&
            (!(space->pinned_axes >> axis & 1) || size == space->job.mesh.sizes[axis])) {
            mesh->sizes[axis] = size;
            factor(arena, space, mesh, axis + 1, left / size, meshes);
        }
}

ts_mesh_list ts_space_meshes(ts_arena *arena, const ts_space *space)
{
    ts_mesh_list meshes = {0};
    ts_mesh mesh = space->job.mesh;
    TS_PUSH(arena, meshes) = mesh;
    mesh.physical = false;
    if (space->mesh_free)
        factor(arena, space, &mesh, 0, ts_mesh_size(&mesh), &meshes);
    return meshes;
}

typedef struct listing {
    ts_arena *arena;
    const ts_mesh *mesh;
    const ts_shape *shape;
    int32_t most;
    ts_sharding_list found;
} listing;

static void list_from(listing *list, ts_sharding sharding, int dim)
{
    if (list->found.count == list->most)
        return;
    TS_PUSH(list->arena, list->found) = sharding;
    for (; dim < list->shape->rank; dim++)
        for (int axis = 0; axis < list->mesh->axis_count; axis++) {
            ts_sharding finer = sharding;
            if (ts_sharding_mask(&sharding) >> axis & 1 || list->mesh->sizes[axis] == 1)
                continue;
            ts_axes_append(&finer.dims[dim], axis);
            if (list->shape->dims[dim] % ts_axes_size(list->mesh, &finer.dims[dim]) == 0)
                list_from(list, finer, dim);
        }
}

ts_sharding_list ts_all_shardings(ts_arena *arena, const ts_mesh *mesh, const ts_shape *shape,
                                  int32_t most)
{
    listing list = {arena, mesh, shape, most, {0}};
    list_from(&list, (ts_sharding){0}, 0);
    return list.found;
}

ts_sharding ts_fit_sharding(const ts_mesh *mesh, const ts_shape *shape, const ts_sharding *sharding)
{
    ts_sharding fitted = {0};
    for (int dim = 0; dim < shape->rank; dim++)
        for (int i = 0; i < sharding->dims[dim].count; i++) {
            const int32_t size = mesh->sizes[sharding->dims[dim].axis[i]];
            if (size > 1 &&
                shape->dims[dim] % ((int64_t)ts_axes_size(mesh, &fitted.dims[dim]) * size) == 0)
                ts_axes_append(&fitted.dims[dim], sharding->dims[dim].axis[i]);
        }
    return fitted;
}

ts_choice *ts_given_choices(ts_arena *arena, const ts_space *space, const ts_mesh *mesh)
{
    ts_choice *choices = TS_NEW_ARRAY(arena, ts_choice, space->variables.count);
    for (int32_t i = 0; i < space->variables.count; i++) {
        const ts_tensor *tensor = &space->variables.items[i].given.tensor;
        choices[i] = (ts_choice){ts_fit_sharding(mesh, &tensor->shape, &tensor->sharding), -1};
    }
    return choices;
}
