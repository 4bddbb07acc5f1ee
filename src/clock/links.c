/* Messages on links whose buffers never fill: cut-through, and served in order of arrival. */
#include "base/hash.h"
#include "clock/router.h"

enum {
    HEADS_AT_ONCE = 16,
};

static int64_t scaled_ps(int64_t duration_ps, double factor)
{
    const double scaled = (double)duration_ps * factor;
    return scaled < (double)TS_MAX_PS ? (int64_t)scaled : TS_MAX_PS;
}

static double jitter_factor(const ts_slice *slice, int32_t place, uint64_t draw)
{
    const uint64_t bits = ts_mix(ts_mix(ts_mix(slice->jitter_seed + 1) + (uint64_t)place) + draw);
    return 1 + slice->jitter * (double)(bits >> 11) * 0x1p-53;
}

int64_t ts_slowed_ps(const ts_machine *machine, int32_t position, int64_t duration_ps,
                     uint64_t draw)
{
    const ts_slice *slice = machine->slice;
    if (!slice->faulty)
        return duration_ps;
    const double slowdown =
        slice->chip_slowdown ? slice->chip_slowdown[ts_machine_chip(machine, position)] : 1;
    return scaled_ps(duration_ps, slowdown * jitter_factor(slice, position, draw));
}

ts_crossing ts_links_cross(ts_network *network, const ts_message *message, int32_t link,
                           int64_t bytes, int64_t tail_ps)
{
    const int32_t image = network->cell->link_image[link];
    const ts_link *figures = &network->slice->links[image];
    ts_link_state *state = &network->links[image];
    if (state->last_bytes != bytes) {
        state->last_bytes = bytes;
        state->last_hold_ps = ts_ps_from_seconds((double)bytes / figures->bytes_per_s);
    }
    const int64_t start_ps = ts_max(network->now_ps, state->idle_ps);
    int64_t hold_ps = state->last_hold_ps, latency_ps = figures->latency_ps;
    if (network->slice->jitter > 0) {
        const double factor = jitter_factor(network->slice, -1 - link, (uint64_t)start_ps);
        hold_ps = scaled_ps(hold_ps, factor);
        latency_ps = scaled_ps(latency_ps, factor);
    }
    state->idle_ps = ts_after(start_ps, hold_ps);
    if (network->observer->hop)
        network->observer->hop(network->observer->context,
                               &(ts_hop_event){message->instruction, link, message->serial, bytes,
                                               start_ps, state->idle_ps});
    const int64_t departed_ps = ts_max(state->idle_ps, tail_ps);
    return (ts_crossing){ts_after(start_ps, latency_ps), ts_after(departed_ps, latency_ps),
                         departed_ps};
}

enum {
    PORT_OWN = 2 * TS_TORUS_AXES, /* Of a message to its own sender. */
    PORT_CORE,
    PORT_OTHER,
};

/* What orders the messages that reach a node together. At a switch it is how far they go. */
static int port_of(const ts_slice *slice, const ts_link *link, const ts_trip *trip)
{
    if (link->axis >= 0)
        return 2 * link->axis + (link->step < 0);
    if (link->to >= slice->chip_count)
        return PORT_OTHER + ts_chip_difference(slice, trip->target, trip->source);
    return link->tier == TS_TIER_CORE ? PORT_CORE : PORT_OTHER;
}

/* Gives the time at which the tail leaves. */
static int64_t take_next_link(ts_network *network, int32_t index)
{
    ts_message *message = &network->messages.items[index];
    const ts_link *link = &network->slice->links[message->trip.link];
    const ts_crossing crossing =
        ts_links_cross(network, message, message->trip.link, message->bytes, message->tail_ps);
    const int port = port_of(network->slice, link, &message->trip);
    message->tail_ps = crossing.tail_ps;
    if (link->to == message->trip.target)
        ts_network_schedule(network, ts_after(crossing.tail_ps, network->slice->message_latency_ps),
                            TS_EVENT_ARRIVAL, port, index);
    else
        ts_network_schedule(network, crossing.head_ps, TS_EVENT_HEAD, port, index);
    return crossing.departed_ps;
}

/* A large slice's messages and links overflow the caches, so each is fetched some turns early. */
void ts_links_forward(ts_network *network, const ts_event *heads, int32_t count)
{
    const ts_slice *slice = network->slice;
    ts_message *messages = network->messages.items;
    for (int32_t first = 0; first < count; first += HEADS_AT_ONCE) {
        const int32_t end = (int32_t)ts_min(count, first + HEADS_AT_ONCE);
        for (int32_t i = first; i < end; i++) {
            if (i + HEADS_AT_ONCE < count)
                __builtin_prefetch(&messages[heads[i + HEADS_AT_ONCE].subject].trip.link);
            __builtin_prefetch(&slice->links[messages[heads[i].subject].trip.link]);
            __builtin_prefetch(&messages[heads[i].subject].tail_ps);
        }
        for (int32_t i = first; i < end; i++) {
            ts_trip *trip = &messages[heads[i].subject].trip;
            ts_trip_advance(slice, trip);
            __builtin_prefetch(&slice->links[trip->link]);
            __builtin_prefetch(&network->links[network->cell->link_image[trip->link]]);
        }
        for (int32_t i = first; i < end; i++)
            take_next_link(network, heads[i].subject);
    }
}

void ts_links_launch(ts_network *network, const ts_message *message)
{
    const int32_t index = TS_TAKE(network->arena, network->messages);
    ts_message *launched = &network->messages.items[index];
    *launched = *message;
    launched->serial = network->message_serial++;
    launched->sent_ps = launched->tail_ps = network->now_ps;
    int64_t departed_ps = network->now_ps;
    if (message->trip.link < 0) {
        ts_network_schedule(network, ts_after(departed_ps, network->slice->message_latency_ps),
                            TS_EVENT_ARRIVAL, PORT_OWN, index);
    } else if (network->routers) {
        ts_routers_inject(network, index);
        return;
    } else {
        departed_ps = take_next_link(network, index);
    }
    if (message->run < 0)
        ts_network_schedule(network, departed_ps, TS_EVENT_DEPARTURE, 0, message->ticket);
}
