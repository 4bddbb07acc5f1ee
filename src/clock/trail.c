#include "clock/trail.h"
#include "base/hash.h"
#include "clock/network.h"

static void hold(ts_trails *trails, int32_t history)
{
    if (history >= 0)
        trails->kept.items[history].holders++;
}

void ts_trail_release(ts_trails *trails, int32_t history)
{
    while (history >= 0 && --trails->kept.items[history].holders == 0) {
        TS_GIVE_BACK(trails->arena, trails->kept, history);
        history = trails->kept.items[history].cause.history;
    }
}

void ts_trail_restart(ts_trails *trails, ts_trail *trail, ts_cause cause, int32_t instruction,
                      int64_t now_ps)
{
    hold(trails, cause.history);
    ts_trail_release(trails, trail->cause.history);
    const ts_trail *before = &trails->kept.items[cause.history];
    trail->digest = ts_mix(ts_mix(before->digest + (uint64_t)now_ps) +
                           ((uint64_t)instruction << 42 ^ (uint64_t)before->end << 21 ^
                            (uint64_t)(cause.instruction + 1)));
    trail->cause = cause;
    trail->first = instruction;
    trail->start_ps = now_ps;
}

int32_t ts_trail_keep(ts_trails *trails, const ts_trail *trail, int32_t end)
{
    hold(trails, trail->cause.history);
    const int32_t history = TS_TAKE(trails->arena, trails->kept);
    ts_trail *kept = &trails->kept.items[history];
    *kept = *trail;
    kept->end = end;
    kept->holders = 1;
    return history;
}

static void append_trail(ts_arena *arena, const ts_trail *trail, const ts_program *program,
                         ts_timing *timing)
{
    const ts_cause *cause = &trail->cause;
    if (cause->instruction >= 0)
        TS_PUSH(arena, timing->critical_path) = (ts_path_entry){
            cause->instruction, trail->position, cause->start_ps, trail->start_ps, cause->link};
    int64_t now_ps = trail->start_ps;
    for (int32_t i = trail->first; i < trail->end; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (!ts_is_local(instruction->opcode) || !ts_executes(instruction, trail->position) ||
            instruction->cost.time_ps == 0)
            continue;
        const int64_t end_ps = now_ps + ts_slowed_ps(program->machine, trail->position,
                                                     instruction->cost.time_ps, (uint64_t)i);
        TS_PUSH(arena, timing->critical_path) =
            (ts_path_entry){i, trail->position, now_ps, end_ps, -1};
        now_ps = end_ps;
    }
}

void ts_trail_unwind(ts_arena *arena, const ts_trails *trails, int32_t history,
                     const ts_program *program, ts_timing *timing)
{
    ts_index_list backwards = {0};
    for (; history >= 0; history = trails->kept.items[history].cause.history)
        TS_PUSH(trails->arena, backwards) = history;
    for (int32_t i = backwards.count - 1; i >= 0; i--)
        append_trail(arena, &trails->kept.items[backwards.items[i]], program, timing);
}
