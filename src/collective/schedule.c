#include "collective/schedule.h"
#include "base/numbers.h"
#include "collective/algorithm.h"

ts_collective_kind ts_schedule_kind(const ts_schedule *schedule)
{
    return schedule->exchange->request.kind;
}

int32_t ts_schedule_member(const ts_schedule *schedule)
{
    return schedule->member;
}

int32_t ts_schedule_size(const ts_schedule *schedule)
{
    return schedule->size;
}

int64_t ts_schedule_elements(const ts_schedule *schedule)
{
    return schedule->exchange->request.elements;
}

int64_t ts_schedule_bytes(const ts_schedule *schedule, int64_t elements)
{
    return ts_dtype_bytes(schedule->exchange->request.dtype, ts_max(elements, 0));
}

int32_t ts_schedule_peer(const ts_schedule *schedule, int32_t distance)
{
    return ts_wrap((int64_t)schedule->member + distance, schedule->size);
}

/** Past either end of the buffer, pieces have one element, so that a wrong one is noticed. */
static int64_t piece_start(const ts_schedule *schedule, int64_t piece)
{
    const int64_t elements = ts_schedule_elements(schedule);
    if (piece < 0 || piece > schedule->size)
        return piece < 0 ? piece : elements + piece - schedule->size;
    return piece * (elements / schedule->size) + ts_min(piece, elements % schedule->size);
}

ts_range ts_schedule_pieces(const ts_schedule *schedule, ts_buffer_kind buffer, int32_t first,
                            int32_t count)
{
    const int64_t start = piece_start(schedule, first);
    return (ts_range){buffer, start, piece_start(schedule, (int64_t)first + count) - start};
}

void ts_schedule_lane(ts_schedule *schedule, int32_t lane)
{
    schedule->lane = lane;
    schedule->step = 0;
}

void ts_schedule_next_step(ts_schedule *schedule)
{
    schedule->step++;
}

static void range_message(const ts_schedule *schedule, ts_action_kind kind, int32_t peer,
                          ts_range range, int64_t timed_elements)
{
    const ts_region region = ts_region_range(range.offset, range.count);
    ts_schedule_message(schedule, kind, peer, range.buffer, &region,
                        ts_schedule_bytes(schedule, timed_elements));
}

void ts_schedule_piece_message(const ts_schedule *schedule, ts_action_kind kind, int32_t peer,
                               ts_buffer_kind buffer, int32_t first, int32_t count)
{
    range_message(schedule, kind, peer, ts_schedule_pieces(schedule, buffer, first, count),
                  count * ts_divide_up(ts_schedule_elements(schedule), schedule->size));
}

void ts_schedule_send(ts_schedule *schedule, int32_t peer, ts_range from)
{
    range_message(schedule, TS_ACTION_SEND, peer, from, from.count);
}

void ts_schedule_receive(ts_schedule *schedule, int32_t peer, ts_range into)
{
    range_message(schedule, TS_ACTION_RECEIVE, peer, into, into.count);
}

void ts_schedule_receive_combine(ts_schedule *schedule, int32_t peer, ts_range into)
{
    range_message(schedule, TS_ACTION_RECEIVE_COMBINE, peer, into, into.count);
}

void ts_schedule_local(const ts_schedule *schedule, ts_action_kind kind,
                       ts_buffer_kind source_buffer, const ts_region *source, ts_buffer_kind buffer,
                       const ts_region *region)
{
    const ts_action action = {
        .kind = kind,
        .lane = schedule->lane,
        .step = schedule->step,
        .peer = -1,
        .buffer = buffer,
        .region = region,
        .source_buffer = source_buffer,
        .source = source,
        .timed_bytes = ts_schedule_bytes(schedule, ts_region_elements(region)),
    };
    schedule->visitor(schedule->context, &action);
}

static void range_local(const ts_schedule *schedule, ts_action_kind kind, ts_range from,
                        ts_range into)
{
    const ts_region source = ts_region_range(from.offset, from.count);
    const ts_region region = ts_region_range(into.offset, into.count);
    ts_schedule_local(schedule, kind, from.buffer, &source, into.buffer, &region);
}

void ts_schedule_copy(ts_schedule *schedule, ts_range from, ts_range into)
{
    range_local(schedule, TS_ACTION_COPY, from, into);
}

void ts_schedule_combine(ts_schedule *schedule, ts_range from, ts_range into)
{
    range_local(schedule, TS_ACTION_COMBINE, from, into);
}

/** A member that is alone has at most a copy to make. */
static void build_alone(ts_schedule *schedule)
{
    const ts_exchange *exchange = schedule->exchange;
    if (exchange->result_elements > 0 && (!exchange->source_of || exchange->source_of[0] == 0))
        ts_schedule_copy(schedule, (ts_range){TS_BUFFER_DATA, 0, exchange->result_elements},
                         (ts_range){TS_BUFFER_RESULT, 0, exchange->result_elements});
}

void ts_exchange_visit(const ts_exchange *exchange, int32_t member, ts_action_visitor *visitor,
                       void *context)
{
    ts_schedule schedule = {.exchange = exchange,
                            .member = member,
                            .size = exchange->request.groups->size,
                            .visitor = visitor,
                            .context = context};
    if (schedule.size == 1)
        build_alone(&schedule);
    else
        exchange->algorithm->build(&schedule);
}
