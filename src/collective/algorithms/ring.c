/* One way round the members in their logical order, wherever they lie. */
#include "collective/phased.h"
#include "collective/rotation.h"

static void build(ts_schedule *schedule)
{
    if (ts_schedule_kind(schedule) != TS_ALL_TO_ALL) {
        ts_phased_build(schedule);
        return;
    }
    ts_rotate_out(schedule);
    schedule->way = TS_WAY_PLUS;
    for (int32_t hop = 1; hop < schedule->size; hop++) {
        const ts_range travelling =
            ts_schedule_pieces(schedule, TS_BUFFER_SCRATCH, hop, schedule->size - hop);
        schedule->step = hop - 1;
        ts_schedule_send(schedule, ts_schedule_peer(schedule, 1), travelling);
        ts_schedule_receive(schedule, ts_schedule_peer(schedule, -1), travelling);
    }
    ts_rotate_in(schedule);
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    if (exchange->request.kind != TS_ALL_TO_ALL)
        return ts_phased_price(pricer);
    const int32_t steps = exchange->request.groups->size - 1;
    const double bytes = ts_buffer_bytes(exchange) * steps / 2;
    return (ts_price){.time_ps = ts_rounds_ps(ts_measure_ring_step(pricer, 1, true), steps, bytes) +
                                 2 * ts_copy_time_ps(exchange->machine, ts_buffer_bytes(exchange)),
                      .steps = steps,
                      .messages = steps,
                      .received_bytes = bytes < 0x1p62 ? (int64_t)bytes : INT64_MAX,
                      .scratch_elements = exchange->request.elements};
}

const ts_algorithm ts_ring = {
    .name = "ring",
    .kinds = TS_PHASED_KINDS | TS_KIND(TS_ALL_TO_ALL),
    .geometry = ts_geometry_flat,
    .build = build,
    .price = price,
    .one_way = true,
};
