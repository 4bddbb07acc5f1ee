/* Every message is sent at once, straight to the member that needs it; the routers do the rest. */
#include "collective/pairs.h"

static void build_broadcast(ts_schedule *schedule, ts_range all)
{
    const int32_t root = schedule->exchange->request.root;
    if (schedule->member != root)
        ts_schedule_receive(schedule, root, all);
    for (int32_t distance = 1; schedule->member == root && distance < schedule->size; distance++)
        ts_schedule_send(schedule, ts_schedule_peer(schedule, distance), all);
}

static void build_ppermute(ts_schedule *schedule, ts_range all)
{
    const int32_t target = schedule->exchange->request.target_of[schedule->member];
    const int32_t source = schedule->exchange->source_of[schedule->member];
    const ts_range result = {TS_BUFFER_RESULT, 0, all.count};
    if (target == schedule->member) {
        ts_schedule_copy(schedule, all, result);
        return;
    }
    if (target >= 0)
        ts_schedule_send(schedule, target, all);
    if (source >= 0)
        ts_schedule_receive(schedule, source, result);
}

static void build(ts_schedule *schedule)
{
    const ts_range all = {TS_BUFFER_DATA, 0, ts_schedule_elements(schedule)};
    if (ts_schedule_kind(schedule) == TS_BROADCAST)
        build_broadcast(schedule, all);
    else if (ts_schedule_kind(schedule) == TS_PPERMUTE)
        build_ppermute(schedule, all);
    else
        ts_pairs_build(schedule, schedule->size);
}

static void to_every_other(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                           int64_t variant)
{
    (void)variant;
    for (int32_t peer = 0; peer < exchange->request.groups->size; peer++)
        if (peer != member)
            ts_tally_message(tally, member, peer, TS_WAY_BALANCED, 1);
}

static void from_root(ts_tally *tally, const ts_exchange *exchange, int32_t member, int64_t root)
{
    (void)exchange;
    if (member != root)
        ts_tally_message(tally, (int32_t)root, member, TS_WAY_BALANCED, 1);
}

static void to_target(ts_tally *tally, const ts_exchange *exchange, int32_t member, int64_t variant)
{
    (void)variant;
    const int32_t target = exchange->request.target_of[member];
    if (target >= 0 && target != member)
        ts_tally_message(tally, member, target, TS_WAY_BALANCED, 1);
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const ts_request *request = &exchange->request;
    if (request->kind != TS_BROADCAST && request->kind != TS_PPERMUTE) {
        const ts_load load = ts_measure(
            pricer, (ts_round){.messages = to_every_other, .fan_out = request->groups->size - 1});
        /* Routes take one axis after another, so in a box the later axes start late. */
        const ts_geometry *box =
            ts_geometry_of(pricer->catalog, request->groups, ts_multiport.geometry);
        const double stretch = box && box->rank > 1 && request->groups->size > 8 ? 1.25 : 1;
        return ts_pairs_price(exchange, 1,
                              ts_rounds_ps(load, 1, stretch * ts_piece_bytes(exchange)));
    }
    const ts_load load = ts_measure(
        pricer, request->kind == TS_BROADCAST
                    ? (ts_round){.messages = from_root, .variant = request->root}
                    : (ts_round){.messages = to_target, .variant = (intptr_t)request->target_of});
    return (ts_price){.time_ps = ts_rounds_ps(load, 1, ts_buffer_bytes(exchange)),
                      .steps = 1,
                      .messages = 1,
                      .received_bytes =
                          load.longest_ps > 0 ? ts_ideal_received_bytes(exchange) : 0};
}

const ts_algorithm ts_direct = {
    .name = "direct",
    .kinds =
        TS_GATHERING_KINDS | TS_KIND(TS_ALL_TO_ALL) | TS_KIND(TS_BROADCAST) | TS_KIND(TS_PPERMUTE),
    .build = build,
    .price = price,
};
