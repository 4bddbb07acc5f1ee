/* An exchange laid on a cell: who meets whom, and where each channel leads. */
#pragma once
#include "clock/cell.h"
#include "clock/script.h"

typedef struct ts_wire {
    ts_trip trip;
    int32_t seat;    /* The receiver's. */
    int32_t channel; /* The receiver's; -1 if it never receives these messages. */
    int32_t lane;
    bool cut; /* It would need forwarding, which the exchange forbids. */
} ts_wire;

/** A device's place in a team. */
typedef struct ts_seat {
    int32_t device;
    int32_t first_lane, first_channel; /* Among the team's lanes, and its receiving channels. */
    const ts_routine *routine;
    const ts_wire *wires; /* For each sending channel. */
} ts_seat;

/** The devices that stand for one group, and for all its images. */
typedef struct ts_team {
    int32_t number; /* Among the teams of all circuits. */
    int32_t seat_count, lane_count, channel_count;
    ts_seat *seats;
    int32_t cut_from, cut_to; /* The chips at the ends of a wire that is cut, or -1. */
    bool has_first_device;
} ts_team;

typedef struct ts_circuit {
    int32_t team_count;
    ts_team *teams;
    int32_t *team_of, *seat_of; /* For each device; the team is -1 outside every group. */
} ts_circuit;

/** Its teams are numbered from `first_team`. */
ts_circuit ts_circuit_lay(ts_arena *arena, const ts_cell *cell, ts_script *script,
                          int32_t first_team);
