/* The closed form of a phased collective: the slowest lane, the busiest dimension, or the adder. */
#include "base/numbers.h"
#include "collective/phased.h"
#include <math.h>

typedef struct phase_bill {
    const ts_pricer *pricer;
    ts_load loads[TS_MAX_DIMENSIONS];
    double link_ps[TS_MAX_DIMENSIONS];  /* For which each dimension's busiest link is held. */
    double lane_ps, latency_ps;         /* Of the lane at hand; the second is part of the first. */
    double phase_ps[TS_MAX_DIMENSIONS]; /* Of the slowest lane in each. */
    double added_bytes, received_bytes;
    int64_t messages;
    int32_t steps; /* Of the lane at hand. */
} phase_bill;

static void charge(phase_bill *bill, int dimension, double steps, double link_bytes)
{
    const ts_load load = bill->loads[dimension];
    bill->lane_ps += ts_rounds_ps(load, steps, link_bytes);
    bill->latency_ps += ts_rounds_ps(load, steps, 0);
    bill->link_ps[dimension] += link_bytes * load.busiest_ps_per_byte;
}

static void charge_ring(phase_bill *bill, int d, double chunk_bytes, bool reduces)
{
    const ts_exchange *exchange = bill->pricer->exchange;
    const ts_dimension *dimension = &exchange->geometry->dimensions[d];
    const bool one_way = exchange->algorithm->one_way;
    const int32_t others = dimension->size - 1;
    const int32_t steps = ts_phase_steps(dimension, one_way);
    const bool both_ways_round = dimension->closed && !one_way;
    const double link_bytes = chunk_bytes * others / (both_ways_round ? 2 : 1);
    charge(bill, d, steps, link_bytes);
    bill->steps += steps;
    bill->messages += both_ways_round ? 2 * steps : steps;
    /* The inner members of a line get a partial sum of their own chunk from each side. */
    const bool two_sided = reduces && !one_way && !dimension->closed && others > 1;
    const double received_bytes = chunk_bytes * (others + (two_sided ? 2 : 0));
    bill->received_bytes += received_bytes;
    if (reduces) {
        const double last_bytes = both_ways_round ? fmin(chunk_bytes, link_bytes) : 0;
        bill->lane_ps += ts_combine_time_ps(exchange->machine, link_bytes + last_bytes);
        bill->added_bytes += received_bytes;
    }
}

static void charge_scatter(phase_bill *bill, int d, double chunk_bytes)
{
    const ts_dimension *dimension = &bill->pricer->exchange->geometry->dimensions[d];
    charge(bill, d, ts_phase_steps(dimension, false),
           chunk_bytes * (dimension->size - 1) / (1 + dimension->closed));
    bill->steps++;
}

static void charge_lane(phase_bill *bill, const ts_lane *lane)
{
    const ts_exchange *exchange = bill->pricer->exchange;
    const ts_geometry *geometry = exchange->geometry;
    const ts_collective_kind kind = exchange->request.kind;
    const double lane_bytes =
        (double)ts_dtype_bytes(exchange->request.dtype, lane->count * geometry->size);
    double chunk_bytes = lane_bytes;
    for (int i = 0; i < geometry->rank; i++) {
        const int d = (uint8_t)lane->order[i];
        const double before_ps = bill->lane_ps;
        const int32_t size = geometry->dimensions[d].size;
        chunk_bytes = (kind == TS_ALL_TO_ALL ? lane_bytes : chunk_bytes) / size;
        if (kind == TS_ALL_TO_ALL) {
            charge(bill, d, 1, chunk_bytes);
            bill->steps++;
            bill->messages += size;
            bill->received_bytes += chunk_bytes * (size - 1);
            continue;
        }
        if (kind == TS_BROADCAST)
            charge_scatter(bill, d, chunk_bytes);
        if (ts_kind_reduces(kind))
            charge_ring(bill, d, chunk_bytes, true);
        if (kind != TS_REDUCE_SCATTER)
            charge_ring(bill, d, chunk_bytes, false);
        bill->phase_ps[i] = fmax(bill->phase_ps[i], bill->lane_ps - before_ps);
    }
}

static ts_load measure(const ts_pricer *pricer, uint32_t dimensions)
{
    const ts_exchange *exchange = pricer->exchange;
    return exchange->request.kind == TS_ALL_TO_ALL
               ? ts_measure_all_to_all(pricer, dimensions)
               : ts_measure_ring_step(pricer, dimensions, exchange->algorithm->one_way);
}

/** Dimensions that do not lie along the slice's axes share links, and so lanes slow each other. */
static double crosstalk(const phase_bill *bill, int lane_count)
{
    const ts_geometry *geometry = bill->pricer->exchange->geometry;
    double apart = 0;
    for (int d = 0; d < geometry->rank; d++)
        apart = fmax(apart, bill->loads[d].busiest_ps_per_byte);
    if (geometry->physical || lane_count == 1 || apart == 0)
        return 1;
    const ts_load together = measure(bill->pricer, (UINT32_C(1) << geometry->rank) - 1);
    return fmax(together.busiest_ps_per_byte / apart, 1);
}

ts_price ts_phased_price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const ts_geometry *geometry = exchange->geometry;
    if (exchange->request.kind == TS_BROADCAST && geometry->rank == 1)
        return ts_pipeline_price(pricer);
    phase_bill bill = {.pricer = pricer};
    for (int d = 0; d < geometry->rank; d++)
        bill.loads[d] = measure(pricer, UINT32_C(1) << d);

    ts_lane lanes[TS_MAX_DIMENSIONS];
    const int lane_count = ts_phased_lanes(exchange, lanes);
    double time_ps = 0;
    for (int lane = 0; lane < lane_count; lane++) {
        bill.lane_ps = bill.latency_ps = bill.steps = 0;
        charge_lane(&bill, &lanes[lane]);
        time_ps = fmax(time_ps, bill.lane_ps);
    }
    if (ts_phased_keeps_step(exchange, lane_count)) {
        time_ps = 0;
        for (int phase = 0; phase < geometry->rank; phase++)
            time_ps += bill.phase_ps[phase];
    }
    /* While one lane waits out its latency, the others keep a busy link full. */
    const double shared = crosstalk(&bill, lane_count);
    for (int d = 0; d < geometry->rank; d++)
        time_ps = fmax(time_ps, bill.link_ps[d] * shared + bill.latency_ps / lane_count);
    /* By the clock, lanes that scatter from one root hold each other up by about so much. */
    if (exchange->request.kind == TS_BROADCAST && lane_count > 1)
        time_ps += 0.45 * (time_ps - bill.latency_ps);
    return (ts_price){
        .time_ps = fmax(time_ps, ts_combine_time_ps(exchange->machine, bill.added_bytes)),
        .steps = bill.steps,
        .messages = bill.messages,
        .received_bytes = exchange->request.kind == TS_BROADCAST ? ts_ideal_received_bytes(exchange)
                                                                 : llround(bill.received_bytes)};
}
