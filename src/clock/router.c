#include "clock/router.h"

enum {
    CHANNELS = 2, /* A dateline needs two, and more would go unused. */
    PACKETS_PER_BUFFER = 16,
    LARGEST_PACKET_BYTES = 64 * 1024,
};

/* A packet's stay in one buffer, or a message's in its sender's queue. */
typedef struct packet {
    int32_t message;
    int32_t buffer;      /* link * CHANNELS + channel */
    int32_t next_buffer; /* -1 if it has arrived. */
    int32_t behind;      /* The next in its queue, or -1. */
    int64_t bytes;       /* In a sender's queue, those not yet sent. */
    int64_t tail_ps;
    bool last; /* Of its message. */
} packet;

typedef struct packet_queue {
    int32_t first, last; /* `first` is -1 if it is empty. */
} packet_queue;

typedef struct link_port {
    packet_queue own; /* Messages that begin on this link. */
    int32_t turn;     /* The contender that was served last. */
    int64_t wake_ps;  /* Of its latest TS_EVENT_LINK_IDLE. */
} link_port;

typedef struct ts_routers {
    TS_POOL(packet) packets;
    packet_queue *buffers;
    int64_t *credit_bytes; /* For each buffer, as the link's near end knows it. */
    link_port *ports;
    ts_index_list *feeding; /* For each node, the buffers that lie in it. */
} ts_routers;

int64_t ts_packet_bytes(const ts_slice *slice)
{
    return ts_min(ts_divide_up(slice->router.buffer_bytes, PACKETS_PER_BUFFER),
                  LARGEST_PACKET_BYTES);
}

ts_routers *ts_routers_create(ts_arena *arena, const ts_slice *slice)
{
    const int32_t buffer_count = slice->link_count * CHANNELS;
    ts_routers *routers = TS_NEW(arena, ts_routers);
    routers->buffers = TS_NEW_ARRAY(arena, packet_queue, buffer_count);
    routers->credit_bytes = TS_NEW_ARRAY(arena, int64_t, buffer_count);
    routers->ports = TS_NEW_ARRAY(arena, link_port, slice->link_count);
    routers->feeding = TS_NEW_ARRAY(arena, ts_index_list, slice->node_count);
    for (int32_t buffer = 0; buffer < buffer_count; buffer++) {
        routers->buffers[buffer].first = routers->ports[buffer / CHANNELS].own.first = -1;
        routers->credit_bytes[buffer] = slice->router.buffer_bytes;
        if (buffer % CHANNELS < slice->router.virtual_channels)
            TS_PUSH(arena, routers->feeding[slice->links[buffer / CHANNELS].to]) = buffer;
    }
    return routers;
}

static void enqueue(ts_routers *routers, packet_queue *queue, int32_t index)
{
    routers->packets.items[index].behind = -1;
    if (queue->first < 0)
        queue->first = index;
    else
        routers->packets.items[queue->last].behind = index;
    queue->last = index;
}

/* The buffer at the end of `link` for a packet that is now in `buffer`, or -1 at its sender. */
static int32_t buffer_beyond(const ts_slice *slice, int32_t buffer, int32_t link)
{
    const bool past_dateline = buffer >= 0 && buffer % CHANNELS == 1 &&
                               slice->links[buffer / CHANNELS].axis == slice->links[link].axis;
    return link * CHANNELS +
           (slice->router.virtual_channels > 1 && (past_dateline || slice->links[link].wraps));
}

/* Sends a packet into its next buffer, and gives the time at which its tail leaves. */
static int64_t transmit(ts_network *network, packet sent)
{
    ts_routers *routers = network->routers;
    const ts_message *message = &network->messages.items[sent.message];
    ts_trip trip = message->trip;
    trip.link = sent.next_buffer / CHANNELS;
    const ts_crossing crossing =
        ts_links_cross(network, message, trip.link, sent.bytes, sent.tail_ps);
    routers->credit_bytes[sent.next_buffer] -= sent.bytes;
    ts_trip_advance(network->slice, &trip);
    sent.buffer = sent.next_buffer;
    sent.next_buffer = trip.link < 0 ? -1 : buffer_beyond(network->slice, sent.buffer, trip.link);
    sent.tail_ps = crossing.tail_ps;
    const int32_t index = TS_TAKE(network->arena, routers->packets);
    routers->packets.items[index] = sent;
    ts_network_schedule(network, crossing.head_ps, TS_EVENT_PACKET, 0, index);
    return crossing.departed_ps;
}

/* Has a link choose among its contenders as soon as it is idle. */
static void wake_link(ts_network *network, int32_t link)
{
    link_port *port = &network->routers->ports[link];
    if (port->wake_ps > network->now_ps)
        return;
    port->wake_ps = ts_max(network->now_ps, network->links[link].idle_ps);
    ts_network_schedule(network, port->wake_ps, TS_EVENT_LINK_IDLE, 0, link);
}

/* Takes the first packet out of a buffer. Its credit goes back over the link that it came by. */
static void vacate(ts_network *network, int32_t buffer, int64_t departed_ps)
{
    packet_queue *queue = &network->routers->buffers[buffer];
    const int64_t latency_ps = network->slice->links[buffer / CHANNELS].latency_ps;
    ts_network_schedule(network, ts_after(departed_ps, latency_ps), TS_EVENT_CREDIT, 0,
                        queue->first);
    queue->first = network->routers->packets.items[queue->first].behind;
}

