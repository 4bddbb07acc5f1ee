#include "runtime/lanes.h"
#include "base/parallel.h"
#include "collective/listing.h"
#include "runtime/host_traffic.h"
#include "runtime/pace.h"
#include <assert.h>
#include <string.h>

enum {
    SMALLEST_STRIPE_BYTES = 64 << 10,
};

typedef struct lane {
    const ts_member *member;
    int32_t number;
    int32_t next_move;
    bool waiting;
    ts_message_queue inbox;
    struct lane *next_ready;
} lane;

typedef struct exchange_run {
    ts_engine *engine;
    const ts_exchange *exchange;
    size_t element_bytes;
    const ts_listing **listings; /* For each member index that is here. */
    int32_t lane_count;
    lane *lanes; /* For each local device, each of its lanes. */
    /* Where no element changes its offset, threads may each run the schedule on a stripe of them.
     */
    int64_t stripe_begin, stripe_end;
} exchange_run;

/* Lanes that one thread drives to their ends. */
typedef struct crew {
    const exchange_run *run;
    ts_pool *pool;
    lane *ready; /* A stack, so that a message is read while it is still in the cache. */
    int64_t unfinished;
} crew;

static lane *lane_at(const exchange_run *run, int32_t position, int32_t number)
{
    const int32_t local = run->engine->tiling.local_of[position];
    return local < 0 ? NULL : &run->lanes[(int64_t)local * run->lane_count + number];
}

static int32_t position_of(const ts_exchange *exchange, int32_t group, int32_t index)
{
    const ts_groups *groups = exchange->request.groups;
    return groups->positions[group * groups->size + index];
}

static void make_ready(crew *team, lane *ready)
{
    ready->waiting = false;
    ready->next_ready = team->ready;
    team->ready = ready;
}

static void deliver(void *context, ts_message *message)
{
    crew *team = context;
    lane *target = lane_at(team->run, message->to, message->lane);
    ts_queue_add(&target->inbox, message);
    if (target->waiting)
        make_ready(team, target);
}

typedef enum passage {
    TAKE_OUT,
    PUT_IN,
    COMBINE_IN
} passage;

/* Moves the part of a region that lies in the stripe, from or to its place in `dense`. */
static void pass(const exchange_run *run, passage way, char *buffer, const ts_region *region,
                 char *dense)
{
    const size_t bytes = run->element_bytes;
    if (run->stripe_end == INT64_MAX && way == TAKE_OUT) {
        ts_region_gather(dense, buffer, region, bytes);
        return;
    }
    if (run->stripe_end == INT64_MAX && way == PUT_IN) {
        ts_region_scatter(buffer, region, dense, bytes);
        return;
    }
    ts_run_cursor runs;
    ts_runs_begin(&runs, region);
    for (int64_t at; ts_runs_next(&runs, &at); dense += (size_t)runs.length * bytes) {
        const int64_t first = ts_max(at, run->stripe_begin);
        const int64_t count = ts_min(at + runs.length, run->stripe_end) - first;
        if (count <= 0)
            continue;
        char *held = buffer + (size_t)first * bytes, *sent = dense + (size_t)(first - at) * bytes;
        if (way == COMBINE_IN)
            ts_combine(held, sent, count, run->exchange->request.dtype,
                       run->exchange->request.reduction);
        else
            memcpy(way == PUT_IN ? held : sent, way == PUT_IN ? sent : held, (size_t)count * bytes);
    }
}

