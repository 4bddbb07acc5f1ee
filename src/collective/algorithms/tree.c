/* A binomial tree of whole buffers. An all-reduce adds up towards the root, then broadcasts. */
#include "base/numbers.h"
#include "collective/algorithm.h"
#include "collective/schedule.h"
#include <assert.h>

static int level_count(int32_t size)
{
    int levels = 0;
    while (1 << levels < size)
        levels++;
    return levels;
}

/** At `level`, members that are an odd multiple of its span from the root meet their parents. */
static void meet(ts_schedule *schedule, int level, bool upwards)
{
    const ts_range all = {TS_BUFFER_DATA, 0, ts_schedule_elements(schedule)};
    const int32_t place =
        ts_wrap(schedule->member - schedule->exchange->request.root, schedule->size);
    assert(level >= 0 && level < 30);
    const int32_t span = 1 << level;
    const bool is_child = place % (2 * span) == span;
    const bool is_parent = place % (2 * span) == 0 && place + span < schedule->size;
    const int32_t peer = ts_schedule_peer(schedule, is_child ? -span : span);
    if (upwards ? is_child : is_parent)
        ts_schedule_send(schedule, peer, all);
    else if (is_parent)
        ts_schedule_receive_combine(schedule, peer, all);
    else if (is_child)
        ts_schedule_receive(schedule, peer, all);
    ts_schedule_next_step(schedule);
}

static void build(ts_schedule *schedule)
{
    const int levels = level_count(schedule->size);
    for (int level = 0; level < levels && ts_schedule_kind(schedule) != TS_BROADCAST; level++)
        meet(schedule, level, true);
    for (int level = levels - 1; level >= 0; level--)
        meet(schedule, level, false);
}

/** Every member of the parent's subtree stands in for it, so that a sample finds each level. */
static void level_messages(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                           int64_t root_and_level)
{
    const int32_t size = exchange->request.groups->size;
    const int32_t root = exchange->request.root;
    const int32_t span = 1 << (root_and_level % 32);
    const int32_t parent = ts_wrap(member - root, size) / (2 * span) * (2 * span);
    if (parent + span < size)
        ts_tally_message(tally, (root + parent) % size, (root + parent + span) % size,
                         TS_WAY_BALANCED, 1.0 / (double)ts_min(2 * (int64_t)span, size - parent));
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const int levels = level_count(exchange->request.groups->size);
    const double bytes = ts_buffer_bytes(exchange);
    double down_ps = 0;
    for (int level = 0; level < levels; level++) {
        const ts_round round = {.messages = level_messages,
                                .variant = exchange->request.root * 32 + level};
        down_ps += ts_rounds_ps(ts_measure(pricer, round), 1, bytes);
    }
    if (exchange->request.kind == TS_BROADCAST)
        return (ts_price){
            .time_ps = down_ps, .steps = levels, .messages = 1, .received_bytes = (int64_t)bytes};
    return (ts_price){.time_ps =
                          2 * down_ps + levels * ts_combine_time_ps(exchange->machine, bytes),
                      .steps = 2 * levels,
                      .messages = 2,
                      .received_bytes = levels * (int64_t)bytes};
}

const ts_algorithm ts_tree = {
    .name = "tree",
    .kinds = TS_KIND(TS_ALL_REDUCE) | TS_KIND(TS_BROADCAST) | TS_KIND(TS_BARRIER),
    .build = build,
    .price = price,
};
