/* Recursive halving and doubling (Rabenseifner 2004): the members pair off across each bit of their
 * numbers in turn. Where the group is no power of two, each member past the largest one hands its
 * data to a partner first, and gets the answer back at the end. */
#include "collective/phased.h"

static ts_geometry *hypercube(ts_catalog *catalog, const ts_groups *groups)
{
    ts_dimension bits[TS_MAX_DIMENSIONS];
    int rank = 0;
    for (; rank < TS_MAX_DIMENSIONS && 2 << rank <= groups->size; rank++)
        bits[rank] = ts_dimension_strided(catalog->arena, 2, 1 << rank);
    ts_geometry *geometry = ts_geometry_create(catalog, groups, bits, rank);
    for (int d = 0; d < rank; d++)
        geometry->dimensions[d].ways[TS_FORWARD] = TS_WAY_BALANCED;
    return geometry;
}

static bool has_extras(const ts_exchange *exchange)
{
    return exchange->geometry->size < exchange->request.groups->size;
}

static bool serves(const ts_exchange *exchange)
{
    return !has_extras(exchange) || !ts_kind_has_pieces(exchange->request.kind);
}

static void build(ts_schedule *schedule)
{
    const ts_geometry *cube = schedule->exchange->geometry;
    const ts_range all = {TS_BUFFER_DATA, 0, ts_schedule_elements(schedule)};
    const int32_t partner = schedule->member ^ cube->size;
    const bool is_extra = schedule->member >= cube->size;
    const bool has_extra = !is_extra && partner < schedule->size;
    if (is_extra)
        ts_schedule_send(schedule, partner, all);
    if (has_extra)
        ts_schedule_receive_combine(schedule, partner, all);
    schedule->step = has_extras(schedule->exchange);
    if (!is_extra)
        ts_phased_build(schedule);
    schedule->step = 1 + cube->rank * (ts_schedule_kind(schedule) == TS_ALL_REDUCE ? 2 : 1);
    schedule->way = TS_WAY_BALANCED;
    if (has_extra)
        ts_schedule_send(schedule, partner, all);
    if (is_extra)
        ts_schedule_receive(schedule, partner, all);
}

static void from_extras(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                        int64_t variant)
{
    (void)variant;
    if (member >= exchange->geometry->size)
        ts_tally_message(tally, member, member - exchange->geometry->size, TS_WAY_BALANCED, 1);
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    ts_price price = ts_phased_price(pricer);
    if (has_extras(exchange)) {
        const double bytes = ts_buffer_bytes(exchange);
        const ts_load load = ts_measure(pricer, (ts_round){.messages = from_extras});
        price.time_ps +=
            2 * ts_rounds_ps(load, 1, bytes) + ts_combine_time_ps(exchange->machine, bytes);
        price.steps += 2;
        price.received_bytes += (int64_t)bytes;
    }
    return price;
}

const ts_algorithm ts_halving_doubling = {
    .name = "halving_doubling",
    .kinds = TS_GATHERING_KINDS,
    .geometry = hypercube,
    .needs = "a power of two members, except in an all-reduce",
    .serves = serves,
    .build = build,
    .price = price,
    .one_way = true,
};
