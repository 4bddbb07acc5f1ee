/* Prints the GFLOP/s of bare f32 multiply-adds on all cores, over a second or so. It has sums for
 * twelve AVX2 registers, too few for wider ones. No product that keeps the MXU's order of additions
 * can go faster, except by instructions for bf16. */
#include "base/parallel.h"
#include "base/units.h"
#include "base/vectorized.h"
#include <math.h>
#include <stdio.h>

enum {
    SUMS = 96,
    STEPS = 1 << 22,
    TASKS_A_THREAD = 50,
};

static volatile float sink = 0.5F;

TS_VECTORIZED static float multiply_and_add(float factor)
{
    float sums[SUMS], total = 0;
    for (int i = 0; i < SUMS; i++)
        sums[i] = (float)i * factor;
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 12
        for (int first = 0; first < SUMS; first += 8)
#pragma omp simd
            for (int i = first; i < first + 8; i++)
                sums[i] = fmaf(factor, factor, sums[i]);
    for (int i = 0; i < SUMS; i++)
        total += sums[i];
    return total;
}

static void run_task(void *context, int64_t index, int thread)
{
    (void)context, (void)index, (void)thread;
    if (multiply_and_add(sink) < 0)
        sink = 0;
}

int main(void)
{
    const int threads = ts_host_threads();
    const double start_s = ts_host_seconds();
    ts_parallel_for(threads, (int64_t)threads * TASKS_A_THREAD, run_task, NULL);
    printf("%.1f\n",
           2e-9 * SUMS * STEPS * TASKS_A_THREAD * threads / (ts_host_seconds() - start_s));
    return 0;
}
