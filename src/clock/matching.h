/* Which instructions of different devices meet: shared by the timed and the untimed execution. */
#pragma once
#include "program/program.h"

/** Whether devices must wait for a collective to start: the program differs by device, or has
 *  transfers. In any other program, all devices issue the same collectives in the same order. */
bool ts_program_can_diverge(const ts_program *program);

/** A mailbox holds, in order, what one position sends to another in one shape and dtype. */
typedef struct ts_mailboxes {
    int32_t count;
    const int32_t **of; /* For each send or receive instruction, then each position; or -1. */
} ts_mailboxes;

ts_mailboxes ts_program_mailboxes(ts_arena *arena, const ts_program *program);

/** The first instruction at or after `from` that a position executes, or else their count. */
static inline int32_t ts_next_executed(const ts_program *program, int32_t position, int32_t from)
{
    while (from < program->instructions.count &&
           !ts_executes(&program->instructions.items[from], position))
        from++;
    return from;
}

/** The value that a send, receive or remote_copy carries. */
const ts_value *ts_transfer_value(const ts_program *program, const ts_instruction *instruction);

/** 0 for a signal. */
int64_t ts_transfer_bytes(const ts_program *program, const ts_instruction *instruction);

/** What a signal or remote_copy adds to a semaphore. */
int64_t ts_transfer_amount(const ts_program *program, const ts_instruction *instruction);

/** The other end of a transfer, or -1 where it does nothing. A wait's is the position itself. */
static inline int32_t ts_transfer_peer(const ts_instruction *instruction, int32_t position)
{
    const int32_t *peer_of = instruction->transfer->peer_of;
    const int32_t peer = peer_of ? peer_of[position] : position;
    return instruction->opcode == TS_OP_WAIT && peer >= 0 ? position : peer;
}