/* Delivers the packets at the front of a buffer that have arrived, and asks a link for the next. */
static void serve_buffer(ts_network *network, int32_t buffer)
{
    const packet_queue *queue = &network->routers->buffers[buffer];
    while (queue->first >= 0) {
        const packet *front = &network->routers->packets.items[queue->first];
        if (front->next_buffer >= 0) {
            wake_link(network, front->next_buffer / CHANNELS);
            return;
        }
        const int64_t read_ps = ts_max(network->now_ps, front->tail_ps);
        if (front->last)
            ts_network_schedule(network, ts_after(read_ps, network->slice->message_latency_ps),
                                TS_EVENT_ARRIVAL, 0, front->message);
        vacate(network, buffer, read_ps);
    }
}

static bool pass_through(ts_network *network, int32_t buffer, int32_t link)
{
    const ts_routers *routers = network->routers;
    if (routers->buffers[buffer].first < 0)
        return false;
    const packet front = routers->packets.items[routers->buffers[buffer].first];
    if (front.next_buffer / CHANNELS != link ||
        routers->credit_bytes[front.next_buffer] < ts_packet_bytes(network->slice))
        return false;
    vacate(network, buffer, transmit(network, front));
    serve_buffer(network, buffer);
    return true;
}

static bool send_own(ts_network *network, int32_t link)
{
    ts_routers *routers = network->routers;
    packet_queue *own = &routers->ports[link].own;
    if (own->first < 0)
        return false;
    packet *rest = &routers->packets.items[own->first];
    if (routers->credit_bytes[rest->next_buffer] < ts_packet_bytes(network->slice))
        return false;
    packet piece = *rest;
    piece.bytes = ts_min(rest->bytes, ts_packet_bytes(network->slice));
    rest->bytes -= piece.bytes;
    piece.last = rest->bytes == 0;
    if (piece.last) {
        TS_GIVE_BACK(network->arena, routers->packets, own->first);
        own->first = piece.behind;
    }
    const int64_t departed_ps = transmit(network, piece);
    const ts_message *message = &network->messages.items[piece.message];
    if (piece.last && message->run < 0)
        ts_network_schedule(network, departed_ps, TS_EVENT_DEPARTURE, 0, message->ticket);
    return true;
}

/* Every contender needs credit for a whole packet, so that short ones starve nobody. */
static void arbitrate(ts_network *network, int32_t link)
{
    if (network->links[link].idle_ps > network->now_ps)
        return;
    link_port *port = &network->routers->ports[link];
    const ts_index_list *feeding = &network->routers->feeding[network->slice->links[link].from];
    for (int32_t i = 1; i <= feeding->count + 1; i++) {
        const int32_t turn = (port->turn + i) % (feeding->count + 1);
        if (turn < feeding->count ? pass_through(network, feeding->items[turn], link)
                                  : send_own(network, link)) {
            port->turn = turn;
            wake_link(network, link);
            return;
        }
    }
}

void ts_routers_inject(ts_network *network, int32_t message)
{
    ts_routers *routers = network->routers;
    const int32_t link = network->messages.items[message].trip.link;
    const int32_t index = TS_TAKE(network->arena, routers->packets);
    routers->packets.items[index] = (packet){.message = message,
                                             .next_buffer = buffer_beyond(network->slice, -1, link),
                                             .bytes = network->messages.items[message].bytes};
    enqueue(routers, &routers->ports[link].own, index);
    wake_link(network, link);
}

void ts_routers_handle(ts_network *network, ts_network_event kind, int32_t subject)
{
    ts_routers *routers = network->routers;
    if (kind == TS_EVENT_LINK_IDLE) {
        arbitrate(network, subject);
        return;
    }
    const int32_t buffer = routers->packets.items[subject].buffer;
    if (kind == TS_EVENT_PACKET) {
        enqueue(routers, &routers->buffers[buffer], subject);
        if (routers->buffers[buffer].first == subject)
            serve_buffer(network, buffer);
    } else {
        routers->credit_bytes[buffer] += routers->packets.items[subject].bytes;
        TS_GIVE_BACK(network->arena, routers->packets, subject);
        wake_link(network, buffer / CHANNELS);
    }
}

static int32_t awaited_buffer(const ts_routers *routers, int32_t buffer)
{
    return routers->packets.items[routers->buffers[buffer].first].next_buffer;
}

ts_index_list ts_routers_cycle(ts_arena *arena, const ts_network *network)
{
    const ts_routers *routers = network->routers;
    const int32_t buffer_count = network->slice->link_count * CHANNELS;
    ts_index_list cycle = {0};
    int32_t start = 0;
    while (start < buffer_count && routers->buffers[start].first < 0)
        start++;
    if (start == buffer_count)
        return cycle;
    /* Each stuck buffer waits for one other, so a long enough walk ends up on a cycle. */
    for (int32_t i = 0; i < buffer_count; i++)
        start = awaited_buffer(routers, start);
    for (int32_t at = awaited_buffer(routers, start); at != start; at = awaited_buffer(routers, at))
        start = (int32_t)ts_min(start, at);
    int32_t buffer = start;
    do {
        TS_PUSH(arena, cycle) = buffer / CHANNELS;
        buffer = awaited_buffer(routers, buffer);
    } while (buffer != start);
    return cycle;
}
