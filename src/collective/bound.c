/* The time that no algorithm can beat: what must cross a cut, and how far something must go. */
#include "base/numbers.h"
#include "base/units.h"
#include "collective/exchange.h"
#include <math.h>

/** The chips divided into parts. A switch belongs to none. */
typedef struct partition {
    const ts_exchange *exchange;
    int32_t *part_of;    /* For each chip; below the number of chips. */
    double *rate_in;     /* For each part, over the links that enter it. */
    double *needed;      /* For each part, the bytes that must enter. */
    int32_t *members_in; /* For each part, of the group at hand; zero between groups. */
} partition;

static double buffer_bytes(const ts_request *request)
{
    return (double)request->elements * ts_dtype_bits(request->dtype) / 8;
}

/** The bytes that must enter a part that holds some, but not all, of a group. */
static double must_enter(const ts_request *request, int32_t inside, bool holds_root)
{
    const double piece = buffer_bytes(request) / request->groups->size;
    const int32_t outside = request->groups->size - inside;
    switch (request->kind) {
    case TS_ALL_GATHER:
        return outside * piece;
    case TS_REDUCE_SCATTER:
        return inside * piece;
    case TS_ALL_TO_ALL:
        return (double)inside * outside * piece;
    case TS_ALL_REDUCE:
        return buffer_bytes(request);
    case TS_BROADCAST:
        return holds_root ? 0 : buffer_bytes(request);
    default:
        return 0;
    }
}

static int32_t part_at(const partition *cut, int32_t position)
{
    return cut->part_of[ts_machine_chip(cut->exchange->machine, position)];
}

/** Adds one group's needs, and gives the number of parts that it lies in. */
static int32_t add_group(const partition *cut, const int32_t *positions)
{
    const ts_request *request = &cut->exchange->request;
    const int32_t size = request->groups->size;
    for (int32_t member = 0; member < size; member++) {
        const int32_t part = part_at(cut, positions[member]);
        const int32_t source = cut->exchange->source_of ? cut->exchange->source_of[member] : -1;
        cut->members_in[part]++;
        if (source >= 0 && part_at(cut, positions[source]) != part)
            cut->needed[part] += buffer_bytes(request);
    }
    const int32_t root_part = part_at(cut, positions[request->root]);
    int32_t parts = 0;
    for (int32_t member = 0; member < size; member++) {
        const int32_t part = part_at(cut, positions[member]);
        const int32_t inside = cut->members_in[part];
        if (inside > 0 && inside < size)
            cut->needed[part] += must_enter(request, inside, part == root_part);
        parts += inside > 0;
        cut->members_in[part] = 0;
    }
    return parts;
}

static double cut_bound_s(const partition *cut)
{
    const ts_request *request = &cut->exchange->request;
    const ts_slice *slice = cut->exchange->machine->slice;
    for (int32_t part = 0; part < slice->chip_count; part++)
        cut->rate_in[part] = cut->needed[part] = 0;
    for (int32_t i = 0; i < slice->link_count; i++) {
        const ts_link *link = &slice->links[i];
        if (!link->dead && link->to < slice->chip_count &&
            (link->from >= slice->chip_count || cut->part_of[link->from] != cut->part_of[link->to]))
            cut->rate_in[cut->part_of[link->to]] += link->bytes_per_s;
    }
    /* For k parts to learn a total takes 2(k - 1) transfers of each element, as in gossip with
     * one-way calls; k - 1 of them make the total. */
    double transfers = 0;
    for (int32_t group = 0; group < request->groups->count; group++)
        transfers +=
            add_group(cut, request->groups->positions + (int64_t)group * request->groups->size) - 1;
    double bound_s = 0;
    double all_rates = 0;
    for (int32_t part = 0; part < slice->chip_count; part++)
        if (cut->needed[part] > 0) {
            bound_s = fmax(bound_s, cut->needed[part] / cut->rate_in[part]);
            all_rates += cut->rate_in[part];
        }
    if (ts_kind_reduces(request->kind) && all_rates > 0)
        bound_s = fmax(bound_s, (request->kind == TS_ALL_REDUCE ? 2 : 1) * transfers *
                                    buffer_bytes(request) / all_rates);
    return bound_s;
}

/** Across the middle of the first group. */
static void bisect(const partition *cut, int axis)
{
    const ts_machine *machine = cut->exchange->machine;
    const ts_groups *groups = cut->exchange->request.groups;
    int32_t coordinates[TS_TORUS_AXES];
    int64_t sum = 0;
    for (int32_t member = 0; member < groups->size; member++) {
        ts_chip_coordinates(machine->slice, ts_machine_chip(machine, groups->positions[member]),
                            coordinates);
        sum += coordinates[axis];
    }
    for (int32_t chip = 0; chip < machine->slice->chip_count; chip++) {
        ts_chip_coordinates(machine->slice, chip, coordinates);
        cut->part_of[chip] = coordinates[axis] > sum / groups->size;
    }
}

