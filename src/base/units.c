#include "base/units.h"
#include "base/numbers.h"
#include <math.h>
#include <stdio.h>
#include <time.h>

int64_t ts_ps_from_seconds(double seconds)
{
    /* The slack keeps a whole number of picoseconds whole despite rounding in the product. */
    const double ps = ceil(seconds * 1e12 - 1e-3);
    return ps < (double)TS_MAX_PS ? (int64_t)ps : TS_MAX_PS;
}

double ts_host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void ts_host_sleep(double seconds)
{
    const struct timespec span = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
    nanosleep(&span, NULL);
}

/* Three significant digits, in the largest unit that leaves the value at 1 or more. */
static ts_label scaled(double value, double step, const char *const *units, int unit_count)
{
    int unit = 0;
    for (; unit + 1 < unit_count && fabs(value) >= step; unit++)
        value /= step;
    const int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    ts_label label;
    snprintf(label.text, sizeof label.text, "%.*f %s", decimals, value, units[unit]);
    return label;
}

ts_label ts_bytes_label(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    return scaled((double)bytes, 1024, units, TS_COUNT_OF(units));
}

ts_label ts_time_label(int64_t ps)
{
    static const char *const units[] = {"ps", "ns", "us", "ms", "s"};
    return ps == 0 ? (ts_label){"0 us"} : scaled((double)ps, 1000, units, TS_COUNT_OF(units));
}

ts_label ts_rate_label(double bytes_per_s)
{
    static const char *const units[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"};
    return scaled(bytes_per_s, 1000, units, TS_COUNT_OF(units));
}

ts_label ts_flops_label(double flops)
{
    static const char *const units[] = {"FLOP",  "kFLOP", "MFLOP", "GFLOP",
                                        "TFLOP", "PFLOP", "EFLOP", "ZFLOP"};
    return scaled(flops, 1000, units, TS_COUNT_OF(units));
}
