#include "collective/phased.h"
#include "base/numbers.h"
#include <assert.h>

/** The dimensions in order, with those that rotate moved `turn` places; after a whole round
 * of turns, they go the other way. */
static void rotate(const ts_geometry *geometry, const int8_t *rotating, int count, int turn,
                   ts_lane *lane)
{
    for (int d = 0; d < geometry->rank; d++)
        lane->order[d] = (int8_t)d;
    for (int i = 0; i < count; i++)
        lane->order[rotating[i]] = rotating[((turn < count ? i : count - i) + turn) % count];
}

/** A lane's time for each byte that it is given, with the links to itself. */
static double lane_ps_per_byte(const ts_geometry *geometry, const ts_lane *lane)
{
    double total = 0;
    double share = 1;
    for (int i = 0; i < geometry->rank; i++) {
        const ts_dimension *dimension = &geometry->dimensions[lane->order[i]];
        if (!dimension->rotates)
            continue;
        share /= dimension->size;
        total += share * (dimension->size - 1) * dimension->ps_per_byte / (1 + dimension->closed);
    }
    return total;
}

int ts_phased_lanes(const ts_exchange *exchange, ts_lane lanes[TS_MAX_DIMENSIONS])
{
    const ts_geometry *geometry = exchange->geometry;
    int8_t rotating[TS_MAX_DIMENSIONS];
    int count = 0;
    for (int d = 0; d < geometry->rank; d++)
        if (exchange->algorithm->rotated && geometry->dimensions[d].rotates)
            rotating[count++] = (int8_t)d;
    /* More orders keep work queued on the busiest axis of an all-to-all. */
    const bool both_ways = exchange->request.kind == TS_ALL_TO_ALL && count == TS_TORUS_AXES;
    const int turns = count > 1 ? count * (1 + both_ways) : 1;

    /* Shares that let the lanes end together. Those of an all-to-all all do the same work. */
    double speed_up_to[TS_MAX_DIMENSIONS];
    double speed = 0;
    for (int turn = 0; turn < turns; turn++) {
        rotate(geometry, rotating, count, turn, &lanes[turn]);
        const bool equal = turns == 1 || exchange->request.kind == TS_ALL_TO_ALL;
        speed_up_to[turn] = speed += equal ? 1 : 1 / lane_ps_per_byte(geometry, &lanes[turn]);
    }
    const int64_t piece = ts_divide_up(exchange->request.elements, geometry->size);
    int used = 0;
    int64_t start = 0;
    for (int turn = 0; turn < turns; turn++) {
        const int64_t end = (int64_t)((double)piece * (speed_up_to[turn] / speed) + 0.5);
        if (end > start || (piece == 0 && turn == 0)) {
            lanes[used] = lanes[turn];
            lanes[used].start = start;
            lanes[used++].count = end - start;
        }
        start = end;
    }
    return used;
}

static ts_part lane_part(const ts_exchange *exchange, const ts_lane *lane)
{
    const ts_geometry *geometry = exchange->geometry;
    if (ts_kind_has_pieces(exchange->request.kind))
        return (ts_part){lane->start, lane->count, lane->count,
                         (UINT32_C(1) << geometry->rank) - 1};
    const int64_t elements = exchange->request.elements;
    const int64_t start = ts_min(lane->start * geometry->size, elements);
    const int64_t count = ts_min(lane->count * geometry->size, elements - start);
    return (ts_part){start, count, count, 0};
}

/** A broadcast is a scatter, then an all-gather that leaves out those who did the scattering. */
static void build_broadcast(ts_schedule *schedule, const ts_lane *lane, ts_cut *cuts)
{
    const ts_exchange *exchange = schedule->exchange;
    const int rank = exchange->geometry->rank;
    int32_t source[TS_MAX_DIMENSIONS] = {0};
    assert(rank >= 0 && rank <= TS_MAX_DIMENSIONS);
    int first_phase = 0; /* The scatter reaches this member's ring no sooner. */
    for (int i = 0; i < rank; i++) {
        source[i] =
            ts_geometry_coordinate(exchange->geometry, lane->order[i], exchange->request.root);
        if (source[i] != cuts[i].here)
            first_phase = i;
    }
    for (int i = 0; i < rank; i++) {
        if (i >= first_phase)
            ts_phase_scatter(&cuts[i], source[i]);
        ts_schedule_next_step(schedule);
    }
    for (int i = rank - 1; i >= 0; i--)
        ts_phase_all_gather(&cuts[i], 1, exchange->algorithm->one_way,
                            i >= first_phase ? source[i] : -1);
}

