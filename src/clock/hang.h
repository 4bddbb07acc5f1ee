/* Why a program cannot end, or cannot be trusted. */
#pragma once
#include "program/program.h"

typedef enum ts_hang_kind {
    TS_HANG_BUFFER_CYCLE,
    TS_HANG_WAIT_CYCLE,
    TS_HANG_MISSING_PEER,
    TS_HANG_NO_LINK,        /* A neighbors_only message between chips that are not neighbours. */
    TS_HANG_STARVED_WAIT,   /* A semaphore that can never reach its amount. */
    TS_HANG_SEMAPHORE_LEFT, /* This and the next have the status `race`, not `deadlock`. */
    TS_HANG_RACE,
    TS_HANG_KIND_COUNT,
} ts_hang_kind;

extern const char *const ts_hang_kind_names[TS_HANG_KIND_COUNT];

typedef TS_LIST(int32_t) ts_index_list;

/** Devices that are stuck alike; in a race, those that take part. */
typedef struct ts_blocked {
    ts_index_list positions;
    int32_t instruction;
    ts_index_list waits_for; /* Positions; those that the first of them waits for. */
    const char *text;        /* "chips 0-6 wait in all_reduce over x for chip 7" */
} ts_blocked;

typedef struct ts_hang {
    ts_hang_kind kind;
    int64_t time_ps;
    ts_index_list cycle; /* Links for a buffer cycle, and otherwise positions. */
    TS_LIST(ts_blocked) blocked;
    ts_index_list absent; /* Positions that will never do what others wait for. */
    /* Whole sentences that name chips, not positions, and steps with file and line. */
    const char *cause;
    const char *divergence; /* The first place where the devices' programs differ, or null. */
    const char *remedy;
} ts_hang;
