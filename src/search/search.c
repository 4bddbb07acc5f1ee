#include "search/search.h"
#include "base/numbers.h"
#include "base/text.h"
#include "search/explore.h"
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_FINALISTS = 8,
    FINALISTS_OF_A_MESH = 3,
    MOST_IN_BATCH = 256,
    CLOCK_WORK = 60000000,
};

typedef struct contest {
    ts_arena *arena;
    const ts_search_options *options;
    const ts_space *space;
    ts_search *search;
    ts_finalist_list sound, batch;
    int64_t work, work_each;
} contest;

static int compare_finalists(const void *first, const void *second)
{
    const ts_finalist *a = first, *b = second;
    const int64_t order[] = {a->judged.time_ps - b->judged.time_ps,
                             (*a->changes != 0) - (*b->changes != 0), b->as_written - a->as_written,
                             a->judged.peak_bytes - b->judged.peak_bytes};
    for (int i = 0; i < TS_COUNT_OF(order); i++)
        if (order[i] != 0)
            return order[i] < 0 ? -1 : 1;
    return 0;
}

static void sort_finalists(ts_finalist_list *list)
{
    if (list->count > 0)
        qsort(list->items, (size_t)list->count, sizeof *list->items, compare_finalists);
}

static void judge_batch(contest *held)
{
    ts_judged *jobs = TS_NEW_ARRAY(held->arena, ts_judged, held->batch.count);
    for (int32_t i = 0; i < held->batch.count; i++)
        jobs[i].document = held->batch.items[i].judged.document;
    ts_judge_all(held->arena, jobs, held->batch.count, held->options->interrupted,
                 held->options->show_progress ? "timing finalists" : NULL);
    for (int32_t i = 0; i < held->batch.count; i++) {
        ts_finalist *finalist = &held->batch.items[i];
        finalist->judged = jobs[i];
        held->work += jobs[i].work;
        held->work_each = ts_max(held->work_each, jobs[i].work);
        held->search->timed_count += jobs[i].judged;
        if (finalist->as_written && !held->search->given.judged)
            held->search->given = jobs[i];
        if (ts_is_sound(&jobs[i]))
            TS_PUSH(held->arena, held->sound) = *finalist;
    }
    held->batch.count = 0;
    sort_finalists(&held->sound);
}

static bool can_afford_another(const contest *held)
{
    return !*held->options->interrupted &&
           (double)(held->work + (held->batch.count + 1) * held->work_each) <=
               held->options->effort * CLOCK_WORK;
}

static void enter(contest *held, const ts_candidate *candidate)
{
    const ts_finalist finalist = {.judged.document =
                                      ts_candidate_document(held->arena, held->space, candidate),
                                  .space = held->space,
                                  .candidate = *candidate,
                                  .changes = ""};
    TS_PUSH(held->arena, held->batch) = finalist;
}

static void enter_changed(contest *held, ts_finalist finalist, const char *path, const char *value)
{
    ts_error ignored;
    const ts_node *node = ts_node_scalar(held->arena, value, TS_NOWHERE);
    if (ts_job_set(held->arena, finalist.judged.document, path, node, &finalist.judged.document,
                   &ignored) != TS_OK)
        return;
    const char *key = strrchr(path, '.');
    finalist.changes = ts_format(held->arena, "%s%s%s %s", finalist.changes,
                                 *finalist.changes ? ", " : "", key ? key + 1 : path, value);
    finalist.as_written = false;
    TS_PUSH(held->arena, held->batch) = finalist;
}

/* Marks those that it enters as unusable, so that none is entered twice. */
static void enter_favourites(contest *held, ts_prospect_list prospects)
{
    for (int32_t i = 0; i < prospects.count && held->batch.count < FIRST_FINALISTS; i++) {
        ts_prospect *prospect = &prospects.items[i];
        int32_t alike = 0;
        for (int32_t k = 0; k < held->batch.count; k++)
            alike +=
                ts_mesh_same_sizes(&held->batch.items[k].candidate.mesh, &prospect->candidate.mesh);
        if (prospect->forecast.excess_bytes > 0 ||
            (held->batch.count >= 2 && !can_afford_another(held)))
            return;
        if (alike < FINALISTS_OF_A_MESH) {
            enter(held, &prospect->candidate);
            prospect->forecast.usable = false;
        }
    }
}