static void build_lanes(ts_schedule *schedule, const ts_lane *lanes, int count)
{
    const ts_exchange *exchange = schedule->exchange;
    const ts_collective_kind kind = exchange->request.kind;
    const int rank = exchange->geometry->rank;
    const bool one_way = exchange->algorithm->one_way;
    ts_cut cuts[TS_MAX_DIMENSIONS * TS_MOST_IN_STEP]; /* By phase, then lane. */
    ts_cut *phase = cuts;
    for (int i = 0; i < rank; i++, phase += count) {
        for (int lane = 0; lane < count; lane++) {
            const ts_cut *before = i > 0 && kind != TS_ALL_TO_ALL ? &phase[lane - count] : NULL;
            ts_cut_begin(&phase[lane], schedule,
                         before ? ts_cut_chunk(before, before->here)
                                : lane_part(exchange, &lanes[lane]),
                         lanes[lane].order[i]);
        }
        if (kind == TS_ALL_TO_ALL)
            ts_phase_all_to_all(phase, i == 0 ? TS_BUFFER_DATA : TS_BUFFER_RESULT);
        if (ts_kind_reduces(kind))
            ts_phase_reduce_scatter(phase, count, one_way);
    }
    if (kind == TS_BROADCAST)
        build_broadcast(schedule, lanes, cuts);
    else if (kind != TS_REDUCE_SCATTER && kind != TS_ALL_TO_ALL)
        while (phase > cuts)
            ts_phase_all_gather(phase -= count, count, one_way, -1);
}

bool ts_phased_keeps_step(const ts_exchange *exchange, int lane_count)
{
    const ts_collective_kind kind = exchange->request.kind;
    return lane_count <= TS_MOST_IN_STEP && kind != TS_ALL_TO_ALL && kind != TS_BROADCAST;
}

void ts_phased_build(ts_schedule *schedule)
{
    const ts_exchange *exchange = schedule->exchange;
    if (exchange->request.kind == TS_BROADCAST && exchange->geometry->rank == 1) {
        ts_pipeline_build(schedule);
        return;
    }
    ts_lane lanes[TS_MAX_DIMENSIONS];
    const int count = ts_phased_lanes(exchange, lanes);
    const int together = ts_phased_keeps_step(exchange, count) ? count : 1;
    for (int lane = 0; lane < count; lane += together) {
        if (lane > 0)
            ts_schedule_lane(schedule, lane);
        build_lanes(schedule, &lanes[lane], together);
    }
}

int ts_exchange_ring_count(const ts_exchange *exchange)
{
    const bool on_rings = exchange->algorithm && exchange->algorithm->build == ts_phased_build &&
                          exchange->geometry && exchange->request.kind != TS_BROADCAST &&
                          exchange->geometry->size == exchange->request.groups->size;
    return on_rings ? exchange->geometry->rank : 0;
}

void ts_exchange_ring_order(const ts_exchange *exchange, int ring, int32_t *next_of)
{
    const ts_dimension *along = &exchange->geometry->dimensions[ring];
    const bool one_way = exchange->algorithm->one_way && exchange->request.kind != TS_ALL_TO_ALL;
    for (int32_t member = 0; member < exchange->geometry->size; member++) {
        const int32_t here = ts_geometry_coordinate(exchange->geometry, ring, member);
        const int32_t next = here + 1 < along->size ? here + 1 : 0;
        next_of[member] = next > 0 || along->closed || one_way
                              ? member - along->offsets[here] + along->offsets[next]
                              : -1;
    }
}
