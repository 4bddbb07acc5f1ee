#include "collective/rotation.h"

void ts_rotate_out(ts_schedule *schedule)
{
    const int32_t before = schedule->member;
    const int32_t after = schedule->size - before;
    ts_schedule_copy(schedule, ts_schedule_pieces(schedule, TS_BUFFER_DATA, before, after),
                     ts_schedule_pieces(schedule, TS_BUFFER_SCRATCH, 0, after));
    ts_schedule_copy(schedule, ts_schedule_pieces(schedule, TS_BUFFER_DATA, 0, before),
                     ts_schedule_pieces(schedule, TS_BUFFER_SCRATCH, after, before));
}

/** The same pieces of RESULT, in reverse order. */
static void copy_reversed(ts_schedule *schedule, int32_t first, int32_t count)
{
    const int64_t piece = ts_schedule_elements(schedule) / schedule->size;
    const ts_region from = ts_region_range(first * piece, count * piece);
    const ts_region into = {(first + count - 1) * piece, 2, {count, piece}, {-piece, 1}};
    ts_schedule_local(schedule, TS_ACTION_COPY, TS_BUFFER_SCRATCH, &from, TS_BUFFER_RESULT, &into);
}

void ts_rotate_in(ts_schedule *schedule)
{
    copy_reversed(schedule, 0, schedule->member + 1);
    copy_reversed(schedule, schedule->member + 1, schedule->size - schedule->member - 1);
}
