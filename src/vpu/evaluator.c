#include "vpu/evaluator.h"
#include "base/numbers.h"
#include "vpu/arithmetic.h"
#include "vpu/formula.h"
#include <assert.h>
#include <string.h>

enum {
    CACHE_LINE_BYTES = 64,
    KEPT = INT32_MAX,
};

/* A float that is widened to f32 is already there in its lanes. */
static bool shares_lanes(const ts_formula *formula, const ts_term *term)
{
    return term->kind == TS_SCALAR_CONVERT && term->dtype == TS_F32 &&
           ts_dtype_is_float(formula->terms[term->operands[0]].dtype);
}

/* Slots are registers of lanes. Input n has slot n. */
typedef struct allocation {
    int32_t *slot_of;    /* Each term. */
    int32_t *last_use;   /* Each term. */
    int32_t *busy_until; /* Each slot. */
    int32_t *free_slots;
    int32_t slot_count, free_count;
} allocation;

static void find_last_uses(const ts_formula *formula, int32_t *last_use)
{
    for (int32_t r = 0; r < formula->result_count; r++)
        last_use[formula->results[r]] = KEPT;
    for (int32_t t = formula->term_count - 1; t >= 0; t--) {
        const ts_term *term = &formula->terms[t];
        const int64_t until = shares_lanes(formula, term) ? ts_max(last_use[t], t) : t;
        for (int k = 0; k < ts_scalar_arity(term->kind); k++)
            last_use[term->operands[k]] = (int32_t)ts_max(last_use[term->operands[k]], until);
    }
}

/* Slots are used again as soon as they are dead, so that long formulas stay in the cache. */
static void allocate_slots(const ts_formula *formula, allocation *slots)
{
    for (int32_t t = 0; t < formula->term_count; t++) {
        const ts_term *term = &formula->terms[t];
        const bool computed = ts_scalar_arity(term->kind) > 0;
        if (shares_lanes(formula, term)) {
            slots->slot_of[t] = slots->slot_of[term->operands[0]];
            continue;
        }
        int32_t slot = term->operands[0];
        if (computed && slots->free_count > 0)
            slot = slots->free_slots[--slots->free_count];
        else if (term->kind != TS_SCALAR_INPUT)
            slot = slots->slot_count++;
        slots->slot_of[t] = slot;
        slots->busy_until[slot] = computed ? slots->last_use[t] : KEPT;
        for (int k = 0; k < ts_scalar_arity(term->kind); k++) {
            const int32_t used = slots->slot_of[term->operands[k]];
            if (slots->busy_until[used] == t) {
                slots->busy_until[used] = KEPT;
                slots->free_slots[slots->free_count++] = used;
            }
        }
    }
}

static void fill_constant(void *lanes, const ts_term *term, int64_t width)
{
    ts_lanes stored, one;
    memcpy(&stored, &term->bits, sizeof term->bits);
    ts_lanes_load(&one, &stored, term->dtype, 1);
    ts_copy_strided(lanes, &one, 0, width, ts_lane_bytes(term->dtype));
}

ts_evaluator *ts_evaluator_create(ts_arena *arena, const ts_formula *formula, int32_t input_count,
                                  int64_t width)
{
    assert(width <= TS_LANES);
    const int64_t most = (int64_t)formula->term_count + input_count;
    int32_t *tables = TS_NEW_ARRAY(arena, int32_t, 4 * most);
    allocation slots = {tables, tables + most, tables + 2 * most, tables + 3 * most, input_count,
                        0};
    find_last_uses(formula, slots.last_use);
    allocate_slots(formula, &slots);

    /* The extra line keeps slots from falling on the same sets of the cache. */
    const int64_t slot_bytes = ts_round_up(width * 8, CACHE_LINE_BYTES) + CACHE_LINE_BYTES;
    const int64_t head_bytes = (int64_t)sizeof(ts_evaluator) + most * (int64_t)sizeof(void *);
    ts_evaluator *evaluator =
        ts_resize(arena, NULL, head_bytes + slots.slot_count * slot_bytes + CACHE_LINE_BYTES, 1);
    void **pointers = (void **)(evaluator + 1);
    *evaluator = (ts_evaluator){formula, pointers, pointers + input_count};
    for (int32_t n = 0; n < input_count; n++)
        evaluator->inputs[n] = NULL;
    char *lanes = (char *)(pointers + most);
    lanes += -(uintptr_t)lanes % CACHE_LINE_BYTES;
    for (int32_t t = 0; t < formula->term_count; t++) {
        const ts_term *term = &formula->terms[t];
        evaluator->terms[t] = lanes + slots.slot_of[t] * slot_bytes;
        if (term->kind == TS_SCALAR_CONSTANT)
            fill_constant(evaluator->terms[t], term, width);
        if (term->kind == TS_SCALAR_INPUT) {
            assert(term->operands[0] < input_count);
            evaluator->inputs[term->operands[0]] = evaluator->terms[t];
        }
    }
    ts_free(tables);
    return evaluator;
}

void ts_evaluator_run(const ts_evaluator *evaluator, int64_t count)
{
    const ts_formula *formula = evaluator->formula;
    for (int32_t t = 0; t < formula->term_count; t++) {
        const ts_term *term = &formula->terms[t];
        const int arity = ts_scalar_arity(term->kind);
        if (arity == 0 || evaluator->terms[t] == evaluator->terms[term->operands[0]])
            continue;
        const void *operands[3];
        for (int k = 0; k < 3; k++)
            operands[k] = evaluator->terms[term->operands[k < arity ? k : 0]];
        const ts_term *last = &formula->terms[term->operands[arity - 1]];
        if (last->kind == TS_SCALAR_CONSTANT &&
            (term->kind == TS_SCALAR_SHIFT_LEFT || term->kind == TS_SCALAR_SHIFT_RIGHT_LOGICAL))
            ts_shift_evenly(term, evaluator->terms[t], operands[0], *(const uint64_t *)operands[1],
                            count);
        else
            ts_term_apply(term, last->dtype, evaluator->terms[t], operands, count);
    }
}

void ts_evaluator_gather(const ts_evaluator *evaluator, int32_t input, const ts_array *array,
                         const int64_t *offsets, int64_t count)
{
    if (evaluator->inputs[input])
        ts_lanes_gather(evaluator->inputs[input], array, offsets, count);
}
