/* Carries messages between ranks, a neighbour at a time, along the modelled route. Traffic comes in
 * rounds, which every rank begins and ends together. */
#pragma once
#include "runtime/message.h"
#include "runtime/tiling.h"
#include "runtime/world.h"

typedef struct ts_transport ts_transport;

/** Takes over a message for one of this rank's devices. */
typedef void ts_delivery(void *context, ts_message *message);

/** Both collective. */
ts_transport *ts_transport_open(ts_arena *arena, ts_world *world, const ts_machine *machine,
                                const ts_tiling *tiling, ts_pool *pool);
void ts_transport_close(ts_transport *transport);

/** Messages arrive, and others' are forwarded, whenever the rank waits in ts_world_idle. */
void ts_transport_begin(ts_transport *transport, ts_delivery *deliver, void *context);

/** Takes over a message from the transport's pool. Two on one route arrive in order. */
void ts_transport_send(ts_transport *transport, ts_message *message);

/** Collective; call it once all of this rank's messages have come. */
void ts_transport_end(ts_transport *transport);