/** Round each chip, board, rack and pod, and across each axis. */
static double cuts_bound_s(ts_arena *arena, const ts_exchange *exchange)
{
    const ts_slice *slice = exchange->machine->slice;
    const partition cut = {exchange, TS_NEW_ARRAY(arena, int32_t, slice->chip_count),
                           TS_NEW_ARRAY(arena, double, slice->chip_count),
                           TS_NEW_ARRAY(arena, double, slice->chip_count),
                           TS_NEW_ARRAY(arena, int32_t, slice->chip_count)};
    double bound_s = 0;
    for (int tier = TS_TIER_CORE; tier < TS_TIER_P2P; tier++) {
        for (int32_t chip = 0; chip < slice->chip_count; chip++)
            cut.part_of[chip] =
                tier == TS_TIER_CORE ? chip : ts_chip_enclosure(slice, chip, (ts_tier)tier);
        bound_s = fmax(bound_s, cut_bound_s(&cut));
    }
    for (int axis = 0; axis < slice->axis_count; axis++) {
        bisect(&cut, axis);
        bound_s = fmax(bound_s, cut_bound_s(&cut));
    }
    return bound_s;
}

/** The least latency from a chip to each node, by any path: a chain of messages may beat the fixed
 *  route. */
static const int64_t *least_latencies(ts_arena *arena, const ts_slice *slice, int32_t chip)
{
    const int32_t nodes = slice->node_count;
    int64_t *latency_ps = TS_NEW_ARRAY(arena, int64_t, nodes);
    int32_t *queue = TS_NEW_ARRAY(arena, int32_t, nodes);
    bool *queued = TS_NEW_ARRAY(arena, bool, nodes);
    for (int32_t node = 0; node < nodes; node++)
        latency_ps[node] = node == chip ? 0 : TS_MAX_PS;
    queue[0] = chip;
    for (int64_t head = 0, tail = 1; head < tail; head++) {
        const int32_t node = queue[head % nodes];
        queued[node] = false;
        for (int32_t i = slice->first_link[node]; i < slice->first_link[node + 1]; i++) {
            const ts_link *link = &slice->links[i];
            if (link->dead || latency_ps[node] + link->latency_ps >= latency_ps[link->to])
                continue;
            latency_ps[link->to] = latency_ps[node] + link->latency_ps;
            if (!queued[link->to])
                queue[tail++ % nodes] = link->to;
            queued[link->to] = true;
        }
    }
    return latency_ps;
}

/** The member of the first group whose message seems to go farthest. */
static int32_t farthest_sender(const ts_exchange *exchange)
{
    const ts_request *request = &exchange->request;
    const int32_t *positions = request->groups->positions;
    int32_t sender = request->root;
    int64_t longest_ps = 0;
    for (int32_t member = 0; request->target_of && member < request->groups->size; member++) {
        const int32_t target = request->target_of[member];
        if (target < 0)
            continue;
        const int64_t latency_ps = ts_machine_route(exchange->machine, positions[member],
                                                    positions[target], TS_WAY_BALANCED)
                                       .latency_ps;
        if (latency_ps > longest_ps) {
            longest_ps = latency_ps;
            sender = member;
        }
    }
    return sender;
}

static int64_t latency_bound_ps(ts_arena *arena, const ts_exchange *exchange)
{
    const ts_machine *machine = exchange->machine;
    const ts_request *request = &exchange->request;
    const int32_t *positions = request->groups->positions;
    const int32_t sender = farthest_sender(exchange);
    const int64_t *latency_ps =
        least_latencies(arena, machine->slice, ts_machine_chip(machine, positions[sender]));
    int64_t bound_ps = 0;
    for (int32_t member = 0; member < request->groups->size; member++)
        if (member != sender && (!request->target_of || request->target_of[sender] == member))
            bound_ps =
                ts_max(bound_ps, machine->slice->message_latency_ps +
                                     latency_ps[ts_machine_chip(machine, positions[member])]);
    return bound_ps;
}

/** What the neediest device lacks, over all the links of the best-linked chip. */
static double ports_bound_s(ts_arena *arena, const ts_slice *slice, int64_t bytes)
{
    double *rate_in = TS_NEW_ARRAY(arena, double, slice->node_count);
    double most = 0;
    for (int32_t i = 0; i < slice->link_count; i++)
        if (slice->links[i].to < slice->chip_count)
            most = fmax(most, rate_in[slice->links[i].to] += slice->links[i].bytes_per_s);
    return bytes > 0 ? (double)bytes / most : 0;
}

int64_t ts_exchange_bound_ps(ts_arena *scratch, const ts_exchange *exchange)
{
    const ts_slice *slice = exchange->machine->slice;
    ts_arena *arena = ts_arena_create(scratch);
    const bool redistributes = exchange->request.kind == TS_REDISTRIBUTE;
    const double bytes_s = redistributes ? ports_bound_s(arena, slice, exchange->received_bytes)
                                         : cuts_bound_s(arena, exchange);
    const int64_t latency_ps = redistributes ? 0 : latency_bound_ps(arena, exchange);
    ts_arena_destroy(arena);
    /* One less undoes the rounding up. */
    return slice->sync_latency_ps + ts_max(ts_ps_from_seconds(bytes_s) - 1, latency_ps);
}
