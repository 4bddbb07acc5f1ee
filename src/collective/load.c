#include "collective/load.h"
#include "base/numbers.h"
#include <math.h>
#include <string.h>

enum {
    SAMPLED_MESSAGES = 256,
    MOST_WALKED_MESSAGES = 300000,
    /* Torus links by axis, and others by tier and by whether they leave a switch. */
    LINK_CLASSES = TS_TORUS_AXES + 2 * TS_TIER_COUNT,
};

struct ts_tally {
    const ts_machine *machine;
    const int32_t *positions; /* Of the group at hand. */
    double *link_load;
    double class_load[LINK_CLASSES];
    double messages;
    ts_load load; /* With sums in place of means. */
};

static int link_class(const ts_slice *slice, const ts_link *link)
{
    if (link->axis >= 0)
        return link->axis;
    return TS_TORUS_AXES + 2 * (int)link->tier + (link->from >= slice->chip_count);
}

void ts_tally_message(ts_tally *tally, int32_t from, int32_t to, ts_way way, double weight)
{
    const ts_machine *machine = tally->machine;
    const ts_slice *slice = machine->slice;
    const int32_t source = ts_machine_chip(machine, tally->positions[from]);
    const int32_t target = ts_machine_chip(machine, tally->positions[to]);
    const int core = machine->device_at[tally->positions[from]] % machine->devices_per_chip;
    double latency_ps = (double)slice->message_latency_ps;
    double slowest_ps_per_byte = 0;
    int32_t node = source;
    do {
        const int32_t number = source == target ? ts_core_link(slice, source, core)
                                                : ts_route_next(slice, source, target, way, node);
        const ts_link *link = &slice->links[number];
        const double ps_per_byte = 1e12 / link->bytes_per_s;
        const double carried = tally->link_load[number] += weight * ps_per_byte;
        tally->class_load[link_class(slice, link)] += weight * ps_per_byte;
        if (carried > tally->load.busiest_ps_per_byte)
            tally->load.busiest_ps_per_byte = carried;
        if (ps_per_byte > slowest_ps_per_byte)
            slowest_ps_per_byte = ps_per_byte;
        latency_ps += (double)link->latency_ps;
        node = link->to;
    } while (node != target);
    tally->messages++;
    tally->load.longest_ps = fmax(tally->load.longest_ps, latency_ps);
    tally->load.mean_ps += latency_ps;
    tally->load.alone_ps_per_byte += slowest_ps_per_byte;
}

/** The mean load of the busiest class of links, were there `scale` times the messages. */
static double busiest_class(ts_catalog *catalog, const ts_tally *tally, double scale)
{
    const ts_slice *slice = catalog->pristine.slice;
    if (!catalog->links_in_class) {
        int32_t *counts = TS_NEW_ARRAY(catalog->arena, int32_t, LINK_CLASSES);
        for (int32_t link = 0; link < slice->link_count; link++)
            counts[link_class(slice, &slice->links[link])]++;
        catalog->links_in_class = counts;
    }
    double busiest = 0;
    for (int i = 0; i < LINK_CLASSES; i++)
        if (catalog->links_in_class[i] > 0)
            busiest = fmax(busiest, tally->class_load[i] * scale / catalog->links_in_class[i]);
    return busiest;
}

static ts_load walk(ts_catalog *catalog, const ts_exchange *exchange, ts_round round,
                    int32_t senders)
{
    const ts_groups *groups = exchange->request.groups;
    const int32_t slots = groups->count * groups->size;
    const int32_t link_count = catalog->pristine.slice->link_count;
    if (!catalog->link_load)
        catalog->link_load = TS_NEW_ARRAY(catalog->arena, double, link_count + 1);
    memset(catalog->link_load, 0, (size_t)link_count * sizeof(double));
    ts_tally tally = {.machine = &catalog->pristine, .link_load = catalog->link_load};
    for (int32_t i = 0; i < senders; i++) {
        /* A stride that is prime, and larger than any slice, takes no slot twice. */
        const int32_t slot = senders == slots ? i : (int32_t)(i * INT64_C(2654435761) % slots);
        const int32_t member = slot % groups->size;
        tally.positions = groups->positions + (slot - member);
        round.messages(&tally, exchange, member, round.variant);
    }
    ts_load load = tally.load;
    load.mean_ps /= fmax(tally.messages, 1);
    load.alone_ps_per_byte /= fmax(tally.messages, 1);
    if (senders < slots)
        load.busiest_ps_per_byte =
            fmax(load.busiest_ps_per_byte, busiest_class(catalog, &tally, (double)slots / senders));
    return load;
}

ts_load ts_measure(const ts_pricer *pricer, ts_round round)
{
    if (pricer->effort == TS_EFFORT_NONE)
        return (ts_load){0};
    const ts_groups *groups = pricer->exchange->request.groups;
    const int64_t slots = (int64_t)groups->count * groups->size;
    const int64_t fan_out = ts_max(round.fan_out, 1);
    const bool exact =
        pricer->effort == TS_EFFORT_EXACT &&
        slots * fan_out <= (round.most_walked ? round.most_walked : MOST_WALKED_MESSAGES);
    const int64_t senders = exact ? slots : ts_min(slots, ts_max(SAMPLED_MESSAGES / fan_out, 2));

    ts_catalog *catalog = pricer->catalog;
    const uint64_t key[] = {(uintptr_t)groups, (uintptr_t)pricer->exchange->geometry,
                            (uintptr_t)round.messages, (uint64_t)round.variant, (uint64_t)senders};
    const void *known;
    if (ts_memo_find(&catalog->loads, key, sizeof key, &known))
        return *(const ts_load *)known;
    const ts_load load = walk(catalog, pricer->exchange, round, (int32_t)senders);
    ts_memo_add(&catalog->loads, key, sizeof key,
                ts_duplicate(catalog->arena, &load, 1, sizeof load));
    return load;
}

static void shift_messages(ts_tally *tally, const ts_exchange *exchange, int32_t member,
                           int64_t distance)
{
    const int32_t peer = ts_wrap(member + distance, exchange->request.groups->size);
    ts_tally_message(tally, member, peer, TS_WAY_BALANCED, 1);
}

ts_load ts_measure_shift(const ts_pricer *pricer, int32_t distance)
{
    return ts_measure(pricer, (ts_round){.messages = shift_messages, .variant = distance});
}

double ts_rounds_ps(ts_load load, double steps, double bytes)
{
    /* Either the chain of messages sets the time, or the busiest link, kept full, does. */
    const double chain_ps =
        load.longest_ps + (steps - 1) * load.mean_ps + bytes * load.alone_ps_per_byte;
    const double link_ps = load.longest_ps + bytes * load.busiest_ps_per_byte;
    return fmax(chain_ps, link_ps);
}
