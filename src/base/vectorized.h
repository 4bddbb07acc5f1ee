/* Plain loops, compiled once for each vector width. */
#pragma once

/** Put before a function whose loops the compiler can vectorise; the loader picks the version.
 *  The bits are the same in each, since nothing is fused or reassociated. */
#if defined(__x86_64__) && defined(__linux__) && __GNUC__ >= 12 && !defined(TS_NO_CLONES)
#define TS_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TS_VECTORIZED
#endif
