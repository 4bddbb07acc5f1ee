/* How libtpuslice reports failure. */
#pragma once

/** The values are also the command's exit statuses. */
typedef enum ts_status {
    TS_OK = 0,
    TS_ERR_HOST = 1,  /* The host failed: I/O or memory. */
    TS_ERR_INPUT = 2, /* A file or an argument is wrong. */
} ts_status;

/** What a job that could be read came to. The values are the command's exit statuses. */
typedef enum ts_verdict {
    TS_VERDICT_OK = 0,
    TS_VERDICT_HANG = 3, /* A deadlock or a race. */
    TS_VERDICT_OUT_OF_HBM = 4,
    TS_VERDICT_WRONG_VALUES = 5,
} ts_verdict;

typedef struct ts_error {
    ts_status status;
    char message[2048]; /* "file:line:column: error: cause; remedy", or "error: cause; remedy". */
} ts_error;
