/* Shares the work among meshes: all get a little, and the promising ones more. */
#include "search/explore.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/progress.h"
#include <stdlib.h>

enum {
    MOST_ENUMERATED = 150000,
    WORK_OF_A_ROUND = 1200000,
    MOST_SEEDED_DEVICES = 1500000, /* Over all meshes, since each must be placed. */
};

static const int32_t meshes_in_round[] = {12, 4, 2};

bool ts_explorer_try(ts_explorer *explorer, const ts_choice *choices)
{
    ts_forecaster *forecaster = &explorer->forecaster;
    const ts_forecast forecast = ts_forecast_choices(forecaster, choices);
    explorer->tried_count++;
    if (!forecast.usable)
        return false;
    const bool best =
        explorer->best < 0 ||
        ts_forecast_beats(&forecast, &explorer->prospects.items[explorer->best].forecast);
    int64_t *index = ts_map_slot(explorer->seen, &forecast.signature, sizeof forecast.signature);
    if (*index >= 0 && !ts_forecast_beats(&forecast, &explorer->prospects.items[*index].forecast))
        return false;
    if (*index < 0) {
        *index = explorer->prospects.count;
        TS_PUSH(forecaster->arena, explorer->prospects) = (ts_prospect){0};
    }
    choices = ts_duplicate(forecaster->arena, choices, forecaster->space->variables.count,
                           sizeof *choices);
    explorer->prospects.items[*index] = (ts_prospect){{forecaster->mesh, choices}, forecast};
    explorer->best = best ? (int32_t)*index : explorer->best;
    return best;
}

typedef struct expedition {
    const ts_space *space;
    ts_explorer *explorers;
    bool exhaustive;
    int64_t more_work;
    ts_progress progress;
    double share_before, share_each;
} expedition;

static void show(expedition *all, int64_t index, int thread)
{
    if (thread == 0)
        ts_progress_update(&all->progress, all->share_before + (double)index * all->share_each);
}

/* Until a mesh is climbed, only its forecast is kept: a catalog of thousands of chips is large. */
static void seed(void *context, int64_t index, int thread)
{
    expedition *all = context;
    ts_explorer *explorer = &all->explorers[index];
    ts_arena *arena = explorer->forecaster.arena;
    if (*explorer->interrupted && index > 0)
        return;
    show(all, index, thread);
    ts_arena *passing = ts_arena_create(arena);
    explorer->forecaster = ts_forecaster_create(passing, all->space, &explorer->forecaster.mesh);
    explorer->forecaster.arena = arena;
    explorer->seen = ts_map_create(arena);
    ts_explorer_try(explorer, ts_given_choices(arena, all->space, &explorer->forecaster.mesh));
    if (all->exhaustive && explorer->forecaster.machine)
        ts_enumerate(explorer);
    ts_arena_destroy(passing);
    explorer->forecaster.catalog = NULL;
}

static void climb(void *context, int64_t index, int thread)
{
    expedition *all = context;
    ts_explorer *explorer = &all->explorers[index];
    show(all, index, thread);
    if (explorer->best < 0 || *explorer->interrupted)
        return;
    if (!explorer->forecaster.catalog)
        explorer->forecaster = ts_forecaster_create(explorer->forecaster.arena, all->space,
                                                    &explorer->forecaster.mesh);
    ts_climb(explorer, explorer->forecaster.work + all->more_work);
}

static int compare_prospects(const void *first, const void *second)
{
    const ts_prospect *a = first, *b = second;
    const int order = ts_forecast_beats(&b->forecast, &a->forecast) -
                      ts_forecast_beats(&a->forecast, &b->forecast);
    for (int axis = 0; order == 0 && axis < a->candidate.mesh.axis_count; axis++)
        if (a->candidate.mesh.sizes[axis] != b->candidate.mesh.sizes[axis])
            return b->candidate.mesh.sizes[axis] - a->candidate.mesh.sizes[axis];
    return order ? order
                 : (a->forecast.signature > b->forecast.signature) -
                       (a->forecast.signature < b->forecast.signature);
}

static int compare_explorers(const void *first, const void *second)
{
    const ts_explorer *a = first, *b = second;
    if (a->best < 0 || b->best < 0)
        return (a->best < 0) - (b->best < 0);
    return compare_prospects(&a->prospects.items[a->best], &b->prospects.items[b->best]);
}

static bool is_small(ts_arena *arena, const ts_space *space, ts_mesh_list meshes)
{
    const int64_t steps = ts_max(1, space->variables.count / 3) * (space->longest_loop > 1 ? 5 : 1);
    int64_t room = MOST_ENUMERATED / steps / (1 + space->machine->device_count / 512);
    for (int32_t i = 0; i < meshes.count && room >= 0; i++)
        room -= ts_count_candidates(arena, space, &meshes.items[i], room);
    return room >= 0;
}

ts_exploration ts_explore(ts_arena *arena, const ts_space *space, double effort,
                          const atomic_bool *interrupted, bool show_progress)
{
    const ts_mesh_list meshes = ts_space_meshes(arena, space);
    expedition all = {.space = space,
                      .exhaustive = is_small(arena, space, meshes),
                      .progress = ts_progress_begin("exploring", show_progress)};
    const int32_t count = (int32_t)ts_min(
        meshes.count, all.exhaustive ? INT32_MAX
                                     : ts_max(1, (int64_t)(effort * MOST_SEEDED_DEVICES) /
                                                     space->machine->device_count));
    all.explorers = TS_NEW_ARRAY(arena, ts_explorer, count);
    for (int32_t i = 0; i < count; i++)
        all.explorers[i] =
            (ts_explorer){.forecaster = {.arena = ts_arena_create(arena),
                                         .mesh = meshes.items[(int64_t)i * meshes.count / count]},
                          .interrupted = interrupted,
                          .best = -1};
    const int rounds = all.exhaustive ? 0 : TS_COUNT_OF(meshes_in_round);
    all.share_each = 1.0 / (rounds + 1) / count;
    ts_parallel_for(ts_host_threads(), count, seed, &all);
    for (int round = 0; round < rounds; round++) {
        const int64_t climbed = ts_min(count, meshes_in_round[round]);
        qsort(all.explorers, (size_t)count, sizeof *all.explorers, compare_explorers);
        all.more_work = (int64_t)(effort * WORK_OF_A_ROUND) / climbed;
        all.share_before = (round + 1.0) / (rounds + 1);
        all.share_each = 1.0 / (rounds + 1) / (double)climbed;
        ts_parallel_for(ts_host_threads(), climbed, climb, &all);
    }
    ts_progress_end(&all.progress);
    ts_exploration found = {.exhaustive = all.exhaustive && !*interrupted};
    for (int32_t i = 0; i < count; i++) {
        found.tried_count += all.explorers[i].tried_count;
        for (int32_t k = 0; k < all.explorers[i].prospects.count; k++)
            TS_PUSH(arena, found.prospects) = all.explorers[i].prospects.items[k];
    }
    if (found.prospects.count > 0)
        qsort(found.prospects.items, (size_t)found.prospects.count, sizeof(ts_prospect),
              compare_prospects);
    return found;
}
