/* Injects modelled delays into real time. With a null pace, these do nothing. */
#pragma once
#include "clock/clock.h"
#include "runtime/message.h"
#include "runtime/world.h"

typedef struct ts_pace ts_pace;

/** Collective. Rank 0 runs the clock and shares when each message and instruction is due. */
ts_status ts_pace_create(ts_arena *arena, ts_world *world, const ts_program *program, double factor,
                         ts_pace **pace, ts_error *err);

/** Modelled time zero is now. */
void ts_pace_start(ts_pace *pace);

/** Sets when a message is due. Call it for each one that a device sends, in order. */
void ts_pace_stamp(ts_pace *pace, ts_message *message);

/* Each returns no earlier than what it names is due. */
void ts_pace_message(const ts_pace *pace, const ts_message *message);
void ts_pace_instruction(const ts_pace *pace, int32_t instruction);
void ts_pace_end(const ts_pace *pace);
