#include "clock/script.h"
#include "base/hash.h"
#include "base/numbers.h"
#include <stdlib.h>

/* An action as it is compared between members. It has no padding. */
typedef struct noted_action {
    unsigned kind : 3;
    unsigned channel : 29;
    int32_t lane;
    int64_t bytes;
} noted_action;

/* The channels of one direction, for the member being compiled. */
typedef struct channel_table {
    TS_LIST(ts_channel) channels;
    TS_LIST(int32_t) earlier; /* For each channel, 1 + the one before it with that peer. */
    int32_t *latest;          /* For each peer, 1 + its last channel. */
} channel_table;

typedef struct numbered_channel {
    ts_channel channel;
    int32_t number;
} numbered_channel;

struct ts_script {
    ts_arena *arena;
    const ts_exchange *exchange;
    ts_part *parts;
    numbered_channel **sorted_receives; /* For each member, once needed. */
    ts_map *routine_numbers;
    TS_LIST(const ts_routine *) routines;
    TS_LIST(noted_action) actions;
    channel_table sends, receives;
};

ts_script *ts_script_create(ts_arena *arena, const ts_exchange *exchange)
{
    const int32_t size = exchange->request.groups->size;
    ts_script *script = TS_NEW(arena, ts_script);
    *script = (ts_script){.arena = arena,
                          .exchange = exchange,
                          .parts = TS_NEW_ARRAY(arena, ts_part, size),
                          .sorted_receives = TS_NEW_ARRAY(arena, numbered_channel *, size),
                          .routine_numbers = ts_map_create(arena),
                          .sends.latest = TS_NEW_ARRAY(arena, int32_t, size),
                          .receives.latest = TS_NEW_ARRAY(arena, int32_t, size)};
    return script;
}

const ts_exchange *ts_script_exchange(const ts_script *script)
{
    return script->exchange;
}

static int32_t channel_number(ts_arena *arena, channel_table *table, const ts_action *action)
{
    for (int32_t at = table->latest[action->peer]; at > 0; at = table->earlier.items[at - 1]) {
        const ts_channel *channel = &table->channels.items[at - 1];
        if (channel->lane == action->lane && channel->way == action->way)
            return at - 1;
    }
    TS_PUSH(arena, table->channels) = (ts_channel){action->peer, action->lane, action->way};
    TS_PUSH(arena, table->earlier) = table->latest[action->peer];
    table->latest[action->peer] = table->channels.count;
    return table->channels.count - 1;
}

static const ts_channel *take_channels(ts_arena *arena, channel_table *table)
{
    const int32_t count = table->channels.count;
    for (int32_t i = 0; i < count; i++)
        table->latest[table->channels.items[i].peer] = 0;
    table->channels.count = table->earlier.count = 0;
    return ts_duplicate(arena, table->channels.items, count, sizeof(ts_channel));
}

static void note_action(void *context, const ts_action *action)
{
    ts_script *script = context;
    int32_t channel = 0;
    if (action->kind == TS_ACTION_SEND)
        channel = channel_number(script->arena, &script->sends, action);
    else if (action->kind == TS_ACTION_RECEIVE || action->kind == TS_ACTION_RECEIVE_COMBINE)
        channel = channel_number(script->arena, &script->receives, action);
    TS_PUSH(script->arena, script->actions) = (noted_action){
        action->kind & 7U, (unsigned)channel & 0x1fffffffU, action->lane, action->timed_bytes};
}

static ts_move move_for(const ts_machine *machine, const noted_action *action)
{
    const int32_t channel = (int32_t)action->channel;
    switch ((ts_action_kind)action->kind) {
    case TS_ACTION_SEND:
        return (ts_move){TS_MOVE_SEND, channel, action->bytes};
    case TS_ACTION_RECEIVE:
        return (ts_move){TS_MOVE_RECEIVE, channel, 0};
    case TS_ACTION_RECEIVE_COMBINE:
        return (ts_move){TS_MOVE_RECEIVE, channel, ts_combine_ps(machine, action->bytes)};
    case TS_ACTION_COPY:
        return (ts_move){TS_MOVE_WORK, 0, ts_copy_ps(machine, action->bytes)};
    default:
        return (ts_move){TS_MOVE_WORK, 0, ts_combine_ps(machine, action->bytes)};
    }
}

