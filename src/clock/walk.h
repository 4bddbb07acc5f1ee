/* A program executed without time, where whatever is sent arrives at once. Each mailbox and
 * semaphore has one reader, so a step that is possible stays possible: every order of steps ends
 * in the same place. */
#pragma once
#include "clock/matching.h"

typedef struct ts_walk {
    const ts_program *program;
    ts_mailboxes mailboxes;
    int32_t *first_meeting; /* For each exchange; a meeting is one of its groups. */
    int32_t meeting_count;
    int32_t *cursors;    /* For each position, its next instruction. */
    int32_t *present;    /* For each meeting, the members whose cursor is at it. */
    int32_t *letters;    /* In each mailbox. */
    int64_t *semaphores; /* At position * semaphore count + semaphore. */
    int32_t *woken;      /* Positions that may be able to go on. */
    int32_t woken_count;
    bool *is_woken;
    /* If set, called when a position is about to issue a remote_copy. */
    void (*copying)(void *context, int32_t position);
    void *context;
} ts_walk;

ts_walk ts_walk_create(ts_arena *arena, const ts_program *program);
void ts_walk_restart(ts_walk *walk);

/** The meeting at a position's cursor, or -1. */
int32_t ts_walk_meeting(const ts_walk *walk, int32_t position);

/** The instruction at a position's cursor, or null at the end. */
const ts_instruction *ts_walk_next(const ts_walk *walk, int32_t position);

bool ts_walk_can_pass(const ts_walk *walk, int32_t position);

/** Those who pass a position's next instruction together: its group, or else itself. */
const int32_t *ts_walk_company(const ts_walk *walk, const int32_t *position, int32_t *count);

/** Executes one position's next instruction. A group's members must all pass, one after another. */
void ts_walk_pass(ts_walk *walk, int32_t position);

/** Passes a position's next instruction with its company, and lets ts_walk_settle follow up. */
void ts_walk_step(ts_walk *walk, int32_t position);

/** Goes on until nobody can, while the position `held`, if not -1, stays where it is. */
void ts_walk_settle(ts_walk *walk, int32_t held);

static inline int64_t *ts_walk_semaphore(const ts_walk *walk, int32_t position, int32_t semaphore)
{
    return &walk->semaphores[(int64_t)position * walk->program->semaphores.count + semaphore];
}
