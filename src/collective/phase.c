#include "collective/phase.h"
#include "base/numbers.h"

/** How far chunks travel along a dimension, in either direction. */
typedef struct ring_walk {
    int32_t size;
    int32_t reach;
    int directions;
    bool cyclic;
    bool halves; /* On an even ring, half of a chunk comes each way from the far side. */
} ring_walk;

static ring_walk walk_along(const ts_dimension *dimension, bool one_way)
{
    const int32_t size = dimension->size;
    const bool both_ways_round = dimension->closed && !one_way;
    return (ring_walk){.size = size,
                       .reach = both_ways_round ? size / 2 : size - 1,
                       .directions = one_way ? 1 : TS_DIRECTION_COUNT,
                       .cyclic = one_way || dimension->closed,
                       .halves = both_ways_round && size % 2 == 0};
}

/** The coordinate `distance` on from `here`, or -1 past the end of a line. */
static int32_t coordinate_from(const ring_walk *walk, int32_t here, int32_t distance)
{
    const int32_t there = here + distance;
    if (there >= 0 && there < walk->size)
        return there;
    if (!walk->cyclic)
        return -1;
    return there < 0 ? there + walk->size : there - walk->size;
}

static ts_portion portion_at(const ring_walk *walk, int direction, int32_t distance)
{
    return walk->halves && distance == walk->reach ? (ts_portion)direction : TS_WHOLE;
}

int32_t ts_phase_steps(const ts_dimension *dimension, bool one_way)
{
    return walk_along(dimension, one_way).reach;
}

typedef struct ring_phase {
    ring_walk walk;
    bool reduces;
    int32_t full;
    int32_t first_step;
} ring_phase;

/** A reduce-scatter is an all-gather run backwards: chunks travel towards their owners, the
 *  farthest first. */
static void ring_message(ts_cut *cut, const ring_phase *phase, int direction, int32_t step,
                         bool sends)
{
    const ring_walk *walk = &phase->walk;
    const int sign = ts_direction_sign(direction);
    const int32_t hop = phase->reduces ? walk->reach - step : step + 1;
    const int32_t to_owner = phase->reduces ? hop - !sends : sends - hop;
    const int32_t peer = coordinate_from(walk, cut->here, sends ? sign : -sign);
    const int32_t chunk = coordinate_from(walk, cut->here, sign * to_owner);
    if (peer < 0 || chunk < 0 || (sends ? peer : cut->here) == phase->full)
        return;
    const ts_action_kind receipt = phase->reduces ? TS_ACTION_RECEIVE_COMBINE : TS_ACTION_RECEIVE;
    cut->schedule->step = phase->first_step + step;
    cut->schedule->way = cut->dimension->ways[direction];
    ts_cut_message(cut, sends ? TS_ACTION_SEND : receipt, peer, TS_BUFFER_DATA, chunk,
                   portion_at(walk, direction, hop));
}

/* The cut that is least far through its steps, or -1 when all are done. */
static int furthest_behind(const ring_phase *phases, const int32_t *steps, int count)
{
    int found = -1;
    for (int i = 0; i < count; i++)
        if (steps[i] <= phases[i].walk.reach &&
            (found < 0 || (int64_t)steps[i] * phases[found].walk.reach <
                              (int64_t)steps[found] * phases[i].walk.reach))
            found = i;
    return found;
}

static void run_rings(ts_cut *cuts, int count, bool one_way, bool reduces, int32_t full)
{
    ring_phase phases[TS_MOST_IN_STEP];
    int32_t steps[TS_MOST_IN_STEP] = {0}, end_step = 0;
    for (int i = 0; i < count; i++) {
        phases[i] = (ring_phase){walk_along(cuts[i].dimension, one_way), reduces, full,
                                 cuts->schedule->step};
        end_step = (int32_t)ts_max(end_step, phases[i].first_step + phases[i].walk.reach);
    }
    /* Each direction sends on as soon as it has received, while the others are still adding. */
    for (int i; (i = furthest_behind(phases, steps, count)) >= 0; steps[i]++)
        for (int direction = 0; direction < phases[i].walk.directions; direction++) {
            if (steps[i] > 0)
                ring_message(&cuts[i], &phases[i], direction, steps[i] - 1, false);
            if (steps[i] < phases[i].walk.reach)
                ring_message(&cuts[i], &phases[i], direction, steps[i], true);
        }
    cuts->schedule->step = end_step;
}

