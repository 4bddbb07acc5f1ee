#include "runtime/pace.h"
#include "base/hash.h"
#include "base/units.h"
#include "runtime/host_traffic.h"

/* One message: its channel, and how many went before it there. */
typedef struct message_key {
    int32_t instruction, from, to, lane, way, ordinal;
} message_key;

typedef struct arrival {
    message_key key;
    int64_t due_ps;
} arrival;

struct ts_pace {
    ts_arena *arena;
    ts_world *world;
    const ts_program *program;
    double factor, start_s;
    TS_LIST(arrival) arrivals;
    ts_map *due_ps, *sent;
    int64_t *ends_ps; /* For each instruction, and then the program. */
};

static message_key numbered(ts_map *counts, message_key key)
{
    int64_t *count = ts_map_slot(counts, &key, sizeof key);
    key.ordinal = (int32_t)++ * count;
    return key;
}

static void record(void *context, const ts_message_event *event)
{
    ts_pace *pace = context;
    const message_key key = {event->instruction, event->from,         event->to,
                             event->lane,        (int32_t)event->way, 0};
    TS_PUSH(pace->arena, pace->arrivals) = (arrival){key, event->arrived_ps};
}

static ts_status observe_clock(void *context, ts_error *err)
{
    ts_pace *pace = context;
    const int32_t count = pace->program->instructions.count;
    pace->ends_ps = TS_NEW_ARRAY(pace->arena, int64_t, count + 1);
    if (pace->world->rank != 0)
        return TS_OK;
    const ts_observer observer = {.context = pace, .message = record};
    ts_timing timing;
    TS_TRY(ts_clock_run(pace->arena, pace->program, &(ts_clock_options){.observer = &observer},
                        &timing, err));
    for (int32_t i = 0; i < count; i++)
        pace->ends_ps[i] = timing.instructions[i].end_ps;
    pace->ends_ps[count] = timing.time_ps;
    return TS_OK;
}

ts_status ts_pace_create(ts_arena *arena, ts_world *world, const ts_program *program, double factor,
                         ts_pace **pace, ts_error *err)
{
    ts_pace *made = *pace = TS_NEW(arena, ts_pace);
    *made = (ts_pace){.arena = arena, .world = world, .program = program, .factor = factor};
    TS_TRY(ts_world_attempt(world, observe_clock, made, err));
    ts_world_broadcast(world, made->ends_ps,
                       (size_t)(program->instructions.count + 1) * sizeof *made->ends_ps);
    int32_t count = made->arrivals.count;
    ts_world_broadcast(world, &count, sizeof count);
    arrival *arrivals = ts_resize(arena, made->arrivals.items, count, sizeof *arrivals);
    ts_world_broadcast(world, arrivals, (size_t)count * sizeof *arrivals);

    ts_map *arrived = ts_map_create(arena);
    made->due_ps = ts_map_create(arena);
    made->sent = ts_map_create(arena);
    for (int32_t i = 0; i < count; i++) {
        const message_key key = numbered(arrived, arrivals[i].key);
        *ts_map_slot(made->due_ps, &key, sizeof key) = arrivals[i].due_ps;
    }
    return TS_OK;
}

void ts_pace_start(ts_pace *pace)
{
    if (pace)
        pace->start_s = ts_host_seconds();
}

void ts_pace_stamp(ts_pace *pace, ts_message *message)
{
    if (!pace)
        return;
    const message_key key =
        numbered(pace->sent, (message_key){message->instruction, message->from, message->to,
                                           message->lane, (int32_t)message->way, 0});
    message->due_ps = ts_map_find(pace->due_ps, &key, sizeof key);
}

static void wait_until(const ts_pace *pace, int64_t due_ps)
{
    const double due_s = pace->start_s + pace->factor * 1e-12 * (double)due_ps;
    for (double idle_since_s = 0; ts_host_seconds() < due_s;)
        ts_world_idle(pace->world, &idle_since_s);
}

void ts_pace_message(const ts_pace *pace, const ts_message *message)
{
    if (pace)
        wait_until(pace, message->due_ps);
}

void ts_pace_instruction(const ts_pace *pace, int32_t instruction)
{
    if (pace)
        wait_until(pace, pace->ends_ps[instruction]);
}

void ts_pace_end(const ts_pace *pace)
{
    if (pace)
        wait_until(pace, pace->ends_ps[pace->program->instructions.count]);
}
