/* An exchange's schedules, reduced to what takes time. */
#pragma once
#include "collective/action.h"

typedef enum ts_move_kind {
    TS_MOVE_SEND,
    TS_MOVE_RECEIVE,
    TS_MOVE_WORK,
    TS_MOVE_END, /* Of a lane. */
} ts_move_kind;

typedef struct ts_move {
    ts_move_kind kind;
    int32_t channel; /* Among the member's sending, or receiving, channels. */
    int64_t amount;  /* The bytes of a send; otherwise picoseconds on the adder. */
} ts_move;

/** A schedule without its peers. Members that act alike share one. */
typedef struct ts_routine {
    int32_t lane_count;
    const int32_t *lane_start; /* Into `moves`. */
    const ts_move *moves;
    int32_t move_count;
    int32_t send_count, receive_count; /* Channels. */
    const int64_t *sent_bytes;         /* On each sending channel. */
    int64_t message_count, received_bytes;
} ts_routine;

/** Messages on one channel arrive in the order in which they were sent. */
typedef struct ts_channel {
    int32_t peer, lane;
    ts_way way;
} ts_channel;

typedef struct ts_part {
    const ts_routine *routine;
    const ts_channel *sends, *receives;
} ts_part;

typedef struct ts_script ts_script;

ts_script *ts_script_create(ts_arena *arena, const ts_exchange *exchange);

const ts_exchange *ts_script_exchange(const ts_script *script);

/** Compiled when first asked for. */
const ts_part *ts_script_part(ts_script *script, int32_t member);

/** The number of a member's receiving channel, or -1 if it has no such one. */
int32_t ts_script_find_receive(ts_script *script, int32_t member, ts_channel channel);
