#include "clock/diagnosis.h"

static const char *describe_blocked(ts_speaker speaker, const ts_stuck *stuck,
                                    const ts_blocked *blocked)
{
    const ts_index_list positions = blocked->positions;
    ts_text text = ts_text_in(speaker.arena);
    ts_append(&text, "%s wait%s in %s", ts_say_chips(speaker, positions), ts_verb_ending(positions),
              ts_say_step(speaker, blocked->instruction));
    if (blocked->waits_for.count == 0)
        return text.chars;
    bool alike = true;
    for (int32_t i = 1; i < positions.count; i++) {
        const ts_index_list *own = &stuck[positions.items[i]].waits_for;
        alike &= own->items == blocked->waits_for.items ||
                 (own->count == 1 && blocked->waits_for.count == 1 &&
                  own->items[0] == blocked->waits_for.items[0]);
    }
    if (!alike)
        ts_append(&text, ": %s", ts_say_chip(speaker, positions.items[0]));
    ts_append(&text, " for %s%s", ts_say_chips(speaker, blocked->waits_for),
              alike ? "" : ", and so on");
    return text.chars;
}

void ts_hang_list_blocked(ts_speaker speaker, const ts_stuck *stuck, ts_hang *hang)
{
    const ts_program *program = speaker.program;
    ts_index_list *at = TS_NEW_ARRAY(speaker.arena, ts_index_list, program->instructions.count);
    for (int32_t position = 0; position < program->machine->device_count; position++)
        if (stuck[position].instruction >= 0)
            TS_PUSH(speaker.arena, at[stuck[position].instruction]) = position;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        if (at[i].count == 0)
            continue;
        ts_blocked blocked = {at[i], i, stuck[at[i].items[0]].waits_for, NULL};
        blocked.text = describe_blocked(speaker, stuck, &blocked);
        TS_PUSH(speaker.arena, hang->blocked) = blocked;
    }
    ts_free(at);
}

static int64_t standstill_ps(const ts_engine *engine)
{
    int64_t time_ps = engine->now_ps;
    for (int32_t device = 0; device < engine->cell->device_count; device++)
        time_ps = ts_max(time_ps, engine->devices[device].free_ps);
    return time_ps;
}

ts_status ts_diagnose(ts_arena *arena, const ts_engine *engine, ts_error *err)
{
    const ts_speaker speaker = {arena, engine->program};
    ts_hang hang = {.time_ps = standstill_ps(engine)};
    if (ts_find_stalled_network(speaker, engine, &hang)) {
        if (hang.blocked.count > 0)
            engine->timing->sound_instructions = hang.blocked.items[0].instruction;
    } else if (engine->can_diverge) {
        ts_walk walk = ts_walk_create(engine->arena, engine->program);
        ts_walk_settle(&walk, -1);
        if (ts_find_deadlock(speaker, &walk, &hang))
            hang.divergence = ts_find_divergence(speaker);
        else
            TS_TRY(ts_find_race(speaker, &walk, &hang, err));
    }
    if (hang.cause)
        engine->timing->hang = ts_duplicate(arena, &hang, 1, sizeof hang);
    return TS_OK;
}
