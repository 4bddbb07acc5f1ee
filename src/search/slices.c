/* Moving a job to other slices. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "search/explore.h"
#include "search/search.h"
#include <string.h>

enum {
    MOST_TRIES = 100,
};

static const double glance = 0.1; /* The effort of asking only whether anything fits. */

static bool can_plan(ts_arena *arena, const ts_node *document)
{
    ts_arena *scratch = ts_arena_create(arena);
    ts_job job;
    const ts_program *program;
    ts_error ignored;
    const bool plans = ts_job_read(scratch, document, &job, &ignored) == TS_OK &&
                       ts_job_compile(scratch, &job, &program, &ignored) == TS_OK;
    ts_arena_destroy(scratch);
    return plans;
}

/* The job with its axes from `axis` on shrunk until it can be planned, or null. */
static const ts_node *shrunk(ts_arena *arena, const ts_node *document, int32_t axis,
                             int32_t growing, int32_t *tries_left)
{
    const ts_node *mesh = ts_node_get(document, "mesh");
    if (axis == mesh->count)
        return (*tries_left)-- > 0 && can_plan(arena, document) ? document : NULL;
    int64_t size = -1;
    ts_error ignored;
    if (axis != growing &&
        ts_read_integer(mesh->items[axis], "", 1, INT32_MAX, &size, &ignored) != TS_OK)
        size = 1;
    for (; *tries_left > 0; size = size % 2 == 0 ? size / 2 : 1) {
        const ts_node *text = ts_node_scalar(arena, ts_format(arena, "%d", (int)size), mesh->where);
        const ts_node *resized = ts_node_with(arena, mesh, mesh->keys[axis]->text, text);
        const ts_node *found = shrunk(arena, ts_node_with(arena, document, "mesh", resized),
                                      axis + 1, growing, tries_left);
        if (found || size <= 1)
            return found;
    }
    return NULL;
}

const ts_node *ts_job_refitted(ts_arena *arena, const ts_node *document)
{
    const ts_node *mesh = ts_node_get(document, "mesh");
    if (!mesh || mesh->kind != TS_NODE_MAP || mesh->count > TS_MAX_MESH_AXES ||
        can_plan(arena, document))
        return document;
    for (int32_t growing = 0; growing < mesh->count; growing++) {
        const ts_node *refitted = shrunk(arena, document, 0, growing, &(int32_t){MOST_TRIES});
        if (refitted)
            return refitted;
    }
    return document;
}

static bool something_fits(ts_arena *arena, const ts_node *document, const atomic_bool *interrupted)
{
    ts_arena *scratch = ts_arena_create(arena);
    ts_space space;
    ts_error ignored;
    bool fits =
        ts_space_read(scratch, ts_job_refitted(scratch, document), &space, &ignored) == TS_OK;
    if (fits) {
        const ts_prospect_list found =
            ts_explore(scratch, &space, glance, interrupted, false).prospects;
        fits = found.count > 0 && found.items->forecast.excess_bytes == 0;
    }
    ts_arena_destroy(scratch);
    return fits;
}

const char *ts_smallest_fitting_slice(ts_arena *arena, const ts_space *space,
                                      const atomic_bool *interrupted)
{
    const ts_slice *slice = space->job.slice;
    const char *generation = ts_substring(arena, slice->name, strcspn(slice->name, "-:"));
    int32_t sides[TS_TORUS_AXES];
    memcpy(sides, slice->shape, sizeof sides);
    while (ts_volume(sides) <= TS_MAX_CHIPS / 2 && !*interrupted) {
        int shortest = 0;
        for (int axis = 0; axis < slice->axis_count; axis++)
            shortest = sides[axis] <= sides[shortest] ? axis : shortest;
        sides[shortest] *= 2;
        const char *name =
            ts_format(arena, "%s:%s", generation, ts_sides_text(arena, sides, slice->axis_count));
        const ts_node *document = ts_node_with(arena, space->job.document, "topology",
                                               ts_node_scalar(arena, name, TS_NOWHERE));
        if (something_fits(arena, ts_node_with(arena, document, "placement", NULL), interrupted))
            return name;
    }
    return NULL;
}
