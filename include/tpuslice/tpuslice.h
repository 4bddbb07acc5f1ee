/* Estimating and running jobs from C. */
#pragma once
#include "tpuslice/error.h"
#include <stdbool.h>
#include <stdio.h>

/** As the command's options. Zeroed gives its defaults. */
typedef struct ts_job_options {
    const char *topology;
    const char *const *settings; /* KEY.PATH=YAML_VALUE, ending with a null. */
    /* Only for a run. */
    const char *output_dir;
    double pace;
    bool no_verify;
} ts_job_options;

/** A job's report. Free it with ts_result_free. */
typedef struct ts_result ts_result;

/** `options` may be null. A job that hangs or does not fit gives TS_OK, and a result that says so.
 *  Estimates are safe from several threads. */
ts_status ts_estimate_file(const char *path, const ts_job_options *options, ts_result **result,
                           ts_error *err);
/** Under mpirun, every rank calls it, and only rank 0 gets the report's figures. It starts and ends
 *  MPI unless you have started it, so call MPI_Init yourself to run more than one job. */
ts_status ts_run_file(const char *path, const ts_job_options *options, ts_result **result,
                      ts_error *err);

ts_verdict ts_result_verdict(const ts_result *result);
/** The value at a dotted path of the report, such as "time_us" or "hbm.peak_bytes"; NaN or null if
 *  there is no such number or text. */
double ts_result_number(const ts_result *result, const char *path);
const char *ts_result_text(const ts_result *result, const char *path);
/** What the command prints, without or with --json. */
ts_status ts_result_print(const ts_result *result, bool json, FILE *out, ts_error *err);
/** Null is allowed. */
void ts_result_free(ts_result *result);
