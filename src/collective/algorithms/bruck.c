/* Log P rounds for any P (Bruck, Ho, Kipnis, Upfal and Weathersby 1997). In a gather, what a member
 * holds doubles in each round. In an all-to-all, a piece travels by the bits of its distance. */
#include "base/numbers.h"
#include "collective/algorithm.h"
#include "collective/rotation.h"

/** Pieces of DATA counted round the buffer: two messages if they pass its end. */
static void cyclic_message(ts_schedule *schedule, ts_action_kind kind, int32_t peer, int32_t first,
                           int32_t count)
{
    const int32_t before_end = (int32_t)ts_min(count, schedule->size - first);
    ts_schedule_piece_message(schedule, kind, peer, TS_BUFFER_DATA, first, before_end);
    if (count > before_end)
        ts_schedule_piece_message(schedule, kind, peer, TS_BUFFER_DATA, 0, count - before_end);
}

static void gather_round(ts_schedule *schedule, int32_t span, bool reversed)
{
    const int32_t count = (int32_t)ts_min(span, schedule->size - span);
    const int32_t ahead = ts_schedule_peer(schedule, span);
    const int32_t behind = ts_schedule_peer(schedule, -span);
    if (reversed) {
        cyclic_message(schedule, TS_ACTION_SEND, ahead, ahead, count);
        cyclic_message(schedule, TS_ACTION_RECEIVE_COMBINE, behind, schedule->member, count);
    } else {
        cyclic_message(schedule, TS_ACTION_SEND, behind, schedule->member, count);
        cyclic_message(schedule, TS_ACTION_RECEIVE, ahead, ahead, count);
    }
    ts_schedule_next_step(schedule);
}

/** The pieces of SCRATCH whose numbers have the bit `span`: whole blocks, and a part of one. */
static void bit_message(ts_schedule *schedule, ts_action_kind kind, int32_t peer, int32_t span)
{
    const int64_t block = span * (ts_schedule_elements(schedule) / schedule->size);
    const int32_t blocks = schedule->size / (2 * span);
    const int32_t rest = schedule->size % (2 * span) - span;
    const ts_region region = {block, 2, {blocks, block}, {2 * block, 1}};
    if (blocks > 0)
        ts_schedule_message(schedule, kind, peer, TS_BUFFER_SCRATCH, &region,
                            ts_schedule_bytes(schedule, blocks * block));
    if (rest > 0)
        ts_schedule_piece_message(schedule, kind, peer, TS_BUFFER_SCRATCH, schedule->size - rest,
                                  rest);
}

static void build_all_to_all(ts_schedule *schedule)
{
    ts_rotate_out(schedule);
    for (int32_t span = 1; span < schedule->size; span *= 2) {
        schedule->step += span > 1;
        bit_message(schedule, TS_ACTION_SEND, ts_schedule_peer(schedule, span), span);
        bit_message(schedule, TS_ACTION_RECEIVE, ts_schedule_peer(schedule, -span), span);
    }
    ts_rotate_in(schedule);
}

static void build(ts_schedule *schedule)
{
    const ts_collective_kind kind = ts_schedule_kind(schedule);
    if (kind == TS_ALL_TO_ALL) {
        build_all_to_all(schedule);
        return;
    }
    int32_t widest = 1;
    while (2 * widest < schedule->size)
        widest *= 2;
    for (int32_t span = widest; span >= 1 && ts_kind_reduces(kind); span /= 2)
        gather_round(schedule, span, true);
    for (int32_t span = 1; span <= widest && kind != TS_REDUCE_SCATTER; span *= 2)
        gather_round(schedule, span, false);
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const ts_collective_kind kind = exchange->request.kind;
    const int32_t size = exchange->request.groups->size;
    const int passes = kind == TS_ALL_REDUCE ? 2 : 1;
    ts_price price = {0};
    for (int32_t span = 1; span < size; span *= 2) {
        const int64_t pieces = kind == TS_ALL_TO_ALL ? (int64_t)(size / (2 * span)) * span +
                                                           ts_max(size % (2 * span) - span, 0)
                                                     : ts_min(span, size - span);
        const double bytes = (double)pieces * ts_piece_bytes(exchange);
        price.time_ps += passes * ts_rounds_ps(ts_measure_shift(pricer, span), 1, bytes);
        if (ts_kind_reduces(kind))
            price.time_ps += ts_combine_time_ps(exchange->machine, bytes);
        price.steps += passes;
        price.messages += passes;
        price.received_bytes += passes * (int64_t)bytes;
    }
    if (kind == TS_ALL_TO_ALL) {
        price.time_ps += 2 * ts_copy_time_ps(exchange->machine, ts_buffer_bytes(exchange));
        price.scratch_elements = exchange->request.elements;
    }
    return price;
}

const ts_algorithm ts_bruck = {
    .name = "bruck",
    .kinds = TS_GATHERING_KINDS | TS_KIND(TS_ALL_TO_ALL),
    .build = build,
    .price = price,
};
