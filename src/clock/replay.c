/* The real network lags behind while answers are known. When one is not, it catches up along the
 * path taken since, less every loop; so remembering never simulates more than not remembering. */
#include "clock/replay.h"
#include "base/hash.h"
#include "clock/fingerprint.h"

enum {
    IDLE = 0, /* The node of a network with nothing to do. */
    MOST_BYTES = 64 << 20,
};

/* In all that is remembered, a ticket is an age: 1 for the work that was started last. */
typedef struct node {
    int64_t quiet_ps; /* No outcome comes up to so long after. */
    int32_t next;     /* The edge to the first outcomes, once known; otherwise -1. */
    int32_t on_path;  /* Its place there, if the path agrees. */
} node;

/* After a delay, either work is started or outcomes come. */
typedef struct edge {
    int64_t delay_ps;
    int32_t first, count; /* Of the works or the outcomes. */
    int32_t to;
    bool starts_work;
} edge;

typedef struct memory {
    ts_arena *arena;
    TS_LIST(node) nodes;
    TS_LIST(edge) edges;
    TS_LIST(ts_work) works;
    ts_outcome_list outcomes;
    ts_map *edge_by_work, *node_by_state;
    ts_index_list path; /* Edges, from the real network's node to the present one. */
} memory;

struct ts_replay {
    ts_arena *arena;
    ts_network *network;
    bool remembers;
    TS_LIST(ts_work) collected;
    TS_LIST(int64_t) key;
    ts_outcome_list outcomes;
    ts_index_list tickets; /* Of the work since the network was last idle. */
    memory kept;
    int32_t node, real_node;
    int64_t node_ps, real_node_ps; /* The real network keeps a time of its own. */
    int32_t real_started;          /* Its tickets count the work since it was last idle. */
    bool real_left_node;           /* It has run on, so it cannot wait for the path to return. */
    int64_t fingerprinted_events;
};

static int32_t add_node(memory *kept)
{
    TS_PUSH(kept->arena, kept->nodes) = (node){.quiet_ps = -1, .next = -1};
    return kept->nodes.count - 1;
}

static void forget(ts_replay *replay)
{
    memory *kept = &replay->kept;
    ts_arena_destroy(kept->arena);
    *kept = (memory){.arena = ts_arena_create(replay->arena)};
    kept->edge_by_work = ts_map_create(kept->arena);
    kept->node_by_state = ts_map_create(kept->arena);
    add_node(kept);
    kept->nodes.items[IDLE].quiet_ps = TS_NEVER;
    replay->node = replay->real_node = replay->node == IDLE ? IDLE : add_node(kept);
}

ts_replay *ts_replay_create(ts_arena *arena, ts_network *network, bool remembers)
{
    ts_replay *replay = TS_NEW(arena, ts_replay);
    *replay = (ts_replay){.arena = arena, .network = network, .remembers = remembers};
    forget(replay);
    return replay;
}

static void start_really(ts_replay *replay, int64_t delay_ps, const ts_work *works, int32_t count)
{
    if (replay->real_node == IDLE)
        replay->real_started = 0;
    replay->real_node_ps = ts_after(replay->real_node_ps, delay_ps);
    ts_network_advance(replay->network, replay->real_node_ps);
    for (int32_t i = 0; i < count; i++) {
        ts_work work = works[i];
        work.ticket = replay->real_started++;
        ts_network_start(replay->network, replay->real_node_ps, &work);
    }
}

static void catch_up(ts_replay *replay)
{
    memory *kept = &replay->kept;
    for (int32_t i = 0; i < kept->path.count; i++) {
        const edge *step = &kept->edges.items[kept->path.items[i]];
        if (step->starts_work) {
            start_really(replay, step->delay_ps, &kept->works.items[step->first], step->count);
        } else {
            replay->real_node_ps = ts_after(replay->real_node_ps, step->delay_ps);
            ts_network_advance(replay->network, replay->real_node_ps);
        }
        replay->real_node = step->to;
        replay->real_left_node = false;
    }
    kept->path.count = 0;
}

