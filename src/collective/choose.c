#include "collective/choose.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include "config/read.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>

/* Of two that are as fast, `auto` takes the earlier. */
static const ts_algorithm *const algorithms[] = {
    &ts_multiport,    &ts_bidirectional_ring, &ts_line,           &ts_ring, &ts_dimension_ring,
    &ts_hierarchical, &ts_halving_doubling,   &ts_swing,          &ts_tree, &ts_bruck,
    &ts_direct,       &ts_pairwise,           &ts_nearest_holder,
};

enum {
    ALGORITHM_COUNT = TS_COUNT_OF(algorithms),
    /* So that it stays quick to emulate, `auto` passes both of these only for a clear gain. */
    AUTO_MEMBER_MESSAGES = 400,
    AUTO_MESSAGES = 1100000,
};

/** Closed forms that differ by less than this share are equal. */
static const double tie = 0.005;
static const double clear_gain = 2;

static int64_t all_messages(const ts_exchange *exchange, ts_price price)
{
    return price.messages * exchange->request.groups->size * exchange->request.groups->count;
}

void ts_exchange_set_price(ts_exchange *exchange, ts_price price)
{
    exchange->cost_ps = ts_min(exchange->machine->slice->sync_latency_ps +
                                   ts_ps_from_seconds(price.time_ps * 1e-12),
                               TS_MAX_PS);
    exchange->steps = price.steps;
    exchange->received_bytes = price.received_bytes;
    exchange->scratch_elements = price.scratch_elements;
    exchange->message_count = all_messages(exchange, price);
}

/** Gives the exchange this algorithm, and says whether it applies. */
static bool adopt(ts_catalog *catalog, ts_exchange *exchange, const ts_algorithm *algorithm)
{
    if (!(algorithm->kinds & TS_KIND(exchange->request.kind)))
        return false;
    exchange->algorithm = algorithm;
    exchange->algorithm_name = algorithm->name;
    exchange->geometry =
        algorithm->geometry ? ts_geometry_of(catalog, exchange->request.groups, algorithm->geometry)
                            : NULL;
    if (algorithm->geometry && !exchange->geometry)
        return false;
    return !algorithm->serves || algorithm->serves(exchange);
}

static ts_price price_with(ts_catalog *catalog, const ts_exchange *exchange, ts_effort effort)
{
    if (exchange->request.groups->size == 1)
        return (ts_price){.time_ps =
                              ts_kind_has_result(exchange->request.kind)
                                  ? ts_copy_time_ps(exchange->machine, ts_buffer_bytes(exchange))
                                  : 0};
    const ts_pricer pricer = {catalog, exchange, effort};
    return exchange->algorithm->price(&pricer);
}

static int64_t count_messages(ts_catalog *catalog, const ts_exchange *exchange)
{
    return all_messages(exchange, price_with(catalog, exchange, TS_EFFORT_NONE));
}

static bool can_serve(ts_catalog *catalog, ts_exchange *exchange, const ts_algorithm *algorithm)
{
    return adopt(catalog, exchange, algorithm) &&
           count_messages(catalog, exchange) <= TS_MAX_EXCHANGE_MESSAGES;
}

static ts_name_list serving_algorithms(ts_arena *arena, ts_catalog *catalog,
                                       const ts_exchange *exchange)
{
    ts_exchange trial = *exchange;
    ts_name_list names = {0};
    for (int i = 0; i < ALGORITHM_COUNT; i++)
        if (can_serve(catalog, &trial, algorithms[i]))
            TS_PUSH(arena, names) = algorithms[i]->name;
    return names;
}

ts_name_list ts_algorithms_for(ts_arena *arena, ts_collective_kind kind)
{
    ts_name_list names = {0};
    for (int i = 0; i < ALGORITHM_COUNT; i++)
        if (algorithms[i]->kinds & TS_KIND(kind))
            TS_PUSH(arena, names) = algorithms[i]->name;
    return names;
}

static bool is_better(ts_price challenger, ts_price best)
{
    if (fabs(challenger.time_ps - best.time_ps) > tie * best.time_ps)
        return challenger.time_ps < best.time_ps;
    return (double)challenger.received_bytes < (1 - tie) * (double)best.received_bytes;
}

static ts_price handicapped(ts_catalog *catalog, const ts_exchange *exchange, ts_effort effort)
{
    const int64_t members =
        (int64_t)exchange->request.groups->size * exchange->request.groups->count;
    ts_price price = price_with(catalog, exchange, effort);
    if (all_messages(exchange, price) > ts_max(AUTO_MESSAGES, AUTO_MEMBER_MESSAGES * members))
        price.time_ps *= clear_gain;
    return price;
}

