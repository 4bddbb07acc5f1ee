#include "collective/pairs.h"
#include "base/numbers.h"

static void exchange_pieces(ts_schedule *schedule, ts_collective_kind kind, int32_t window)
{
    const bool gathers = kind != TS_REDUCE_SCATTER && kind != TS_ALL_TO_ALL;
    const ts_buffer_kind into = kind == TS_ALL_TO_ALL ? TS_BUFFER_RESULT : TS_BUFFER_DATA;
    const int32_t own = schedule->member;
    for (int32_t first = 1; first < schedule->size; first += window) {
        const int32_t end = (int32_t)ts_min(first + window, schedule->size);
        for (int32_t distance = first; distance < end; distance++) {
            const int32_t peer = ts_schedule_peer(schedule, distance);
            ts_schedule_piece_message(schedule, TS_ACTION_SEND, peer, TS_BUFFER_DATA,
                                      gathers ? own : peer, 1);
        }
        if (kind == TS_ALL_TO_ALL && first == 1)
            ts_schedule_copy(schedule, ts_schedule_pieces(schedule, TS_BUFFER_DATA, own, 1),
                             ts_schedule_pieces(schedule, TS_BUFFER_RESULT, own, 1));
        for (int32_t distance = first; distance < end; distance++) {
            const int32_t peer = ts_schedule_peer(schedule, -distance);
            if (kind == TS_REDUCE_SCATTER)
                ts_schedule_piece_message(schedule, TS_ACTION_RECEIVE_COMBINE, peer, into, own, 1);
            else
                ts_schedule_piece_message(schedule, TS_ACTION_RECEIVE, peer, into, peer, 1);
        }
        ts_schedule_next_step(schedule);
    }
}

void ts_pairs_build(ts_schedule *schedule, int32_t window)
{
    const ts_collective_kind kind = ts_schedule_kind(schedule);
    if (kind == TS_ALL_REDUCE)
        exchange_pieces(schedule, TS_REDUCE_SCATTER, window);
    exchange_pieces(schedule, kind, window);
}

ts_price ts_pairs_price(const ts_exchange *exchange, int32_t pass_steps, double pass_ps)
{
    const ts_collective_kind kind = exchange->request.kind;
    const int64_t passes = kind == TS_ALL_REDUCE ? 2 : 1;
    const int32_t others = exchange->request.groups->size - 1;
    const double added_bytes = ts_kind_reduces(kind) ? others * ts_piece_bytes(exchange) : 0;
    return (ts_price){.time_ps = (double)passes * pass_ps +
                                 ts_combine_time_ps(exchange->machine, added_bytes),
                      .steps = (int32_t)passes * pass_steps,
                      .messages = passes * others,
                      .received_bytes = ts_ideal_received_bytes(exchange)};
}
