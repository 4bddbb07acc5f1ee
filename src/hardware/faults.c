/* A job's `faults`: slow chips, slow and dead links, jitter and failed cubes. */
#include "config/read.h"
#include "hardware/distances.h"
#include "hardware/document.h"
#include "hardware/wiring.h"
#include <math.h>

static const double MOST_SLOWDOWN = 1e6;

typedef struct damage {
    ts_arena *arena;
    ts_slice *slice;
    ts_link *links;
    double *chip_slowdown;
    const ts_node *last_dead_link;
} damage;

static ts_status read_slowdown(const ts_node *fault, double *slowdown, ts_error *err)
{
    const ts_node *node;
    TS_TRY(ts_read_required(fault, "slowdown", "this fault", &node, err));
    return ts_read_number(node, "slowdown", 1, MOST_SLOWDOWN, slowdown, err);
}

static ts_status slow_chip(damage *done, const ts_node *fault, ts_error *err)
{
    static const char *const keys[] = {"chip", "slowdown", NULL};
    int32_t chip = 0;
    double slowdown = 1;
    if (ts_node_get(fault, "dead"))
        return ts_bad_input(err, fault->where,
                            "a slice cannot run with a dead chip; give it a slowdown, or replace "
                            "its cube with {cube: N, dead: true}");
    TS_TRY(ts_read_keys(done->arena, fault, "a chip's fault", keys, err));
    TS_TRY(ts_read_chip(done->slice, ts_node_get(fault, "chip"), &chip, err));
    TS_TRY(read_slowdown(fault, &slowdown, err));
    if (!done->chip_slowdown) {
        done->chip_slowdown = TS_NEW_ARRAY(done->arena, double, done->slice->chip_count);
        for (int32_t i = 0; i < done->slice->chip_count; i++)
            done->chip_slowdown[i] = 1;
    }
    done->chip_slowdown[chip] = fmin(done->chip_slowdown[chip] * slowdown, MOST_SLOWDOWN);
    done->slice->chip_slowdown = done->chip_slowdown;
    done->slice->faulty = true;
    return TS_OK;
}

/* Two neighbours; or, where only switches lie between two chips, the first and its switch. */
static ts_status read_link_ends(const ts_slice *slice, const ts_node *pair, int32_t ends[2],
                                ts_error *err)
{
    if (pair->kind != TS_NODE_LIST || pair->count != 2)
        return ts_bad_input(err, pair->where, "link must be a list of two chips, as in [5, 6]");
    TS_TRY(ts_read_chip(slice, pair->items[0], &ends[0], err));
    TS_TRY(ts_read_chip(slice, pair->items[1], &ends[1], err));
    if (ends[0] == ends[1])
        return ts_bad_input(err, pair->where, "link must name two different chips");
    const int32_t next =
        slice->links[ts_route_next(slice, ends[0], ends[1], TS_WAY_PLUS, ends[0])].to;
    if (next != ends[1] && next < slice->chip_count)
        return ts_bad_input(err, pair->where,
                            "no link joins chips %d and %d, which are %d hops apart; the first "
                            "link on the way is [%d, %d]",
                            ends[0], ends[1],
                            ts_route_summarize(slice, ends[0], ends[1], TS_WAY_PLUS).hops, ends[0],
                            next);
    ends[1] = next;
    return TS_OK;
}

static ts_status harm_link(damage *done, const ts_node *fault, ts_error *err)
{
    static const char *const keys[] = {"link", "slowdown", "dead", NULL};
    const ts_slice *pristine = done->slice->pristine;
    int32_t ends[2] = {0};
    bool dead = false;
    double slowdown = 1;
    TS_TRY(ts_read_keys(done->arena, fault, "a link's fault", keys, err));
    TS_TRY(read_link_ends(pristine, ts_node_get(fault, "link"), ends, err));
    TS_TRY(ts_read_bool(ts_node_get(fault, "dead"), "dead", &dead, err));
    if (!ts_node_get(fault, "dead") || ts_node_get(fault, "slowdown"))
        TS_TRY(read_slowdown(fault, &slowdown, err));
    for (int end = 0; end < 2; end++)
        for (int32_t i = pristine->first_link[ends[end]]; i < pristine->first_link[ends[end] + 1];
             i++) {
            ts_link *link = &done->links[i];
            if (link->to != ends[!end])
                continue;
            link->dead |= dead;
            link->bytes_per_s =
                fmax(link->bytes_per_s / slowdown, pristine->links[i].bytes_per_s / MOST_SLOWDOWN);
        }
    if (dead)
        done->last_dead_link = fault;
    done->slice->faulty |= dead || slowdown > 1;
    return TS_OK;
}

