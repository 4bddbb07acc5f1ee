/* Executes a program with real values. */
#pragma once
#include "clock/clock.h"
#include "runtime/world.h"

#define TS_MAX_PACE 1e12

typedef struct ts_run_options {
    const char *output_dir; /* Null to write nothing. */
    double pace;            /* Host seconds for each modelled second, or 0. */
    bool verify;
    bool private_buffers; /* No two devices share a gathered buffer, so every chunk is copied. */
} ts_run_options;

/** What a step's rounding changed, over all devices and rounds. */
typedef struct ts_added_error {
    double largest;
    double squares, value_squares; /* Sums, of the errors and of the exact values. */
} ts_added_error;

/** The same on every rank. */
typedef struct ts_run_result {
    int32_t ranks, threads;
    const char *kernel;
    bool verified;                      /* It was checked, ran to the end, and all was right. */
    int64_t wrong_count;                /* Checks that failed. */
    int32_t wrong_instruction;          /* The first, or -1. */
    const uint64_t *checksums;          /* For each output; null if the program hung. */
    const char *const *files;           /* For each output; null if none was written. */
    const ts_added_error *added_errors; /* For each step; null if none quantizes. */
    /* Host time, on the slowest rank. */
    double inputs_s, execute_s, verify_s, outputs_s;
} ts_run_result;

/** Collective. Whether the ranks can tile the slice, and the hosts' memory hold the program. Either
 *  failure is bad input; `too_large` tells them apart. */
ts_status ts_run_admit(ts_arena *arena, ts_world *world, const ts_program *program,
                       const ts_run_options *options, bool *too_large, ts_error *err);

/** Collective; admits the program first. Every rank passes the same program, and rank 0 its timing.
 *  A program that hangs is executed up to the stuck point, and writes nothing. */
ts_status ts_run_program(ts_arena *arena, ts_world *world, const ts_program *program,
                         const ts_timing *timing, const ts_run_options *options,
                         ts_run_result *result, ts_error *err);
