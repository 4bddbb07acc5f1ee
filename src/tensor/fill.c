#include "tensor/fill.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "tensor/convert.h"
#include "tensor/region.h"

enum {
    BLOCK = 1024,
    DRAW_BYTES = sizeof(uint64_t),
};

/* Element i takes its random bytes from offset i * width of one endless stream. */
typedef union random_bytes {
    uint64_t draws[BLOCK / 2 + DRAW_BYTES];
    uint32_t words[BLOCK + 2 * DRAW_BYTES];
    int16_t halves[BLOCK + 2 * DRAW_BYTES];
    uint8_t bytes[BLOCK + 2 * DRAW_BYTES];
} random_bytes;

/* SplitMix64 can start anywhere in its stream. */
TS_VECTORIZED static void draw(uint64_t *restrict draws, uint64_t seed, uint64_t first,
                               int64_t count)
{
    uint64_t state = ts_mix(seed) + first * TS_RANDOM_STEP;
    for (int64_t i = 0; i < count; i++)
        draws[i] = ts_next_random(&state);
}

TS_VECTORIZED static void fill_block(void *to, ts_dtype dtype, int64_t first, int64_t count,
                                     uint64_t seed, float scale)
{
    const int64_t width = dtype == TS_F32 ? 4 : ts_dtype_is_float(dtype) ? 2 : 1;
    const int64_t skipped = first % (DRAW_BYTES / width);
    random_bytes random;
    draw(random.draws, seed, (uint64_t)(first * width / DRAW_BYTES),
         ts_divide_up((skipped + count) * width, DRAW_BYTES));
    if (width == 1) {
        int8_t values[BLOCK];
        const int mask = dtype == TS_BOOL ? 1 : 15, shift = ts_dtype_is_signed(dtype) ? 8 : 0;
        for (int64_t i = 0; i < count; i++)
            values[i] = (int8_t)((random.bytes[skipped + i] & mask) - shift);
        ts_convert(to, dtype, values, TS_INT8, count);
        return;
    }
    float values[BLOCK];
    if (width == 2)
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)random.halves[skipped + i] * 0x1p-15F * scale;
    else
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)((int32_t)random.words[skipped + i] >> 7) * 0x1p-24F * scale;
    ts_convert(to, dtype, values, TS_F32, count);
}

void ts_fill_random(const ts_array *box, const ts_shape *whole, const int64_t *start, uint64_t seed,
                    float scale)
{
    const ts_region region = ts_region_box(whole, start, &box->shape);
    const size_t bytes = ts_dtype_host_bytes(box->dtype);
    char *to = box->data;
    ts_run_cursor runs;
    ts_runs_begin(&runs, &region);
    for (int64_t first; ts_runs_next(&runs, &first);)
        for (int64_t done = 0; done < runs.length; done += BLOCK) {
            const int64_t count = ts_min(BLOCK, runs.length - done);
            fill_block(to, box->dtype, first + done, count, seed, scale);
            to += (size_t)count * bytes;
        }
}

void ts_fill_constant(const ts_array *array, double value)
{
    const size_t total = ts_array_host_bytes(array);
    if (total == 0)
        return;
    ts_convert_from_f64(array->data, array->dtype, &value, 1);
    for (size_t done = ts_dtype_host_bytes(array->dtype); done < total; done *= 2)
        memcpy((char *)array->data + done, array->data, done < total - done ? done : total - done);
}

static inline __attribute__((always_inline)) uint64_t hash_run(const char *from, size_t bytes,
                                                               int64_t first, int64_t count)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, from + (size_t)i * bytes, bytes);
        sum += ts_mix((uint64_t)(first + i + 1) * TS_RANDOM_STEP + bits);
    }
    return sum;
}

uint64_t ts_checksum(const ts_array *box, const ts_shape *whole, const int64_t *start)
{
    const ts_region region = ts_region_box(whole, start, &box->shape);
    const size_t bytes = ts_dtype_host_bytes(box->dtype);
    const char *from = box->data;
    uint64_t sum = 0;
    ts_run_cursor runs;
    ts_runs_begin(&runs, &region);
    for (int64_t first; ts_runs_next(&runs, &first); from += (size_t)runs.length * bytes)
        sum += bytes == 4   ? hash_run(from, 4, first, runs.length)
               : bytes == 2 ? hash_run(from, 2, first, runs.length)
               : bytes == 1 ? hash_run(from, 1, first, runs.length)
                            : hash_run(from, 8, first, runs.length);
    return sum;
}
