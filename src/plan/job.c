#include "plan/job.h"
#include "config/read.h"
#include <string.h>

const char *const ts_planner_names[TS_PLANNER_COUNT] = {"xla_like", "best"};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `[{data: 4}, {model: 2}]` as one mapping, so that a key can be set in it. */
static const ts_node *mesh_as_map(ts_arena *arena, const ts_node *mesh)
{
    const ts_node *map = NULL;
    for (int32_t i = 0; mesh && mesh->kind == TS_NODE_LIST && i < mesh->count; i++) {
        const ts_node *axis = mesh->items[i];
        if (axis->kind != TS_NODE_MAP || axis->count != 1)
            return mesh;
        map = ts_node_with(arena, map, axis->keys[0]->text, axis->items[0]);
    }
    return map ? map : mesh;
}

ts_status ts_job_set(ts_arena *arena, const ts_node *document, const char *path,
                     const ts_node *value, const ts_node **changed, ts_error *err)
{
    const ts_node *topology = ts_node_get(document, "topology");
    if (topology && starts_with(path, "topology.")) {
        if (topology->kind == TS_NODE_SCALAR)
            topology = ts_node_with(arena, NULL, "base", topology);
        document = ts_node_with(arena, document, "topology", topology);
    }
    if (starts_with(path, "mesh.") && ts_node_get(document, "mesh"))
        document = ts_node_with(arena, document, "mesh",
                                mesh_as_map(arena, ts_node_get(document, "mesh")));
    return ts_node_set(arena, document, path, value, changed, err);
}

ts_status ts_overrides_apply(ts_arena *arena, const ts_node *document,
                             const ts_overrides *overrides, const ts_node **changed, ts_error *err)
{
    *changed = document;
    if (!overrides || document->kind != TS_NODE_MAP)
        return TS_OK;
    if (overrides->topology)
        *changed = ts_node_with(arena, document, "topology",
                                ts_node_scalar(arena, overrides->topology, TS_NOWHERE));
    for (int32_t i = 0; i < overrides->setting_count; i++) {
        const char *path;
        const ts_node *value;
        TS_TRY(ts_setting_parse(arena, "--set", overrides->settings[i], &path, &value, err));
        TS_TRY(ts_job_set(arena, *changed, path, value, changed, err));
    }
    return TS_OK;
}

ts_status ts_job_read(ts_arena *arena, const ts_node *document, ts_job *job, ts_error *err)
{
    static const char *const keys[] = {"topology", "mesh",     "placement", "planner", "precision",
                                       "sizes",    "rules",    "tensors",   "steps",   "outputs",
                                       "seed",     "prefetch", "faults",    "pinned",  NULL};
    TS_TRY(ts_read_keys(arena, document, "a job", keys, err));
    const ts_node *topology, *placement = ts_node_get(document, "placement");
    TS_TRY(ts_read_required(document, "topology", "a job", &topology, err));
    *job =
        (ts_job){.document = document, .placement = ts_node_is_null(placement) ? NULL : placement};
    TS_TRY(ts_slice_load(arena, topology, &job->slice, err));
    TS_TRY(
        ts_slice_with_faults(arena, job->slice, ts_node_get(document, "faults"), &job->slice, err));
    TS_TRY(ts_read_mesh(arena, ts_node_get(document, "mesh"), job->slice, &job->mesh, err));
    int planner = TS_PLANNER_XLA_LIKE;
    TS_TRY(ts_read_choice(arena, ts_node_get(document, "planner"), "planner", ts_planner_names,
                          TS_PLANNER_COUNT, &planner, err));
    job->planner = (ts_planner_kind)planner;
    return TS_OK;
}

ts_status ts_job_load(ts_arena *arena, const char *path, const ts_overrides *overrides, ts_job *job,
                      ts_error *err)
{
    const ts_node *document;
    TS_TRY(ts_yaml_load(arena, path, TS_NOWHERE, &document, err));
    TS_TRY(ts_overrides_apply(arena, document, overrides, &document, err));
    return ts_job_read(arena, document, job, err);
}
