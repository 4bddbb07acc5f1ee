/* A broadcast that is handed from neighbour to neighbour in segments. Both ways round a ring, each
 * way carries half. */
#include "base/numbers.h"
#include "collective/phased.h"
#include <math.h>

enum {
    MOST_SEGMENTS = 64,
};

typedef struct pipeline {
    const ts_dimension *dimension;
    int32_t root; /* Its coordinate. */
    bool cyclic;
    int lanes;
    int32_t hops; /* To the farthest member. */
    int32_t segments;
} pipeline;

static pipeline plan_pipeline(const ts_exchange *exchange)
{
    const ts_request *request = &exchange->request;
    const ts_dimension *dimension = &exchange->geometry->dimensions[0];
    const bool one_way = exchange->algorithm->one_way;
    pipeline line = {.dimension = dimension,
                     .root = ts_geometry_coordinate(exchange->geometry, 0, request->root),
                     .cyclic = one_way || dimension->closed,
                     .lanes = dimension->closed && !one_way && request->elements > 1 ? 2 : 1};
    const int32_t last = dimension->size - 1;
    line.hops = line.cyclic ? last : (int32_t)ts_max(line.root, last - line.root);
    /* Segments follow each other with no gap, so more is better until one is as quick as a hop. */
    const double segments =
        4 * ts_buffer_bytes(exchange) / line.lanes * dimension->ps_per_byte / dimension->hop_ps;
    const double most = fmin(MOST_SEGMENTS, (double)request->elements / line.lanes);
    line.segments = line.hops == 1 ? 1 : (int32_t)fmax(fmin(segments, most), 1);
    return line;
}

static void pass_on(ts_schedule *schedule, const pipeline *line, int direction, ts_range segment,
                    int32_t number)
{
    const ts_geometry *geometry = schedule->exchange->geometry;
    const int32_t size = line->dimension->size;
    const int32_t here = ts_geometry_coordinate(geometry, 0, schedule->member);
    const int sign = ts_direction_sign(direction);
    const int32_t ahead = sign * (here - line->root);
    const int32_t depth = line->cyclic ? ts_wrap(ahead, size) : ahead;
    const bool is_last = line->cyclic ? depth == size - 1 : here + sign < 0 || here + sign == size;
    schedule->way = line->dimension->ways[direction];
    schedule->step = number + depth - 1;
    if (depth > 0)
        ts_schedule_receive(schedule, line->dimension->offsets[ts_wrap(here - sign, size)],
                            segment);
    ts_schedule_next_step(schedule);
    if (depth >= 0 && !is_last)
        ts_schedule_send(schedule, line->dimension->offsets[ts_wrap(here + sign, size)], segment);
}

void ts_pipeline_build(ts_schedule *schedule)
{
    const pipeline line = plan_pipeline(schedule->exchange);
    const int64_t elements = ts_schedule_elements(schedule);
    const int64_t parts = (int64_t)line.lanes * line.segments;
    for (int32_t part = 0; part < parts; part++) {
        const int64_t start = elements * part / parts;
        const ts_range segment = {TS_BUFFER_DATA, start, elements * (part + 1) / parts - start};
        const int lane = part / line.segments;
        ts_schedule_lane(schedule, lane);
        pass_on(schedule, &line, lane, segment, part % line.segments);
        if (!line.cyclic)
            pass_on(schedule, &line, TS_BACKWARD, segment, part);
    }
}

ts_price ts_pipeline_price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const pipeline line = plan_pipeline(exchange);
    const ts_load load = ts_measure_ring_step(pricer, 1, exchange->algorithm->one_way);
    const double segment_bytes = ts_buffer_bytes(exchange) / line.lanes / line.segments;
    return (ts_price){.time_ps =
                          line.hops * (load.mean_ps + segment_bytes * load.alone_ps_per_byte) +
                          (line.segments - 1) * segment_bytes * load.busiest_ps_per_byte,
                      .steps = line.hops + line.segments - 1,
                      .messages = (int64_t)line.lanes * line.segments,
                      .received_bytes = ts_ideal_received_bytes(exchange)};
}
