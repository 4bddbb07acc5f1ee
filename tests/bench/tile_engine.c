/* The tile engine beside oneDNN on one core, from row-major arrays to a row-major result, so that
 * both pay for packing. Rates are the best of alternating rounds, by the thread's processor time.
 *
 *     OMP_NUM_THREADS=1 bench_tile_engine [DTYPE [M K N [SIDE]]]
 *
 * With SIDE, ours is SIDE x SIDE such products that share operands, as on a mesh of chips, and
 * oneDNN's is the whole as one. To compare AVX2, set TPUSLICE_KERNEL=avx2 ONEDNN_MAX_CPU_ISA=AVX2;
 * on a processor with AMX, ONEDNN_MAX_CPU_ISA=AVX512_CORE_BF16 holds oneDNN to AVX-512. */
#include "base/parallel.h"
#include "mxu/product.h"
#include "vpu/arrays.h"
#include <math.h>
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define MUST(call) expect_that((call) == dnnl_success, "%s failed", #call)

typedef struct peer {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_t matmul; /* Null if oneDNN has only its reference loops for the dtype. */
    dnnl_exec_arg_t arguments[3];
} peer;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ts_array array_in(ts_arena *arena, ts_dtype dtype, int64_t rows, int64_t columns)
{
    /* Aligned to a cache line and on huge pages, as the runtime's buffers are. */
    ts_array array = {dtype, SHAPE(rows, columns), NULL};
    char *block = ts_alloc(arena, (int64_t)ts_array_host_bytes(&array) + 64, 1);
    array.data = block + -(uintptr_t)block % 64;
#ifdef MADV_HUGEPAGE
    const size_t skipped = -(uintptr_t)block % 4096;
    if (ts_array_host_bytes(&array) >= 2 << 20)
        madvise(block + skipped, ts_array_host_bytes(&array) - skipped, MADV_HUGEPAGE);
#endif
    ts_fill_random(&array, &array.shape, (int64_t[TS_MAX_RANK]){0}, (uint64_t)rows, 1);
    return array;
}

static ts_product_arrays arrays_in(ts_arena *arena, ts_dtype dtype, int64_t m, int64_t k, int64_t n)
{
    return (ts_product_arrays){array_in(arena, dtype, m, k), array_in(arena, dtype, k, n),
                               array_in(arena, dtype == TS_INT8 ? TS_INT32 : TS_F32, m, n)};
}

static peer peer_for(ts_product_arrays given)
{
    static const int roles[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    static const dnnl_data_type_t types[TS_DTYPE_COUNT] = {
        [TS_BF16] = dnnl_bf16, [TS_F32] = dnnl_f32, [TS_INT8] = dnnl_s8, [TS_INT32] = dnnl_s32};
    const ts_array arrays[] = {given.left, given.right, given.result};
    peer made = {0};
    dnnl_memory_desc_t layouts[3];
    MUST(dnnl_engine_create(&made.engine, dnnl_cpu, 0));
    MUST(dnnl_stream_create(&made.stream, made.engine, dnnl_stream_default_flags));
    for (int i = 0; i < 3; i++) {
        const dnnl_dims_t dims = {arrays[i].shape.dims[0], arrays[i].shape.dims[1]};
        MUST(dnnl_memory_desc_create_with_tag(&layouts[i], 2, dims, types[arrays[i].dtype],
                                              dnnl_ab));
        made.arguments[i].arg = roles[i];
        MUST(
            dnnl_memory_create(&made.arguments[i].memory, layouts[i], made.engine, arrays[i].data));
    }
    dnnl_primitive_desc_t description;
    const char *name = "ref";
    if (dnnl_matmul_primitive_desc_create(&description, made.engine, layouts[0], layouts[1], NULL,
                                          layouts[2], NULL) == dnnl_success)
        MUST(dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, (void *)&name));
    if (strncmp(name, "ref", 3) != 0)
        MUST(dnnl_primitive_create(&made.matmul, description));
    return made;
}

static void run_peer(const peer *theirs)
{
    if (theirs->matmul) {
        MUST(dnnl_primitive_execute(theirs->matmul, theirs->stream, 3, theirs->arguments));
        MUST(dnnl_stream_wait(theirs->stream));
    }
}

static void compare(ts_dtype dtype, const int64_t size[3], int32_t side)
{
    static const ts_product product = {{0, 1}, {1, 2}, {0, 2}, .precision = TS_PRECISION_HIGHEST};
    ts_arena *arena = ts_arena_create(test_arena());
    ts_mxu *mxu;
    assert_ok(ts_mxu_create(arena, 128, 1, &mxu, test_error()));
    const int32_t count = side * side;
    ts_product_arrays *arrays = TS_NEW_ARRAY(arena, ts_product_arrays, count);
    for (int32_t i = 0; i < count; i++) {
        const int32_t diagonal = i % side;
        arrays[i] =
            i < side ? arrays_in(arena, dtype, size[0], size[1], size[2]) : arrays[diagonal];
        arrays[i].right = arrays[(diagonal + i / side) % side].right;
        arrays[i].result = array_in(arena, arrays[i].result.dtype, size[0], size[2]);
    }
    const peer theirs = peer_for(
        side == 1 ? *arrays : arrays_in(arena, dtype, side * size[0], size[1], side * size[2]));
    double best_s[3] = {1e9, 1e9, 1e9}; /* Ours, ours with the check, oneDNN. */
    const double end_s = thread_seconds() + 0.25;
    for (int round = 0; round < 3 || thread_seconds() < end_s; round++)
        for (int who = 0; who < 3; who++) {
            const double start_s = thread_seconds();
            if (who == 2)
                run_peer(&theirs);
            else if (ts_mxu_multiply(mxu, &product, arrays, count, who == 1).first_wrong >= 0)
                test_fail(__FILE__, __LINE__, "wrong values");
            best_s[who] = fmin(best_s[who], thread_seconds() - start_s);
        }
    const double giga = 2e-9 * (double)(count * size[0] * size[1] * size[2]);
    printf("%-12s %-5s %8d %5d %5d %5d %8.0f %8.0f %6.2f %5.0f%%\n", ts_mxu_kernel_name(mxu),
           ts_dtype_name(dtype), count, (int)size[0], (int)size[1], (int)size[2], giga / best_s[0],
           theirs.matmul ? giga / best_s[2] : NAN, theirs.matmul ? best_s[2] / best_s[0] : NAN,
           100 * (1 - best_s[0] / best_s[1]));
    ts_arena_destroy(arena);
}

int main(int count, char **words)
{
    static const ts_dtype dtypes[] = {TS_BF16, TS_INT8, TS_F32};
    static const int64_t shapes[][3] = {{256, 256, 256},    {512, 512, 512},    {1024, 1024, 1024},
                                        {2048, 2048, 2048}, {4096, 4096, 4096}, {8, 4096, 4096},
                                        {1, 4096, 4096},    {64, 4096, 4096},   {4096, 4096, 8},
                                        {4096, 4096, 1},    {4096, 16, 4096},   {1000, 333, 777},
                                        {100, 5000, 100},   {5000, 50, 50},     {10000, 128, 10}};
    expect_that(ts_host_threads() == 1, "set OMP_NUM_THREADS=1, to hold oneDNN to one core");
    printf("%-12s %-5s %8s %5s %5s %5s %8s %8s %6s %6s\n", "kernel", "dtype", "products", "m", "k",
           "n", "Gop/s", "oneDNN", "ratio", "check");
    int64_t given[4] = {0, 0, 0, 1};
    for (int i = 2; i < count && i < 6; i++)
        given[i - 2] = ts_max(1, strtoll(words[i], NULL, 10));
    for (int d = 0; d < TS_COUNT_OF(dtypes); d++) {
        if (count > 1 && !strstr(words[1], ts_dtype_name(dtypes[d])))
            continue;
        for (int s = 0; s < TS_COUNT_OF(shapes) && count < 5; s++)
            compare(dtypes[d], shapes[s], 1);
        compare(dtypes[d], count < 5 ? (int64_t[]){512, 4096, 512} : given,
                count < 5 ? 8 : (int32_t)given[3]);
    }
    return 0;
}