void ts_phase_reduce_scatter(ts_cut *cuts, int count, bool one_way)
{
    run_rings(cuts, count, one_way, true, -1);
}

void ts_phase_all_gather(ts_cut *cuts, int count, bool one_way, int32_t full)
{
    run_rings(cuts, count, one_way, false, full);
}

/** One message with each other member of the ring, or with the one at `only`. Sends go farthest
 *  first, which keeps every link busy to the end. A chunk has the coordinate of the peer, or with
 *  `only` that of this member. */
static void with_each_other(ts_cut *cut, ts_action_kind kind, ts_buffer_kind buffer, int32_t only)
{
    const ring_walk walk = walk_along(cut->dimension, false);
    const bool sends = kind == TS_ACTION_SEND;
    for (int32_t distance = walk.reach; distance > 0; distance--)
        for (int direction = 0; direction < TS_DIRECTION_COUNT; direction++) {
            const int32_t ahead = ts_direction_sign(direction) * distance;
            const int32_t peer = coordinate_from(&walk, cut->here, sends ? ahead : -ahead);
            if (peer < 0 || (only >= 0 && peer != only))
                continue;
            cut->schedule->way = cut->dimension->ways[direction];
            ts_cut_message(cut, kind, peer, buffer, only >= 0 ? cut->here : peer,
                           portion_at(&walk, direction, distance));
        }
}

void ts_phase_scatter(ts_cut *cut, int32_t source)
{
    if (cut->here == source)
        with_each_other(cut, TS_ACTION_SEND, TS_BUFFER_DATA, -1);
    else
        with_each_other(cut, TS_ACTION_RECEIVE, TS_BUFFER_DATA, source);
}

void ts_phase_all_to_all(ts_cut *cut, ts_buffer_kind from)
{
    /* A send takes its data at once, so the receives may overwrite it. */
    with_each_other(cut, TS_ACTION_SEND, from, -1);
    if (from != TS_BUFFER_RESULT) {
        const ts_region *own = ts_cut_region(cut, cut->here, TS_WHOLE);
        ts_schedule_local(cut->schedule, TS_ACTION_COPY, from, own, TS_BUFFER_RESULT, own);
    }
    with_each_other(cut, TS_ACTION_RECEIVE, TS_BUFFER_RESULT, -1);
    ts_schedule_next_step(cut->schedule);
}

/* A round's variant is its set of dimensions and these flags. */
enum {
    ONE_WAY = 1 << TS_MAX_DIMENSIONS,
    TO_ALL = 2 << TS_MAX_DIMENSIONS,
};

static void phase_messages(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                           int64_t variant)
{
    const ts_geometry *geometry = exchange->geometry;
    for (int d = 0; d < geometry->rank && member < geometry->size; d++) {
        if (!(variant >> d & 1))
            continue;
        const ts_dimension *dimension = &geometry->dimensions[d];
        const ring_walk walk = walk_along(dimension, variant & ONE_WAY);
        const int32_t here = ts_geometry_coordinate(geometry, d, member);
        const bool to_all = variant & TO_ALL;
        for (int32_t distance = to_all ? walk.reach : 1; distance > 0; distance--)
            for (int direction = 0; direction < walk.directions; direction++) {
                const int32_t peer =
                    coordinate_from(&walk, here, ts_direction_sign(direction) * distance);
                const bool half = to_all && portion_at(&walk, direction, distance) != TS_WHOLE;
                if (peer >= 0)
                    ts_tally_message(tally, member,
                                     member - dimension->offsets[here] + dimension->offsets[peer],
                                     dimension->ways[direction], half ? 0.5 : 1);
            }
    }
}

ts_load ts_measure_ring_step(const ts_pricer *pricer, uint32_t dimensions, bool one_way)
{
    return ts_measure(pricer, (ts_round){.messages = phase_messages,
                                         .variant = dimensions | (one_way ? ONE_WAY : 0),
                                         .fan_out = 2});
}

ts_load ts_measure_all_to_all(const ts_pricer *pricer, uint32_t dimensions)
{
    const ts_geometry *geometry = pricer->exchange->geometry;
    ts_round round = {.messages = phase_messages, .variant = dimensions | TO_ALL};
    for (int d = 0; d < geometry->rank; d++)
        round.fan_out += dimensions >> d & 1 ? geometry->dimensions[d].size : 0;
    return ts_measure(pricer, round);
}