static void send(crew *team, const lane *self, const ts_move *move, const ts_region *region)
{
    const exchange_run *run = team->run;
    const ts_member *member = self->member;
    ts_message head = {.from = member->part.position,
                       .to = position_of(run->exchange, member->group, move->peer),
                       .lane = self->number,
                       .way = (ts_way)move->way,
                       .instruction = (int32_t)(member->part.instruction -
                                                run->engine->program->instructions.items)};
    const lane *target = lane_at(run, head.to, head.lane);
    /* In a buffer that both share, the chunk is already where it is going. */
    if (!target || !run->exchange->in_place ||
        target->member->buffers[TS_BUFFER_DATA] != member->buffers[TS_BUFFER_DATA])
        head.bytes = ts_region_elements(region) * (int64_t)run->element_bytes;
    ts_message *message = ts_message_create(team->pool, &head);
    if (head.bytes > 0)
        pass(run, TAKE_OUT, member->buffers[move->buffer], region, ts_message_payload(message));
    ts_pace_stamp(run->engine->pace, message);
    if (target)
        deliver(team, message);
    else
        ts_transport_send(run->engine->transport, message);
}

static bool on_channel(const ts_message *message, const void *context)
{
    const ts_message *wanted = context;
    return message->from == wanted->from && message->way == wanted->way;
}

static bool receive(crew *team, lane *self, const ts_move *move, const ts_region *region)
{
    const exchange_run *run = team->run;
    const ts_message wanted = {.from = position_of(run->exchange, self->member->group, move->peer),
                               .way = (ts_way)move->way};
    ts_message *message = ts_queue_take(&self->inbox, on_channel, &wanted);
    if (!message)
        return false;
    ts_pace_message(run->engine->pace, message);
    if (message->bytes > 0) {
        assert(message->bytes == ts_region_elements(region) * (int64_t)run->element_bytes);
        pass(run, move->kind == TS_ACTION_RECEIVE_COMBINE ? COMBINE_IN : PUT_IN,
             self->member->buffers[move->buffer], region, ts_message_payload(message));
    }
    ts_pool_release(team->pool, message->block);
    return true;
}

static void move_locally(crew *team, const ts_member *member, const ts_move *move,
                         const ts_region *region)
{
    const exchange_run *run = team->run;
    ts_region source;
    ts_listing_region(run->listings[member->index], move->source, &source);
    /* By way of a copy, since the two regions may overlap. */
    ts_block *copy =
        ts_pool_take(team->pool, (size_t)ts_region_elements(&source) * run->element_bytes);
    pass(run, TAKE_OUT, member->buffers[move->source_buffer], &source, copy->data);
    pass(run, move->kind == TS_ACTION_COMBINE ? COMBINE_IN : PUT_IN, member->buffers[move->buffer],
         region, copy->data);
    ts_pool_release(team->pool, copy);
}

static void advance(crew *team, lane *self)
{
    const ts_listing *listing = team->run->listings[self->member->index];
    const ts_move_list moves = self->number < listing->lanes.count
                                   ? listing->lanes.items[self->number]
                                   : (ts_move_list){0};
    for (; moves.items && self->next_move < moves.count; self->next_move++) {
        const ts_move *move = &moves.items[self->next_move];
        ts_region region;
        ts_listing_region(listing, move->region, &region);
        if (move->kind == TS_ACTION_SEND) {
            send(team, self, move, &region);
        } else if (move->kind == TS_ACTION_COPY || move->kind == TS_ACTION_COMBINE) {
            move_locally(team, self->member, move, &region);
        } else if (!receive(team, self, move, &region)) {
            self->waiting = true;
            return;
        }
    }
    team->unfinished--;
}

static void enlist(crew *team, lane *recruit)
{
    if (recruit->member) {
        make_ready(team, recruit);
        team->unfinished++;
    }
}

static void drive(crew *team)
{
    ts_world *world = team->run->engine->world;
    for (double idle_since_s = 0; team->unfinished > 0;) {
        lane *next = team->ready;
        if (next) {
            team->ready = next->next_ready;
            advance(team, next);
            idle_since_s = 0;
        } else {
            assert(world->size > 1 && "the clock let a schedule pass that cannot end");
            ts_world_idle(world, &idle_since_s);
        }
    }
}