/* Times whatever its bound lets beat the winner, under both placements. False if it ran out. */
static bool time_the_rest(contest *held, ts_prospect_list prospects)
{
    for (int32_t i = 0; i < prospects.count; i++) {
        const ts_prospect *prospect = &prospects.items[i];
        if (prospect->forecast.excess_bytes > 0 ||
            (held->sound.count > 0 &&
             prospect->forecast.least_ps >= (double)held->sound.items->judged.time_ps))
            continue;
        if (!can_afford_another(held)) {
            judge_batch(held);
            return false;
        }
        enter(held, &prospect->candidate);
        const ts_finalist plain = held->batch.items[held->batch.count - 1];
        held->batch.count -= !prospect->forecast.usable;
        if (held->space->placement_free)
            enter_changed(held, plain, "placement", "best");
        if (held->batch.count >= MOST_IN_BATCH)
            judge_batch(held);
    }
    judge_batch(held);
    return true;
}

/* Keeps only what makes the winner faster. */
static void judge_changes(contest *held)
{
    const ts_finalist_list before = held->sound;
    held->sound = (ts_finalist_list){0};
    judge_batch(held);
    const ts_finalist_list changed = held->sound;
    held->sound = before;
    if (changed.count > 0 &&
        (before.count == 0 || changed.items->judged.time_ps < before.items->judged.time_ps))
        TS_PUSH(held->arena, held->sound) = changed.items[0];
    sort_finalists(&held->sound);
}

/* `auto` goes by closed forms, so under contention or faults a named algorithm may beat it. */
static void polish(contest *held, const ts_finalist *as_written)
{
    static const char *const keys[] = {[TS_ALL_GATHER] = "allgather",
                                       [TS_REDUCE_SCATTER] = "reducescatter",
                                       [TS_ALL_REDUCE] = "allreduce",
                                       [TS_ALL_TO_ALL] = "alltoall",
                                       [TS_BROADCAST] = "broadcast"};
    const ts_finalist *first = held->sound.count > 0 ? held->sound.items : as_written;
    if (held->space->placement_free && !*first->changes && can_afford_another(held))
        enter_changed(held, *first, "placement", "best");
    judge_changes(held);
    for (int kind = 0;
         kind < TS_COUNT_OF(keys) && held->space->algorithms_free && held->sound.count > 0;
         kind++) {
        if (!(held->sound.items->judged.collective_kinds >> kind & 1))
            continue;
        const char *path =
            ts_format(held->arena, "topology.interconnect.comm_params.%s_algorithm", keys[kind]);
        const ts_name_list names = ts_algorithms_for(held->arena, (ts_collective_kind)kind);
        const int64_t unfolded_work =
            (int64_t)held->sound.items->judged.chips * held->sound.items->judged.chips;
        held->work_each = ts_max(held->work_each, unfolded_work * (1 + held->space->longest_loop));
        for (int32_t i = -1; i < names.count && can_afford_another(held); i++)
            enter_changed(held, held->sound.items[0], path, i < 0 ? "auto" : names.items[i]);
        judge_changes(held);
    }
}

static ts_status search_slice(ts_arena *arena, const ts_search_options *options,
                              const ts_node *document, ts_search *search, ts_error *err)
{
    ts_space *space = TS_NEW(arena, ts_space);
    TS_TRY(ts_space_read(arena, document, space, err));
    contest held = {.arena = arena, .options = options, .space = space, .search = search};
    const ts_finalist as_written = {
        {.document = document},
        space,
        {space->job.mesh, ts_given_choices(arena, space, &space->job.mesh)},
        "",
        true};
    TS_PUSH(arena, held.batch) = as_written;
    judge_batch(&held);
    const ts_exploration found =
        ts_explore(arena, space, options->effort, options->interrupted, options->show_progress);
    search->forecast_count += found.tried_count;
    enter_favourites(&held, found.prospects);
    judge_batch(&held);
    search->exhaustive &= found.exhaustive && time_the_rest(&held, found.prospects);
    held.work = ts_min(held.work, (int64_t)(options->effort * CLOCK_WORK / 2));
    polish(&held, &as_written);
    for (int32_t i = 0; i < held.sound.count; i++)
        TS_PUSH(arena, search->finalists) = held.sound.items[i];
    const int64_t excess_bytes =
        found.prospects.count > 0 ? (int64_t)found.prospects.items->forecast.excess_bytes : 0;
    if (held.sound.count == 0 && excess_bytes > 0 &&
        (search->least_excess_bytes == 0 || excess_bytes < search->least_excess_bytes)) {
        search->least_excess_bytes = excess_bytes;
        search->larger_slice = ts_smallest_fitting_slice(arena, space, options->interrupted);
    }
    return TS_OK;
}

ts_status ts_search_run(ts_arena *arena, const ts_search_options *options, ts_search *search,
                        ts_error *err)
{
    *search = (ts_search){.exhaustive = true};
    for (int32_t i = 0; i < options->document_count && (i == 0 || !*options->interrupted); i++)
        TS_TRY(search_slice(arena, options, options->documents[i], search, err));
    sort_finalists(&search->finalists);
    return TS_OK;
}
