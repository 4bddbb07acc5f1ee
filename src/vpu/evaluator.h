/* A formula evaluated term by term on runs of lanes. */
#pragma once
#include "vpu/lanes.h"
#include "vpu/op.h"

typedef struct ts_evaluator {
    const ts_formula *formula;
    void **inputs; /* The lanes to load each input into; null for one that is never read. */
    void **terms;  /* Each term's lanes. After a run, only the results' are sure to hold it. */
} ts_evaluator;

/** For runs of up to `width` lanes. It is one block, which ts_free can free. */
ts_evaluator *ts_evaluator_create(ts_arena *arena, const ts_formula *formula, int32_t input_count,
                                  int64_t width);

void ts_evaluator_run(const ts_evaluator *evaluator, int64_t count);

static inline const void *ts_evaluator_result(const ts_evaluator *evaluator, int32_t result)
{
    return evaluator->terms[evaluator->formula->results[result]];
}

/** Gathers an input from an array, unless it is never read. */
void ts_evaluator_gather(const ts_evaluator *evaluator, int32_t input, const ts_array *array,
                         const int64_t *offsets, int64_t count);
