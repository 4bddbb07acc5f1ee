#include "runtime/witness.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "tensor/convert.h"
#include <math.h>

enum {
    BLOCK = 512,
    WIDTH = 16, /* Independent sums, which the compiler keeps in vectors. */
};

ts_witness_rule ts_witness_rule_for(ts_arena *arena, ts_dtype dtype, ts_reduction reduction,
                                    int32_t members)
{
    double *signs = TS_NEW_ARRAY(arena, double, 2 * BLOCK + WIDTH);
    for (uint64_t i = 0; i < 2 * BLOCK + WIDTH; i++)
        signs[i] = ts_mix(i) & 1 ? 1 : -1;
    ts_witness_rule rule = {TS_WITNESS_EXTREME, dtype,
                            reduction == TS_REDUCE_MIN || reduction == TS_REDUCE_PRODUCT, members,
                            signs};
    if (dtype != TS_BOOL && reduction == TS_REDUCE_SUM)
        rule.kind = ts_dtype_is_float(dtype) ? TS_WITNESS_FLOAT_SUM : TS_WITNESS_INTEGER_SUM;
    else if (dtype != TS_BOOL && reduction == TS_REDUCE_PRODUCT)
        rule.kind = TS_WITNESS_PRODUCT;
    return rule;
}

ts_witness ts_witness_empty(const ts_witness_rule *rule)
{
    return (ts_witness){.value = rule->kind == TS_WITNESS_EXTREME ? -INFINITY : 0};
}

void ts_witness_add(const ts_witness_rule *rule, ts_witness *total, ts_witness part)
{
    if (rule->kind == TS_WITNESS_INTEGER_SUM)
        total->bits += part.bits;
    else if (rule->kind == TS_WITNESS_EXTREME)
        total->value = fmax(total->value, part.value);
    else
        total->value += part.value;
    total->scale += part.scale;
}

TS_VECTORIZED static ts_witness project_floats(const ts_witness_rule *rule, const char *data,
                                               int64_t first, int64_t count)
{
    float values[BLOCK + WIDTH];
    ts_convert(values, TS_F32, data, rule->dtype, count);
    memset(values + count, 0, WIDTH * sizeof *values);
    /* Each block of the stretch starts somewhere else among the signs. */
    const double *signs = rule->signs + ts_mix((uint64_t)(first / BLOCK)) % BLOCK + first % BLOCK;
    double sums[WIDTH] = {0}, squares[WIDTH] = {0};
    for (int64_t i = 0; i < count; i += WIDTH)
        for (int k = 0; k < WIDTH; k++) {
            const double value = values[i + k];
            sums[k] += value * signs[i + k];
            squares[k] += value * value;
        }
    ts_witness witness = {0};
    for (int k = 0; k < WIDTH; k++) {
        witness.value += sums[k];
        witness.scale += squares[k];
    }
    return witness;
}

static ts_witness project_integers(const ts_witness_rule *rule, const char *data, int64_t first,
                                   int64_t count)
{
    uint64_t values[BLOCK];
    ts_convert(values, TS_UINT64, data, rule->dtype, count);
    ts_witness witness = {.bits = 0};
    for (int64_t i = 0; i < count; i++)
        witness.bits += values[i] * (ts_mix((uint64_t)(first + i)) | 1);
    return witness;
}

static ts_witness sample(const ts_witness_rule *rule, const char *element)
{
    double value;
    ts_convert_to_f64(&value, element, rule->dtype, 1);
    if (rule->kind == TS_WITNESS_PRODUCT)
        return (ts_witness){.value = log(fabs(value)), .scale = fabs(log(fabs(value)))};
    /* NaN spreads through a maximum, as the largest value does. */
    return (ts_witness){.value = isnan(value) ? INFINITY : rule->negated ? -value : value};
}

ts_witness ts_witness_take(const ts_witness_rule *rule, const char *data, int64_t first,
                           int64_t end, int64_t sampled)
{
    const size_t bytes = ts_dtype_host_bytes(rule->dtype);
    ts_witness total = ts_witness_empty(rule);
    if (rule->kind == TS_WITNESS_EXTREME || rule->kind == TS_WITNESS_PRODUCT)
        return sampled < first || sampled >= end
                   ? total
                   : sample(rule, data + (size_t)(sampled - first) * bytes);
    for (int64_t count; first < end; first += count, data += (size_t)count * bytes) {
        count = ts_min(end - first, BLOCK - first % BLOCK);
        ts_witness_add(rule, &total,
                       rule->kind == TS_WITNESS_FLOAT_SUM
                           ? project_floats(rule, data, first, count)
                           : project_integers(rule, data, first, count));
    }
    return total;
}

/* Each of an element's P additions rounds a partial sum. Those errors add up as a random walk over
 * the inputs' sizes, or, for inputs that are all alike, in step over the output's. */
static bool sums_agree(const ts_witness_rule *rule, ts_witness inputs, ts_witness output,
                       int64_t elements)
{
    const double members = rule->members;
    if (!(sqrt(members * inputs.scale) < ts_dtype_largest(rule->dtype)))
        return true; /* A partial sum may rightly have overflowed. */
    const double rounding = ts_dtype_roundoff(rule->dtype) *
                            (sqrt(members * inputs.scale) + members / 2 * sqrt(output.scale));
    const double flushing = ts_dtype_smallest(rule->dtype) * members * sqrt((double)elements);
    return isfinite(output.scale) && fabs(inputs.value - output.value) <= 4 * (rounding + flushing);
}

static bool products_agree(const ts_witness_rule *rule, ts_witness inputs, ts_witness output)
{
    const bool is_float = ts_dtype_is_float(rule->dtype);
    const double range =
        is_float ? -log(ts_dtype_smallest(rule->dtype)) : (ts_dtype_bits(rule->dtype) - 2) * log(2);
    const double slack = is_float ? 2 * rule->members * ts_dtype_roundoff(rule->dtype) : 1e-9;
    return !(inputs.scale + slack < range) || fabs(inputs.value - output.value) <= slack;
}

bool ts_witness_agrees(const ts_witness_rule *rule, ts_witness inputs, ts_witness output,
                       int64_t elements)
{
    switch (rule->kind) {
    case TS_WITNESS_FLOAT_SUM:
        return sums_agree(rule, inputs, output, elements);
    case TS_WITNESS_INTEGER_SUM:
        return (inputs.bits - output.bits) << (64 - ts_dtype_bits(rule->dtype)) == 0;
    case TS_WITNESS_EXTREME:
        return inputs.value == output.value;
    default:
        return products_agree(rule, inputs, output);
    }
}
