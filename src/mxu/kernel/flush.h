/* The mode in which an x86 processor itself flushes subnormals. Elsewhere these do nothing. */
#pragma once
#include <stdbool.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

/** Gives the mode to restore. */
static inline unsigned ts_begin_flushing(bool wanted)
{
#ifdef __x86_64__
    const unsigned mode = _mm_getcsr();
    if (wanted)
        _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
#else
    return wanted;
#endif
}

static inline void ts_end_flushing(unsigned mode)
{
#ifdef __x86_64__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}