/* With no other rank to hear from, each lane of each group in each stripe is independent work. */
static void drive_group_lane(void *context, int64_t index, int thread)
{
    const exchange_run *stripes = context;
    const int64_t each = (int64_t)stripes->exchange->request.groups->count * stripes->lane_count;
    const exchange_run *run = &stripes[index / each];
    index %= each;
    crew team = {.run = run, .pool = run->engine->workers[thread].pool};
    const int32_t group = (int32_t)(index / run->lane_count);
    for (int32_t member = 0; member < run->exchange->request.groups->size; member++)
        enlist(&team, lane_at(run, position_of(run->exchange, group, member),
                              (int32_t)(index % run->lane_count)));
    drive(&team);
}

static void prepare(exchange_run *run, const ts_member *members, int32_t count)
{
    ts_arena *arena = run->engine->wave_arena;
    run->listings = TS_NEW_ARRAY(arena, const ts_listing *, run->exchange->request.groups->size);
    for (int32_t i = 0; i < count; i++) {
        const ts_listing **listing = &run->listings[members[i].index];
        if (!*listing)
            *listing = ts_listing_compile(arena, run->exchange, members[i].index);
        run->lane_count = (int32_t)ts_max(run->lane_count, (*listing)->lanes.count);
    }
    run->lanes =
        TS_NEW_ARRAY(arena, lane, (int64_t)run->engine->tiling.local_count * run->lane_count);
    for (int32_t i = 0; i < count; i++)
        for (int32_t number = 0; number < run->lane_count; number++)
            run->lanes[(int64_t)members[i].part.local * run->lane_count + number] =
                (lane){.member = &members[i], .number = number};
}

static bool keeps_offsets(const ts_exchange *exchange)
{
    return exchange->in_place || (ts_kind_reduces(exchange->request.kind) &&
                                  !exchange->request.custom && exchange->scratch_elements == 0);
}

static void run_alone(const exchange_run *whole, int32_t count)
{
    const ts_exchange *exchange = whole->exchange;
    const int threads = ts_engine_threads_for(whole->engine, (size_t)(exchange->bytes * count));
    const int64_t each = (int64_t)exchange->request.groups->count * whole->lane_count;
    const int64_t elements = exchange->request.elements;
    const int64_t stripe_count =
        keeps_offsets(exchange)
            ? ts_max(1, ts_min(threads / ts_max(each, 1), exchange->bytes / SMALLEST_STRIPE_BYTES))
            : 1;
    ts_arena *arena = whole->engine->wave_arena;
    exchange_run *stripes = TS_NEW_ARRAY(arena, exchange_run, stripe_count);
    stripes[0] = *whole;
    for (int64_t i = 0; i < stripe_count && stripe_count > 1; i++) {
        stripes[i] = *whole;
        stripes[i].lanes = ts_duplicate(
            arena, whole->lanes, (int64_t)whole->engine->tiling.local_count * whole->lane_count,
            sizeof(lane));
        stripes[i].stripe_begin = elements * i / stripe_count;
        stripes[i].stripe_end = elements * (i + 1) / stripe_count;
    }
    ts_parallel_for(threads, stripe_count * each, drive_group_lane, stripes);
}

void ts_run_lanes(ts_engine *engine, const ts_exchange *exchange, const ts_member *members,
                  int32_t count)
{
    exchange_run run = {.engine = engine,
                        .exchange = exchange,
                        .element_bytes = ts_dtype_host_bytes(exchange->request.dtype),
                        .stripe_end = INT64_MAX};
    prepare(&run, members, count);
    if (engine->world->size == 1 && !engine->pace) {
        run_alone(&run, count);
        return;
    }
    crew team = {.run = &run, .pool = engine->pool};
    for (int64_t i = 0; i < (int64_t)engine->tiling.local_count * run.lane_count; i++)
        enlist(&team, &run.lanes[i]);
    ts_transport_begin(engine->transport, deliver, &team);
    drive(&team);
    ts_transport_end(engine->transport);
}
