/* Finding out, once no event is left, whether a program ended well, and if not, why. */
#pragma once
#include "clock/engine.h"
#include "clock/phrases.h"
#include "clock/walk.h"

/** Sets the timing's `hang` and `sound_instructions`. Fails past the limit of the race check. */
ts_status ts_diagnose(ts_arena *arena, const ts_engine *engine, ts_error *err);

/** Where each position is stuck, and for whom it waits. */
typedef struct ts_stuck {
    int32_t instruction; /* -1 if it is not stuck. */
    ts_index_list waits_for;
} ts_stuck;

/** Groups positions by the instruction that they are stuck at. */
void ts_hang_list_blocked(ts_speaker speaker, const ts_stuck *stuck, ts_hang *hang);

/** Each of these fills in the hang and gives true, if it finds its kind of fault. */
bool ts_find_stalled_network(ts_speaker speaker, const ts_engine *engine, ts_hang *hang);
bool ts_find_deadlock(ts_speaker speaker, const ts_walk *settled, ts_hang *hang);

/** For a program that ends, and whose walk has settled. Leaves a null cause if all is well. */
ts_status ts_find_race(ts_speaker speaker, ts_walk *walk, ts_hang *hang, ts_error *err);

/** The first place where the devices' programs differ in how they communicate, or null. */
const char *ts_find_divergence(ts_speaker speaker);
