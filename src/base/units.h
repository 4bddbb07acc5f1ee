/* Modelled time, host time, and figures written for people. */
#pragma once
#include <stdint.h>

#define TS_PS_PER_US INT64_C(1000000)

/** About 26 days. No modelled time is larger, so adding two or three cannot overflow. */
#define TS_MAX_PS (INT64_MAX / 4)

/** Rounds up, and sticks at TS_MAX_PS. */
int64_t ts_ps_from_seconds(double seconds);

static inline double ts_us_from_ps(int64_t ps)
{
    return (double)ps / (double)TS_PS_PER_US;
}

/** The host's monotonic clock. */
double ts_host_seconds(void);
void ts_host_sleep(double seconds);

/** Short text by value, to use in place: printf("%s", ts_bytes_label(n).text). */
typedef struct ts_label {
    char text[48];
} ts_label;

ts_label ts_bytes_label(int64_t bytes);     /* "1.50 MiB" */
ts_label ts_time_label(int64_t ps);         /* "12.3 us" */
ts_label ts_rate_label(double bytes_per_s); /* "45.0 GB/s" */
ts_label ts_flops_label(double flops);      /* "137 GFLOP" */
