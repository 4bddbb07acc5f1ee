#include "clock/fingerprint.h"
#include "base/hash.h"

typedef struct reading {
    const ts_network *network;
    int32_t started;
    ts_fingerprint print;
} reading;

static void absorb(ts_fingerprint *print, int64_t word)
{
    print->bits[0] = ts_mix(print->bits[0] + (uint64_t)word + 1);
    print->bits[1] = ts_mix(print->bits[1] ^ (uint64_t)word) + UINT64_C(0x9e3779b97f4a7c15);
}

/* All of the past is alike. */
static void absorb_time(reading *state, int64_t time_ps)
{
    absorb(&state->print, ts_max(0, time_ps - state->network->now_ps));
}

static int32_t age_of_run(const reading *state, int32_t run)
{
    return state->started - state->network->runs.items[run].ticket;
}

static void absorb_message(reading *state, const ts_message *message)
{
    absorb(&state->print,
           message->wire ? age_of_run(state, message->run) : state->started - message->ticket);
    absorb(&state->print, (intptr_t)message->wire);
    absorb(&state->print, (int64_t)message->trip.source << 32 | message->trip.target);
    absorb(&state->print, message->trip.link);
    absorb(&state->print, message->bytes);
    absorb_time(state, message->tail_ps);
}

static void absorb_event(void *context, int64_t time_ps, ts_event event)
{
    reading *state = context;
    absorb_time(state, time_ps);
    absorb(&state->print, event.key);
    const ts_network_event kind = event.key >> TS_EVENT_DETAIL_BITS;
    if (kind == TS_EVENT_HEAD || kind == TS_EVENT_ARRIVAL) {
        absorb_message(state, &state->network->messages.items[event.subject]);
    } else if (kind == TS_EVENT_DEPARTURE) {
        absorb(&state->print, state->started - event.subject);
    } else {
        const ts_lane_place *place = &state->network->places.items[event.subject];
        absorb(&state->print, age_of_run(state, place->run));
        absorb(&state->print, (int64_t)place->seat << 32 | place->lane);
    }
}

/* Runs lie in their pool in no fixed order, so their prints are added up. */
static void add_run(reading *state, int32_t index)
{
    const ts_run *run = &state->network->runs.items[index];
    ts_fingerprint own = {0};
    absorb(&own, (int64_t)age_of_run(state, index) << 32 | run->team->number);
    for (int32_t i = 0; i < run->team->lane_count; i++)
        absorb(&own, 2 * (int64_t)run->lanes[i].move + run->lanes[i].waiting);
    for (int32_t i = 0; i < run->team->seat_count; i++)
        absorb(&own, run->lanes_left[i]);
    for (int32_t i = 0; i < run->team->channel_count; i++)
        absorb(&own, run->unread[i]);
    state->print.bits[0] += own.bits[0];
    state->print.bits[1] += own.bits[1];
}

ts_fingerprint ts_network_fingerprint(ts_network *network, int32_t started)
{
    reading state = {.network = network, .started = started};
    for (int32_t i = 0; i < network->runs.count; i++)
        if (network->runs.items[i].team)
            add_run(&state, i);
    for (int32_t i = 0; i < network->cell->link_count; i++)
        absorb_time(&state, network->links[network->cell->links[i]].idle_ps);
    for (int32_t i = 0; i < network->cell->device_count; i++)
        absorb_time(&state, network->adder_idle_ps[i]);
    ts_queue_visit(network->queue, absorb_event, &state);
    return state.print;
}

int64_t ts_network_state_size(const ts_network *network)
{
    const int64_t waiting = network->messages.count - network->messages.spare.count +
                            network->places.count - network->places.spare.count;
    return 2 * waiting + network->runs.count + network->cell->link_count / 4;
}
