/* Runs a strip with the processor itself flushing subnormals, and leaves its mode as it was. */
#pragma once
#include "mxu/kernel/kernel.h"
#include <pmmintrin.h>

static inline void ts_run_flushed(ts_strip_function *run, const ts_strip *strip)
{
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    run(strip);
    _mm_setcsr(mode);
}
