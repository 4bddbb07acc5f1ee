/* Which kernels go together, and which of them this processor can run. */
#include "mxu/kernel/kernel.h"

enum {
    SMALL_CACHE_BYTES = 256 << 10,
    LARGE_CACHE_BYTES = 512 << 10,
};

static const ts_kernel_set portable = {
    .name = "portable",
    .panel_width = TS_NARROW_PANEL,
    .cache_bytes = SMALL_CACHE_BYTES,
    .f32 = {ts_strip_f32_portable, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_f32_portable, &ts_pack_bf16_widened, NULL},
    .int8 = {ts_strip_int8_portable, &ts_pack_int8_widened, NULL},
    .int8_dots = &ts_dots_int8,
};

#if defined(__x86_64__)

static const ts_kernel_set avx2 = {
    .name = "avx2",
    .panel_width = TS_NARROW_PANEL,
    .cache_bytes = SMALL_CACHE_BYTES,
    .flushes = true,
    .float_dots = &ts_dots_float_avx2,
    .float_row = ts_row_pass_avx2,
    .f32 = {ts_strip_f32_avx2, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_f32_avx2, &ts_pack_bf16_widened, NULL},
    .int8 = {ts_strip_int8_avx2, &ts_pack_int8_widened, ts_halving_avx2},
    .int8_dots = &ts_dots_int8,
};

static const ts_kernel_set avx512 = {
    .name = "avx512",
    .panel_width = TS_WIDE_PANEL,
    .cache_bytes = LARGE_CACHE_BYTES,
    .flushes = true,
    .float_dots = &ts_dots_float_avx512,
    .float_row = ts_row_pass_avx512,
    .f32 = {ts_strip_f32_avx512, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_f32_avx512, &ts_pack_bf16_widened, NULL},
    .int8 = {ts_strip_int8_avx512, &ts_pack_int8_widened, NULL},
    .int8_dots = &ts_dots_int8,
};

static const ts_kernel_set avx512_vnni = {
    .name = "avx512_vnni",
    .panel_width = TS_WIDE_PANEL,
    .cache_bytes = LARGE_CACHE_BYTES,
    .flushes = true,
    .float_dots = &ts_dots_float_avx512,
    .float_row = ts_row_pass_avx512,
    .f32 = {ts_strip_f32_avx512, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_f32_avx512, &ts_pack_bf16_widened, NULL},
    .int8 = {ts_strip_int8_avx512_vnni, &ts_pack_int8_quads, NULL},
    .int8_dots = &ts_dots_int8,
};

static const ts_kernel_set avx512_bf16 = {
    .name = "avx512_bf16",
    .panel_width = TS_WIDE_PANEL,
    .cache_bytes = LARGE_CACHE_BYTES,
    .flushes = true,
    .float_dots = &ts_dots_float_avx512,
    .float_row = ts_row_pass_avx512,
    .f32 = {ts_strip_f32_avx512, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_bf16_avx512_bf16, &ts_pack_bf16_pairs, NULL},
    .int8 = {ts_strip_int8_avx512_vnni, &ts_pack_int8_quads, NULL},
    .int8_dots = &ts_dots_int8,
};

static int tuned_sets(const ts_kernel_set **sets)
{
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    const bool has_vnni = has_avx512 && __builtin_cpu_supports("avx512vnni");
    int count = 0;
    if (has_vnni && __builtin_cpu_supports("avx512bf16"))
        sets[count++] = &avx512_bf16;
    if (has_vnni)
        sets[count++] = &avx512_vnni;
    if (has_avx512)
        sets[count++] = &avx512;
    if (has_avx2)
        sets[count++] = &avx2;
    return count;
}

#elif defined(__aarch64__)

static const ts_kernel_set neon = {
    .name = "neon",
    .panel_width = TS_NARROW_PANEL,
    .cache_bytes = LARGE_CACHE_BYTES,
    .f32 = {ts_strip_f32_neon, &ts_pack_f32, NULL},
    .bf16 = {ts_strip_f32_neon, &ts_pack_bf16_widened, NULL},
    .int8 = {ts_strip_int8_neon, &ts_pack_int8_quads, NULL},
    .int8_dots = &ts_dots_int8,
};

static int tuned_sets(const ts_kernel_set **sets)
{
    sets[0] = &neon;
    return 1;
}

#else

static int tuned_sets(const ts_kernel_set **sets)
{
    (void)sets;
    return 0;
}

#endif

int ts_kernel_sets(const ts_kernel_set *sets[TS_MAX_KERNEL_SETS])
{
    const int count = tuned_sets(sets);
    sets[count] = &portable;
    return count + 1;
}
