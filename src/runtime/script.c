#include "runtime/script.h"

static int32_t pack(ts_script *script, const ts_region *region)
{
    const int32_t packed_at = script->regions.count;
    TS_PUSH(script->arena, script->regions) = region->rank;
    TS_PUSH(script->arena, script->regions) = region->offset;
    for (int d = 0; d < region->rank; d++) {
        TS_PUSH(script->arena, script->regions) = region->counts[d];
        TS_PUSH(script->arena, script->regions) = region->strides[d];
    }
    return packed_at;
}

void ts_script_region(const ts_script *script, int32_t packed_at, ts_region *region)
{
    const int64_t *word = &script->regions.items[packed_at];
    region->rank = (int)*word++;
    region->offset = *word++;
    for (int d = 0; d < region->rank; d++) {
        region->counts[d] = *word++;
        region->strides[d] = *word++;
    }
}

static void add_action(void *context, const ts_action *action)
{
    ts_script *script = context;
    ts_move move = {.kind = (uint8_t)action->kind,
                    .way = (uint8_t)action->way,
                    .buffer = (uint8_t)action->buffer,
                    .source_buffer = (uint8_t)action->source_buffer,
                    .peer = action->peer,
                    .region = pack(script, action->region)};
    if (action->kind == TS_ACTION_COPY || action->kind == TS_ACTION_COMBINE)
        move.source = pack(script, action->source);
    while (script->lanes.count <= action->lane)
        TS_PUSH(script->arena, script->lanes) = (ts_move_list){0};
    TS_PUSH(script->arena, script->lanes.items[action->lane]) = move;
}

ts_script *ts_script_compile(ts_arena *arena, const ts_exchange *exchange, int32_t member)
{
    ts_script *script = TS_NEW(arena, ts_script);
    script->arena = arena;
    ts_exchange_visit(exchange, member, add_action, script);
    return script;
}
