/* Routers with finite buffers.
 *
 * Each link ends in one first-in, first-out buffer for each virtual channel. A message goes as
 * small packets, and a packet takes a link only with credit for the buffer at its end. A link
 * serves the buffers of its node and the node's own messages in turn. With two channels, a packet
 * changes to the second on a wraparound link, the dateline, and back when it turns a corner. */
#pragma once
#include "clock/network.h"

struct ts_routers *ts_routers_create(ts_arena *arena, const ts_slice *slice);
int64_t ts_packet_bytes(const ts_slice *slice);

void ts_routers_inject(ts_network *network, int32_t message);
void ts_routers_handle(ts_network *network, ts_network_event kind, int32_t subject);

/** Once no event is left: links whose buffers each wait for the next one's, or none. */
ts_index_list ts_routers_cycle(ts_arena *arena, const ts_network *network);
