/* Placements worth timing: a beam search over the box that each mesh axis gets, by the bandwidth
 * that the box offers. */
#include "base/numbers.h"
#include "hardware/assignment.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BEAM_WIDTH = 24,
    ASSIGNMENTS_KEPT = 3,
};

typedef struct draft {
    ts_assignment assignment;
    double cost;
    int32_t number; /* Breaks ties, as qsort may not keep their order. */
} draft;

typedef TS_LIST(draft) draft_list;

typedef struct search {
    ts_arena *arena;
    const ts_slice *slice;
    ts_grid grid;
    double bytes_per_s[TS_DIM_COUNT]; /* Of the slowest link along each dimension. */
} search;

static void measure_links(search *in)
{
    for (int dim = 0; dim < TS_DIM_COUNT; dim++)
        in->bytes_per_s[dim] = INFINITY;
    for (int32_t i = 0; i < in->slice->link_count; i++) {
        const ts_link *link = &in->slice->links[i];
        /* Off the torus, x, y and z are the three tiers. */
        const int dim = link->axis >= 0              ? TS_DIM_X + link->axis
                        : link->tier == TS_TIER_CORE ? TS_DIM_CORE
                        : link->tier == TS_TIER_P2P  ? TS_DIM_SLICE
                                                     : TS_DIM_X + (int)link->tier - TS_TIER_C2C;
        in->bytes_per_s[dim] = fmin(in->bytes_per_s[dim], link->bytes_per_s);
    }
}

/* Seconds to gather a byte on a torus. Groups that interleave share its links, as do a chip's two
 * cores if they are in different groups. */
static double torus_cost(const search *in, const ts_share *share)
{
    double bytes_per_s = 0, chips = 1;
    for (int dim = TS_DIM_X; dim <= TS_DIM_Z; dim++) {
        if (share->sizes[dim] == 1)
            continue;
        const bool closed =
            in->grid.wrap[dim] && share->sizes[dim] * share->gaps[dim] == in->grid.sides[dim];
        bytes_per_s += (closed ? 2 : 1) * in->bytes_per_s[dim] / share->gaps[dim];
        chips *= share->sizes[dim];
    }
    const double sharers = (double)in->grid.sides[TS_DIM_CORE] / share->sizes[TS_DIM_CORE];
    return chips > 1 ? sharers * (1 - 1 / chips) / bytes_per_s : 0;
}

static double cost_of(const search *in, const ts_share *share)
{
    static const int inmost_first[] = {TS_DIM_CORE, TS_DIM_X, TS_DIM_Y, TS_DIM_Z, TS_DIM_SLICE};
    const bool on_torus = ts_is_torus(in->slice);
    double cost = on_torus ? torus_cost(in, share) : 0, inside = 1;
    for (int i = 0; i < TS_DIM_COUNT; i++) {
        const int dim = inmost_first[i];
        if (!on_torus || dim == TS_DIM_CORE || dim == TS_DIM_SLICE)
            cost += (1 - 1.0 / share->sizes[dim]) / inside / in->bytes_per_s[dim];
        inside *= share->sizes[dim];
    }
    return cost;
}

static int by_cost(const void *left, const void *right)
{
    const draft *a = left, *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost) : a->number - b->number;
}

/* Drafts of equal cost are mirror images more often than not, so distinct costs go first. */
static draft_list cheapest(ts_arena *arena, draft_list drafts, int32_t most, bool with_ties)
{
    draft_list kept = {0};
    if (drafts.count > 1)
        qsort(drafts.items, (size_t)drafts.count, sizeof(draft), by_cost);
    for (int ties = 0; ties <= with_ties; ties++)
        for (int32_t i = 0; i < drafts.count && kept.count < most; i++)
            if (ties == (i > 0 && drafts.items[i].cost <= drafts.items[i - 1].cost * (1 + 1e-9)))
                TS_PUSH(arena, kept) = drafts.items[i];
    return kept;
}

static draft_list extend(const search *in, draft_list drafts, int axis, int32_t size, double weight)
{
    draft_list longer = {0};
    for (int32_t i = 0; i < drafts.count; i++) {
        const ts_split_list splits =
            ts_assignment_splits(in->arena, &in->grid, &drafts.items[i].assignment, size);
        for (int32_t j = 0; j < splits.count; j++) {
            draft next = drafts.items[i];
            ts_assignment_give(&next.assignment, axis, splits.items[j].sizes);
            next.cost += weight * cost_of(in, &next.assignment.shares[axis]);
            next.number = longer.count;
            TS_PUSH(in->arena, longer) = next;
        }
    }
    return cheapest(in->arena, longer, BEAM_WIDTH, true);
}

/* Busy axes choose first. With nothing known, later axes count as busier, as JAX takes them. */
static draft_list best_assignments(const search *in, const ts_mesh *mesh, const double *traffic)
{
    double weights[TS_MAX_MESH_AXES], most = 0;
    for (int axis = 0; traffic && axis < mesh->axis_count; axis++)
        most = fmax(most, traffic[axis]);
    for (int axis = 0; axis < mesh->axis_count; axis++)
        weights[axis] = (traffic && most > 0 ? traffic[axis] / most : 0) + 1e-6 * (axis + 1);

    draft_list drafts = {0};
    TS_PUSH(in->arena, drafts) = (draft){.assignment = ts_assignment_empty()};
    for (int turn = 0; turn < mesh->axis_count; turn++) {
        int busiest = 0;
        for (int axis = 1; axis < mesh->axis_count; axis++)
            busiest = weights[axis] > weights[busiest] ? axis : busiest;
        if (mesh->sizes[busiest] > 1)
            drafts = extend(in, drafts, busiest, mesh->sizes[busiest], weights[busiest]);
        weights[busiest] = -1;
    }
    return cheapest(in->arena, drafts, ASSIGNMENTS_KEPT, false);
}

static void add_distinct(ts_arena *arena, ts_machine_list *list, const ts_machine *machine)
{
    for (int32_t i = 0; i < list->count; i++)
        if (memcmp(list->items[i]->device_at, machine->device_at,
                   (size_t)machine->device_count * sizeof(int32_t)) == 0) {
            list->items[i] = machine;
            return;
        }
    TS_PUSH(arena, *list) = machine;
}

ts_machine_list ts_placement_candidates(ts_arena *arena, const ts_slice *slice, const ts_mesh *mesh,
                                        const double *traffic)
{
    search in = {.arena = ts_arena_create(arena),
                 .slice = slice->pristine,
                 .grid = ts_grid_of(slice, ts_mesh_size(mesh) / slice->chip_count)};
    measure_links(&in);
    draft_list drafts = best_assignments(&in, mesh, traffic);

    ts_machine_list list = {0};
    const bool on_torus = ts_is_torus(slice);
    for (int32_t i = 0; i < drafts.count; i++) {
        ts_assignment *assignment = &drafts.items[i].assignment;
        /* In a plain box x varies fastest, which keeps boards and servers together. */
        for (int axis = 0; axis < mesh->axis_count; axis++) {
            assignment->shares[axis].order[TS_DIM_X] = TS_DIM_Z;
            assignment->shares[axis].order[TS_DIM_Z] = TS_DIM_X;
        }
        for (int as_rings = on_torus; as_rings >= (on_torus && i > 0); as_rings--) {
            const int32_t *devices =
                ts_assignment_devices(arena, &in.grid, mesh, assignment, as_rings);
            add_distinct(arena, &list, ts_machine_create(arena, slice, mesh, devices, "best"));
        }
    }
    add_distinct(arena, &list, ts_jax_machine(arena, slice, mesh));
    ts_arena_destroy(in.arena);
    return list;
}