static void arrive_at(ts_replay *replay, int32_t reached, int64_t now_ps)
{
    replay->node = reached;
    replay->node_ps = now_ps;
    if (reached == IDLE)
        replay->tickets.count = 0;
}

/* Takes a known edge, and leaves the real network where it is. */
static void follow(ts_replay *replay, int32_t taken)
{
    memory *kept = &replay->kept;
    const int32_t to = kept->edges.items[taken].to;
    int32_t *place = &kept->nodes.items[to].on_path;
    if (*place < kept->path.count && kept->edges.items[kept->path.items[*place]].to == to) {
        kept->path.count = *place + 1;
    } else if (to == replay->real_node && !replay->real_left_node) {
        kept->path.count = 0;
    } else {
        *place = kept->path.count;
        TS_PUSH(kept->arena, kept->path) = taken;
    }
    if (replay->real_left_node)
        catch_up(replay);
}

/* Records an edge that the real network has just taken. */
static int32_t add_edge(ts_replay *replay, edge added)
{
    TS_PUSH(replay->kept.arena, replay->kept.edges) = added;
    replay->real_node = added.to;
    replay->real_left_node = false;
    return replay->kept.edges.count - 1;
}

void ts_replay_submit(ts_replay *replay, const ts_work *work)
{
    TS_PUSH(replay->arena, replay->collected) = *work;
}

static bool involves_first_device(const ts_replay *replay)
{
    for (int32_t i = 0; i < replay->collected.count; i++) {
        const ts_work *work = &replay->collected.items[i];
        if (work->team ? work->team->has_first_device
                       : work->from == replay->network->cell->position_of[0])
            return true;
    }
    return false;
}

/* States are compared at a few points that recur, and only as often as simulating pays for. */
static int32_t node_of_real_state(ts_replay *replay)
{
    ts_network *network = replay->network;
    if (replay->real_node == IDLE || !involves_first_device(replay) ||
        network->events - replay->fingerprinted_events < ts_network_state_size(network))
        return add_node(&replay->kept);
    replay->fingerprinted_events = network->events;
    const ts_fingerprint state = ts_network_fingerprint(network, replay->real_started);
    int64_t *known = ts_map_slot(replay->kept.node_by_state, &state, sizeof state);
    if (*known < 0)
        *known = add_node(&replay->kept);
    return (int32_t)*known;
}

static size_t write_key(ts_replay *replay, int64_t delay_ps)
{
    replay->key.count = 0;
    TS_PUSH(replay->arena, replay->key) = replay->node;
    TS_PUSH(replay->arena, replay->key) = delay_ps;
    for (int32_t i = 0; i < replay->collected.count; i++) {
        const ts_work *work = &replay->collected.items[i];
        TS_PUSH(replay->arena, replay->key) = work->team ? -1 - work->team->number : work->bytes;
        if (!work->team)
            TS_PUSH(replay->arena, replay->key) = (int64_t)work->from << 32 | work->to;
    }
    return (size_t)replay->key.count * sizeof *replay->key.items;
}

static int64_t remembered_bytes(const memory *kept)
{
    /* Lists grow by doubling, and maps keep their keys. */
    return 4 * (kept->edges.count * (int64_t)(sizeof(edge) + sizeof(node)) +
                kept->works.count * (int64_t)sizeof(ts_work)) +
           2 * (kept->outcomes.count * (int64_t)sizeof(ts_outcome));
}

