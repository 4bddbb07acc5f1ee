#include "runtime/transport.h"
#include "runtime/host_traffic.h"

typedef struct flight {
    MPI_Request request;
    ts_block *block;
} flight;

/* Completed in order, which keeps each route first in, first out. */
typedef struct flight_queue {
    TS_LIST(flight) flights;
    int32_t landed;
} flight_queue;

struct ts_transport {
    ts_arena *arena;
    ts_world *world;
    const ts_machine *machine;
    const ts_tiling *tiling;
    ts_pool *pool;
    MPI_Comm neighbors;
    MPI_Datatype unit; /* Counting in these lets one message pass 2 GiB. */
    int round_tag;     /* Alternates: a neighbour is at most one round ahead. */
    flight_queue sends, receives;
    ts_delivery *deliver;
    void *context;
};

static MPI_Comm cartesian_communicator(const ts_transport *transport)
{
    /* MPI's last dimension varies fastest, as x does here. */
    int dims[TS_TORUS_AXES], periods[TS_TORUS_AXES];
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        dims[TS_TORUS_AXES - 1 - axis] = transport->tiling->grid[axis];
        periods[TS_TORUS_AXES - 1 - axis] = transport->machine->slice->wrap[axis];
    }
    MPI_Comm comm;
    MPI_Cart_create(transport->world->comm, TS_TORUS_AXES, dims, periods, 0, &comm);
    return comm;
}

/* A neighbour is a rank whose chips can be reached over links and switches alone. */
static MPI_Comm graph_communicator(const ts_transport *transport)
{
    ts_arena *scratch = ts_arena_create(transport->arena);
    const ts_slice *slice = transport->machine->slice;
    const int32_t *rank_of = transport->tiling->rank_of_chip;
    bool *switch_seen = TS_NEW_ARRAY(scratch, bool, slice->node_count);
    bool *rank_seen = TS_NEW_ARRAY(scratch, bool, transport->world->size);
    int *neighbors = TS_NEW_ARRAY(scratch, int, transport->world->size), count = 0;
    TS_LIST(int32_t) nodes = {0};
    rank_seen[transport->world->rank] = true;
    for (int32_t chip = 0; chip < slice->chip_count; chip++)
        if (rank_of[chip] == transport->world->rank)
            TS_PUSH(scratch, nodes) = chip;
    for (int32_t i = 0; i < nodes.count; i++) {
        const int32_t node = nodes.items[i];
        for (int32_t link = slice->first_link[node]; link < slice->first_link[node + 1]; link++) {
            const int32_t next = slice->links[link].to;
            bool *seen = next < slice->chip_count ? &rank_seen[rank_of[next]] : &switch_seen[next];
            if (!*seen && next < slice->chip_count)
                neighbors[count++] = rank_of[next];
            else if (!*seen)
                TS_PUSH(scratch, nodes) = next;
            *seen = true;
        }
    }
    const int *weights = TS_NEW_ARRAY(scratch, int, count);
    MPI_Comm comm;
    MPI_Dist_graph_create_adjacent(transport->world->comm, count, neighbors, weights, count,
                                   neighbors, weights, MPI_INFO_NULL, 0, &comm);
    ts_arena_destroy(scratch);
    return comm;
}

ts_transport *ts_transport_open(ts_arena *arena, ts_world *world, const ts_machine *machine,
                                const ts_tiling *tiling, ts_pool *pool)
{
    ts_transport *transport = TS_NEW(arena, ts_transport);
    *transport = (ts_transport){
        .arena = arena, .world = world, .machine = machine, .tiling = tiling, .pool = pool};
    if (world->size > 1) {
        transport->neighbors =
            tiling->cartesian ? cartesian_communicator(transport) : graph_communicator(transport);
        MPI_Type_contiguous(TS_BLOCK_ALIGNMENT, MPI_BYTE, &transport->unit);
        MPI_Type_commit(&transport->unit);
    }
    return transport;
}

void ts_transport_close(ts_transport *transport)
{
    if (transport->world->size > 1) {
        MPI_Type_free(&transport->unit);
        MPI_Comm_free(&transport->neighbors);
    }
}

static MPI_Request *board(ts_transport *transport, flight_queue *queue, ts_block *block)
{
    TS_PUSH(transport->arena, queue->flights) = (flight){MPI_REQUEST_NULL, block};
    return &queue->flights.items[queue->flights.count - 1].request;
}

/* The oldest flight's block if it has landed, or else null. */
static ts_block *land(flight_queue *queue)
{
    if (queue->landed == queue->flights.count)
        return NULL;
    flight *oldest = &queue->flights.items[queue->landed];
    int done;
    MPI_Test(&oldest->request, &done, MPI_STATUS_IGNORE);
    if (done && ++queue->landed == queue->flights.count)
        queue->landed = queue->flights.count = 0;
    return done ? oldest->block : NULL;
}

/* Follows the route through this rank's chips, and hands the message to whoever has the next. */
static void pass_on(ts_transport *transport, ts_message *message)
{
    const ts_slice *slice = transport->machine->slice;
    const int32_t source = ts_machine_chip(transport->machine, message->from);
    const int32_t target = ts_machine_chip(transport->machine, message->to);
    const int32_t *rank_of = transport->tiling->rank_of_chip;
    if (rank_of[target] == transport->world->rank) {
        transport->deliver(transport->context, message);
        return;
    }
    int32_t node = message->node;
    while (node >= slice->chip_count || rank_of[node] == transport->world->rank)
        node = slice->links[ts_route_next(slice, source, target, message->way, node)].to;
    message->node = node;
    MPI_Isend(message, (int)ts_message_units(message->bytes), transport->unit, rank_of[node],
              transport->round_tag, transport->neighbors,
              board(transport, &transport->sends, message->block));
}

void ts_transport_send(ts_transport *transport, ts_message *message)
{
    message->node = ts_machine_chip(transport->machine, message->from);
    pass_on(transport, message);
}

static bool start_receive(ts_transport *transport)
{
    int found, units;
    MPI_Message handle;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, transport->round_tag, transport->neighbors, &found, &handle,
                &status);
    if (!found)
        return false;
    MPI_Get_count(&status, transport->unit, &units);
    ts_block *block = ts_pool_take(transport->pool, (size_t)units * TS_BLOCK_ALIGNMENT);
    MPI_Imrecv(block->data, units, transport->unit, &handle,
               board(transport, &transport->receives, block));
    return true;
}

static bool serve(void *context)
{
    ts_transport *transport = context;
    bool busy = false;
    for (ts_block *block; (block = land(&transport->sends)); busy = true)
        ts_pool_release(transport->pool, block);
    busy |= start_receive(transport);
    for (ts_block *block; (block = land(&transport->receives)); busy = true) {
        ts_message *message = (ts_message *)block->data;
        message->block = block;
        pass_on(transport, message);
    }
    return busy;
}

void ts_transport_begin(ts_transport *transport, ts_delivery *deliver, void *context)
{
    transport->deliver = deliver;
    transport->context = context;
    transport->world->serve = transport->world->size > 1 ? serve : NULL;
    transport->world->serve_context = transport;
}

void ts_transport_end(ts_transport *transport)
{
    /* Once every rank has all its own messages, none is left to forward. */
    ts_world_barrier(transport->world);
    for (double idle_since_s = 0; transport->sends.flights.count > 0;)
        ts_world_idle(transport->world, &idle_since_s);
    transport->world->serve = NULL;
    transport->round_tag ^= 1;
}