static ts_status add_jitter(damage *done, const ts_node *fault, ts_error *err)
{
    static const char *const keys[] = {"jitter", "seed", NULL};
    int64_t seed = 0;
    TS_TRY(ts_read_keys(done->arena, fault, "jitter", keys, err));
    TS_TRY(ts_read_number(ts_node_get(fault, "jitter"), "jitter, a share of each time,", 0, 100,
                          &done->slice->jitter, err));
    TS_TRY(ts_read_integer(ts_node_get(fault, "seed"), "seed", 0, INT64_MAX, &seed, err));
    done->slice->jitter_seed = (uint64_t)seed;
    done->slice->faulty |= done->slice->jitter > 0;
    return TS_OK;
}

static ts_status fail_cube(damage *done, const ts_node *fault, ts_error *err)
{
    static const char *const keys[] = {"cube", "dead", NULL};
    bool dead = true;
    TS_TRY(ts_read_keys(done->arena, fault, "a cube's fault", keys, err));
    TS_TRY(ts_read_bool(ts_node_get(fault, "dead"), "dead", &dead, err));
    return dead ? ts_cube_fail(done->arena, ts_node_get(fault, "cube"), done->slice, err) : TS_OK;
}

static ts_status apply(damage *done, const ts_node *fault, ts_error *err)
{
    static const char *const keys[] = {"chip",     "link", "jitter", "cube",
                                       "slowdown", "dead", "seed",   NULL};
    TS_TRY(ts_read_keys(done->arena, fault, "a fault", keys, err));
    if (ts_node_get(fault, "chip"))
        return slow_chip(done, fault, err);
    if (ts_node_get(fault, "link"))
        return harm_link(done, fault, err);
    if (ts_node_get(fault, "jitter"))
        return add_jitter(done, fault, err);
    if (ts_node_get(fault, "cube"))
        return fail_cube(done, fault, err);
    return ts_bad_input(err, fault->where,
                        "a fault needs chip, link, jitter or cube, as in {chip: 5, slowdown: 2}");
}

/* Every slice must hold together without the hub, and reach it. */
static ts_status check_connected(ts_arena *arena, const ts_slice *slice, ts_where where,
                                 ts_error *err)
{
    int32_t *hops = TS_NEW_ARRAY(arena, int32_t, slice->node_count);
    int32_t *queue = TS_NEW_ARRAY(arena, int32_t, slice->node_count);
    const int32_t hub = slice->routing->hub;
    const int32_t parted = ts_first_cut_off(slice, hops, queue);
    if (parted >= 0)
        return ts_bad_input(err, where,
                            "the dead links cut the slice in two: no route joins chips %d and %d; "
                            "leave one of them alive, or use a slice that wraps",
                            parted - parted % ts_chips_per_slice(slice), parted);
    ts_search_hops(slice, 0, hops, queue);
    for (int32_t chip = 0; hub >= 0 && chip < slice->chip_count; chip++)
        if (hops[chip] == TS_UNREACHED)
            return ts_bad_input(err, where,
                                "the dead links cut slice 0 off from slice %d; leave one alive",
                                chip / ts_chips_per_slice(slice));
    return TS_OK;
}

ts_status ts_slice_with_faults(ts_arena *arena, const ts_slice *slice, const ts_node *faults,
                               const ts_slice **faulted, ts_error *err)
{
    const ts_node *list = ts_read_list(arena, faults);
    *faulted = slice;
    if (list->count == 0)
        return TS_OK;
    damage done = {
        .arena = arena,
        .slice = ts_duplicate(arena, slice, 1, sizeof *slice),
        .links = ts_duplicate(arena, slice->links, slice->link_count, sizeof(ts_link)),
    };
    if (slice->chip_slowdown)
        done.chip_slowdown =
            ts_duplicate(arena, slice->chip_slowdown, slice->chip_count, sizeof(double));
    done.slice->links = done.links;
    for (int32_t i = 0; i < list->count; i++)
        TS_TRY(apply(&done, list->items[i], err));
    if (done.last_dead_link) {
        ts_routing *routing = ts_duplicate(arena, slice->routing, 1, sizeof *routing);
        routing->distances = ts_distances_create(arena, slice);
        done.slice->routing = routing;
        TS_TRY(check_connected(arena, done.slice, done.last_dead_link->where, err));
    }
    *faulted = done.slice;
    return TS_OK;
}
