/* Swing (De Sensi, Bonato, Saam and Hoefler 2024): halving and doubling in which a member's
 * partners lie 1, -1, 3, -5, 11... places away, nearer than 1, 2, 4, 8, 16. The rounds take the
 * dimensions in turn. Each dimension begins one lane and its mirror image, so all ports are used.
 */
#include "base/numbers.h"
#include "collective/algorithm.h"
#include "collective/schedule.h"
#include <math.h>

typedef struct swing_round {
    int dimension;
    int level; /* How many rounds have been along this dimension. */
} swing_round;

static bool serves(const ts_exchange *exchange)
{
    const int32_t size = exchange->request.groups->size;
    return (size & (size - 1)) == 0;
}

static int list_rounds(const ts_geometry *geometry, int first, swing_round *rounds)
{
    int count = 0;
    for (int level = 0; 1 << count < geometry->size; level++)
        for (int i = 0; i < geometry->rank; i++) {
            const int dimension = (first + i) % geometry->rank;
            if (1 << level < geometry->dimensions[dimension].size)
                rounds[count++] = (swing_round){dimension, level};
        }
    return count;
}

/** The sum of (-2)^i for i up to `level`. */
static int32_t swing_distance(int level)
{
    return (1 + (level % 2 == 0 ? 2 << level : -(2 << level))) / 3;
}

typedef struct swing_partner {
    int32_t member;
    ts_way way;
    bool keeps_second_half; /* Said of this member, not of the partner. */
} swing_partner;

static swing_partner partner_in(const ts_geometry *geometry, int32_t member, swing_round round,
                                int mirror)
{
    const int32_t size = geometry->dimensions[round.dimension].size;
    const int32_t here =
        ts_wrap((int64_t)mirror * ts_geometry_coordinate(geometry, round.dimension, member), size);
    const bool odd = here % 2;
    const int32_t distance = mirror * (odd ? -1 : 1) * swing_distance(round.level);
    /* Those who will meet in later rounds have equal labels, up to the bit that decides this one.
     */
    const int32_t label = ts_wrap(here - (odd ? swing_distance(round.level + 1) : 0), size);
    const int32_t there = ts_wrap(mirror * here + distance, size);
    return (swing_partner){.member = ts_geometry_move(geometry, round.dimension, member, there),
                           .way = mirror > 0 ? TS_WAY_PLUS : TS_WAY_MINUS,
                           .keeps_second_half =
                               2 << round.level == size ? odd : label >> (round.level + 1) & 1};
}

static void trade(ts_schedule *schedule, swing_partner partner, ts_range out, ts_range in,
                  ts_action_kind receipt, int64_t timed_elements)
{
    const int64_t bytes = ts_schedule_bytes(schedule, timed_elements);
    const ts_region sent = ts_region_range(out.offset, out.count);
    const ts_region received = ts_region_range(in.offset, in.count);
    schedule->way = partner.way;
    ts_schedule_message(schedule, TS_ACTION_SEND, partner.member, TS_BUFFER_DATA, &sent, bytes);
    ts_schedule_message(schedule, receipt, partner.member, TS_BUFFER_DATA, &received, bytes);
    ts_schedule_next_step(schedule);
}

/** Halves the range in the first round, recurses on the half that stays, and gathers it back. */
static void swing(ts_schedule *schedule, const swing_round *rounds, int count, int mirror,
                  ts_range range, int64_t timed_elements)
{
    if (count == 0)
        return;
    const swing_partner partner =
        partner_in(schedule->exchange->geometry, schedule->member, rounds[0], mirror);
    const int64_t half = range.count / 2;
    const ts_range halves[] = {{TS_BUFFER_DATA, range.offset, half},
                               {TS_BUFFER_DATA, range.offset + half, range.count - half}};
    const ts_range kept = halves[partner.keeps_second_half];
    const ts_range given = halves[!partner.keeps_second_half];
    const int64_t timed_half = ts_divide_up(timed_elements, 2);
    trade(schedule, partner, given, kept, TS_ACTION_RECEIVE_COMBINE, timed_half);
    swing(schedule, rounds + 1, count - 1, mirror, kept, timed_half);
    trade(schedule, partner, kept, given, TS_ACTION_RECEIVE, timed_half);
}

static int lane_count(const ts_exchange *exchange)
{
    const int64_t piece = ts_divide_up(exchange->request.elements, exchange->geometry->size);
    return (int)ts_max(ts_min(2 * (int64_t)exchange->geometry->rank, piece), 1);
}

/** In whole pieces, so that the halves are equal wherever they can be. */
static int64_t lane_start(const ts_exchange *exchange, int lane)
{
    const int32_t size = exchange->geometry->size;
    const int64_t elements = exchange->request.elements;
    return ts_min(ts_divide_up(elements, size) * lane / lane_count(exchange) * size, elements);
}

static void build(ts_schedule *schedule)
{
    const ts_exchange *exchange = schedule->exchange;
    for (int lane = 0; lane < lane_count(exchange); lane++) {
        swing_round rounds[TS_MAX_DIMENSIONS + 1];
        const int count = list_rounds(exchange->geometry, lane / 2, rounds);
        const int64_t start = lane_start(exchange, lane);
        const ts_range range = {TS_BUFFER_DATA, start, lane_start(exchange, lane + 1) - start};
        ts_schedule_lane(schedule, lane);
        swing(schedule, rounds, count, ts_direction_sign(lane % 2), range, range.count);
    }
}

/** One round of every lane. The variant is the round, and above its 5 bits the number of lanes. */
static void round_messages(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                           int64_t variant)
{
    for (int lane = 0; lane < variant / 32; lane++) {
        swing_round rounds[TS_MAX_DIMENSIONS + 1] = {0};
        list_rounds(exchange->geometry, lane / 2, rounds);
        const swing_partner partner = partner_in(exchange->geometry, member, rounds[variant % 32],
                                                 ts_direction_sign(lane % 2));
        ts_tally_message(tally, member, partner.member, partner.way, 1);
    }
}

/** With no wraparound, messages between a line's ends queue again and again on their way. The
 *  factor follows the clock's times on square meshes. */
static double queueing_factor(const ts_geometry *geometry)
{
    int32_t longest_line = 4;
    for (int d = 0; d < geometry->rank; d++)
        if (!geometry->dimensions[d].closed)
            longest_line = (int32_t)ts_max(longest_line, geometry->dimensions[d].size);
    return 1 + 0.4 * (log2(longest_line) - 2);
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const int lanes = lane_count(exchange);
    ts_price price = {.received_bytes = ts_ideal_received_bytes(exchange)};
    double bytes = ts_piece_bytes(exchange) * exchange->geometry->size / lanes;
    for (int round = 0; 1 << round < exchange->geometry->size; round++) {
        const ts_load load = ts_measure(pricer, (ts_round){.messages = round_messages,
                                                           .variant = lanes * 32 + round,
                                                           .fan_out = lanes});
        bytes /= 2;
        price.time_ps += 2 * ts_rounds_ps(load, 1, bytes * queueing_factor(exchange->geometry)) +
                         ts_combine_time_ps(exchange->machine, round == 0 ? bytes * lanes : bytes);
        price.steps += 2;
        price.messages += 2 * (int64_t)lanes;
    }
    return price;
}

const ts_algorithm ts_swing = {
    .name = "swing",
    .kinds = TS_KIND(TS_ALL_REDUCE),
    .geometry = ts_geometry_axes,
    .needs = "a power of two members",
    .serves = serves,
    .build = build,
    .price = price,
};