/** A sample is optimistic, so an algorithm that loses on it need not have all its routes walked. */
static const ts_algorithm *fastest(ts_catalog *catalog, ts_exchange *exchange)
{
    const ts_algorithm *winner = NULL;
    ts_price best = {0};
    for (int i = 0; i < ALGORITHM_COUNT; i++) {
        if (!can_serve(catalog, exchange, algorithms[i]))
            continue;
        if (winner && !is_better(handicapped(catalog, exchange, TS_EFFORT_SAMPLED), best))
            continue;
        const ts_price price = handicapped(catalog, exchange, TS_EFFORT_EXACT);
        if (!winner || is_better(price, best)) {
            winner = algorithms[i];
            best = price;
        }
    }
    return winner;
}

/** `found` is null for `auto`. */
static ts_status read_algorithm(ts_arena *arena, const ts_node *name, const ts_algorithm **found,
                                ts_error *err)
{
    const char *names[ALGORITHM_COUNT + 1] = {"auto"};
    for (int i = 0; i < ALGORITHM_COUNT; i++)
        names[i + 1] = algorithms[i]->name;
    int index = 0;
    TS_TRY(ts_read_choice(arena, name, "algorithm", names, ALGORITHM_COUNT + 1, &index, err));
    *found = index == 0 ? NULL : algorithms[index - 1];
    return TS_OK;
}

static ts_status refuse(ts_catalog *catalog, ts_exchange *exchange, const ts_algorithm *algorithm,
                        ts_where where, ts_error *err)
{
    ts_arena *arena = catalog->arena;
    const char *kind = ts_collective_kind_names[exchange->request.kind];
    const int32_t size = exchange->request.groups->size;
    const ts_name_list others = serving_algorithms(arena, catalog, exchange);
    const char *remedy =
        others.count > 0
            ? ts_format(arena, "use %s", ts_join(arena, others.items, others.count, "or"))
            : "use smaller groups, or go one mesh axis at a time";
    if (!(algorithm->kinds & TS_KIND(exchange->request.kind)))
        return ts_bad_input(err, where, "%s is not an algorithm for %s; %s", algorithm->name, kind,
                            remedy);
    if (!adopt(catalog, exchange, algorithm))
        return ts_bad_input(err, where, "%s cannot serve this %s of %d members, as it needs %s; %s",
                            algorithm->name, kind, size, algorithm->needs, remedy);
    return ts_bad_input(err, where,
                        "%s would send %" PRId64 " messages in this %s of %d members, and the "
                        "limit is %d; %s",
                        algorithm->name, count_messages(catalog, exchange), kind, size,
                        TS_MAX_EXCHANGE_MESSAGES, remedy);
}

/** What `comm_params` names for the kind. It is passed over where it cannot serve, since a job
 *  does not choose the groups of the collectives that are inserted for it. */
static ts_status topology_default(ts_catalog *catalog, ts_exchange *exchange,
                                  const ts_algorithm **algorithm, ts_error *err)
{
    static const char *const keys[TS_COLLECTIVE_KIND_COUNT] = {
        [TS_ALL_GATHER] = "allgather_algorithm", [TS_REDUCE_SCATTER] = "reducescatter_algorithm",
        [TS_ALL_REDUCE] = "allreduce_algorithm", [TS_ALL_TO_ALL] = "alltoall_algorithm",
        [TS_BROADCAST] = "broadcast_algorithm",  [TS_PPERMUTE] = "ppermute_algorithm",
        [TS_BARRIER] = "barrier_algorithm",      [TS_REDISTRIBUTE] = "redistribute_algorithm",
    };
    const ts_node *name =
        ts_node_get(catalog->machine->slice->comm_params, keys[exchange->request.kind]);
    if (ts_node_is_null(name))
        return TS_OK;
    TS_TRY(read_algorithm(catalog->arena, name, algorithm, err));
    if (*algorithm && !((*algorithm)->kinds & TS_KIND(exchange->request.kind)))
        return refuse(catalog, exchange, *algorithm, name->where, err);
    if (*algorithm && !can_serve(catalog, exchange, *algorithm))
        *algorithm = NULL;
    return TS_OK;
}

ts_status ts_choose_algorithm(ts_catalog *catalog, ts_exchange *exchange, ts_where where,
                              ts_error *err)
{
    const ts_request *request = &exchange->request;
    const ts_algorithm *algorithm = NULL;
    const ts_node name = {.kind = TS_NODE_SCALAR, .where = where, .text = request->algorithm};
    TS_TRY(request->algorithm ? read_algorithm(catalog->arena, &name, &algorithm, err)
                              : topology_default(catalog, exchange, &algorithm, err));
    if (!algorithm)
        algorithm =
            request->kind == TS_REDISTRIBUTE ? &ts_nearest_holder : fastest(catalog, exchange);
    assert(algorithm && "bruck, tree or direct is always within the limit");
    if (!can_serve(catalog, exchange, algorithm))
        return refuse(catalog, exchange, algorithm, where, err);
    ts_exchange_set_price(exchange, price_with(catalog, exchange, TS_EFFORT_EXACT));
    return TS_OK;
}