static void start_remembering(ts_replay *replay, int64_t now_ps)
{
    memory *kept = &replay->kept;
    if (remembered_bytes(kept) > MOST_BYTES && kept->path.count == 0)
        forget(replay);
    const int32_t count = replay->collected.count;
    const int64_t delay_ps = replay->node == IDLE ? 0 : now_ps - replay->node_ps;
    const size_t key_bytes = write_key(replay, delay_ps);
    int64_t *known = ts_map_slot(kept->edge_by_work, replay->key.items, key_bytes);
    if (*known >= 0) {
        follow(replay, (int32_t)*known);
    } else {
        catch_up(replay);
        start_really(replay, delay_ps, replay->collected.items, count);
        *known = add_edge(
            replay, (edge){delay_ps, kept->works.count, count, node_of_real_state(replay), true});
        for (int32_t i = 0; i < count; i++)
            TS_PUSH(kept->arena, kept->works) = replay->collected.items[i];
    }
    for (int32_t i = 0; i < count; i++)
        TS_PUSH(replay->arena, replay->tickets) = replay->collected.items[i].ticket;
    arrive_at(replay, kept->edges.items[*known].to, now_ps);
}

void ts_replay_start(ts_replay *replay, int64_t now_ps)
{
    if (replay->remembers && replay->collected.count > 0)
        start_remembering(replay, now_ps);
    for (int32_t i = 0; !replay->remembers && i < replay->collected.count; i++)
        ts_network_start(replay->network, now_ps, &replay->collected.items[i]);
    replay->collected.count = 0;
}

/* Has the real network show what comes of the present node within `span_ps`. */
static bool find_out(ts_replay *replay, int64_t span_ps)
{
    memory *kept = &replay->kept;
    ts_network *network = replay->network;
    catch_up(replay);
    if (!ts_network_advance(network,
                            span_ps == TS_NEVER ? TS_NEVER : replay->real_node_ps + span_ps)) {
        kept->nodes.items[replay->node].quiet_ps = span_ps;
        replay->real_left_node = true;
        return false;
    }
    const int32_t found =
        add_edge(replay, (edge){network->now_ps - replay->real_node_ps, kept->outcomes.count,
                                network->outcomes.count,
                                ts_network_is_idle(network) ? IDLE : add_node(kept), false});
    kept->nodes.items[replay->node].next = found;
    replay->real_node_ps = network->now_ps;
    for (int32_t i = 0; i < network->outcomes.count; i++) {
        ts_outcome outcome = network->outcomes.items[i];
        outcome.ticket = replay->real_started - outcome.ticket;
        TS_PUSH(kept->arena, kept->outcomes) = outcome;
    }
    return true;
}

static int64_t advance_remembering(ts_replay *replay, int64_t until_ps)
{
    memory *kept = &replay->kept;
    const int64_t span_ps = until_ps == TS_NEVER ? TS_NEVER : until_ps - replay->node_ps;
    const node here = kept->nodes.items[replay->node];
    if (here.next >= 0 && kept->edges.items[here.next].delay_ps <= span_ps)
        follow(replay, here.next);
    else if (here.next >= 0 || here.quiet_ps >= span_ps || !find_out(replay, span_ps))
        return TS_NEVER;
    const edge *taken = &kept->edges.items[kept->nodes.items[replay->node].next];
    replay->outcomes.count = 0;
    for (int32_t i = 0; i < taken->count; i++) {
        ts_outcome outcome = kept->outcomes.items[taken->first + i];
        outcome.ticket = replay->tickets.items[replay->tickets.count - outcome.ticket];
        TS_PUSH(replay->arena, replay->outcomes) = outcome;
    }
    arrive_at(replay, taken->to, ts_after(replay->node_ps, taken->delay_ps));
    return replay->node_ps;
}

int64_t ts_replay_advance(ts_replay *replay, int64_t until_ps, const ts_outcome_list **outcomes)
{
    *outcomes = replay->remembers ? &replay->outcomes : &replay->network->outcomes;
    if (replay->remembers)
        return advance_remembering(replay, until_ps);
    return ts_network_advance(replay->network, until_ps) ? replay->network->now_ps : TS_NEVER;
}