static const ts_routine *build_routine(const ts_script *script)
{
    const noted_action *actions = script->actions.items;
    const int32_t count = script->actions.count;
    int32_t lanes = 1;
    for (int32_t i = 0; i < count; i++)
        lanes = (int32_t)ts_max(lanes, actions[i].lane + 1);
    ts_move *moves = TS_NEW_ARRAY(script->arena, ts_move, count + lanes);
    int32_t *start = TS_NEW_ARRAY(script->arena, int32_t, lanes);
    int64_t *sent_bytes = TS_NEW_ARRAY(script->arena, int64_t, script->sends.channels.count);
    ts_routine *routine = TS_NEW(script->arena, ts_routine);
    *routine = (ts_routine){.lane_count = lanes,
                            .lane_start = start,
                            .moves = moves,
                            .move_count = count + lanes,
                            .send_count = script->sends.channels.count,
                            .receive_count = script->receives.channels.count,
                            .sent_bytes = sent_bytes};

    /* Each lane is filled backwards from its end, which leaves `start` right. */
    for (int32_t i = 0; i < count; i++)
        start[actions[i].lane]++;
    for (int32_t lane = 0; lane < lanes; lane++) {
        start[lane] += lane > 0 ? start[lane - 1] + 1 : 0;
        moves[start[lane]].kind = TS_MOVE_END;
    }
    for (int32_t i = count - 1; i >= 0; i--) {
        const ts_move move = move_for(script->exchange->machine, &actions[i]);
        moves[--start[actions[i].lane]] = move;
        if (move.kind == TS_MOVE_SEND) {
            routine->message_count++;
            sent_bytes[move.channel] = ts_add_capped(sent_bytes[move.channel], move.amount);
        } else if (move.kind == TS_MOVE_RECEIVE) {
            routine->received_bytes = ts_add_capped(routine->received_bytes, actions[i].bytes);
        }
    }
    return routine;
}

const ts_part *ts_script_part(ts_script *script, int32_t member)
{
    ts_part *part = &script->parts[member];
    if (part->routine)
        return part;
    script->actions.count = 0;
    ts_exchange_visit(script->exchange, member, note_action, script);
    const size_t bytes = (size_t)script->actions.count * sizeof(noted_action);
    int64_t *number =
        ts_map_slot(script->routine_numbers, bytes ? (void *)script->actions.items : "", bytes);
    if (*number < 0) {
        *number = script->routines.count;
        const ts_routine *routine = build_routine(script);
        TS_PUSH(script->arena, script->routines) = routine;
    }
    *part = (ts_part){script->routines.items[*number], take_channels(script->arena, &script->sends),
                      take_channels(script->arena, &script->receives)};
    return part;
}

static int compare_channels(const void *left, const void *right)
{
    const ts_channel *a = left, *b = right;
    if (a->peer != b->peer)
        return a->peer - b->peer;
    return a->lane != b->lane ? a->lane - b->lane : (int)a->way - (int)b->way;
}

int32_t ts_script_find_receive(ts_script *script, int32_t member, ts_channel channel)
{
    const ts_part *part = ts_script_part(script, member);
    const int32_t count = part->routine->receive_count;
    numbered_channel *sorted = script->sorted_receives[member];
    if (!sorted) {
        sorted = TS_NEW_ARRAY(script->arena, numbered_channel, count);
        for (int32_t i = 0; i < count; i++)
            sorted[i] = (numbered_channel){part->receives[i], i};
        qsort(sorted, (size_t)count, sizeof *sorted, compare_channels);
        script->sorted_receives[member] = sorted;
    }
    const numbered_channel *found =
        bsearch(&channel, sorted, (size_t)count, sizeof *sorted, compare_channels);
    return found ? found->number : -1;
}
