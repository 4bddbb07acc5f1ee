#include "runtime/loss.h"
#include "runtime/host_traffic.h"
#include "tensor/convert.h"
#include "tensor/region.h"
#include "vpu/formula.h"
#include <math.h>

void ts_loss_begin(ts_arena *arena, ts_engine *engine)
{
    const ts_program *program = engine->program;
    for (int32_t i = 0; i < program->instructions.count && !engine->added_errors; i++)
        if (program->instructions.items[i].loss)
            engine->added_errors = TS_NEW_ARRAY(arena, ts_added_error, program->steps.count);
}

static double *widened(ts_arena *arena, const void *data, ts_dtype dtype, int64_t count)
{
    double *wide = TS_NEW_ARRAY(arena, double, count);
    ts_convert_to_f64(wide, data, dtype, count);
    return wide;
}

void ts_loss_measure(ts_engine *engine, const ts_instruction *instruction,
                     const ts_vector_arrays *arrays)
{
    const ts_array *input = &arrays->inputs[0], *scale = &arrays->inputs[1];
    const int64_t count = ts_shape_elements(&input->shape);
    ts_arena *scratch = ts_arena_create(engine->wave_arena);
    const ts_view view = ts_view_broadcast(&scale->shape, input->shape.rank);
    ts_region spread = {.rank = input->shape.rank};
    for (int dim = 0; dim < spread.rank; dim++) {
        spread.counts[dim] = input->shape.dims[dim];
        spread.strides[dim] = view.strides[dim];
    }
    double *scales = TS_NEW_ARRAY(scratch, double, count);
    ts_region_gather(scales,
                     widened(scratch, scale->data, scale->dtype, ts_shape_elements(&scale->shape)),
                     &spread, sizeof(double));
    const double *before = widened(scratch, input->data, input->dtype, count);
    const double *after = widened(scratch, arrays->outputs->data, arrays->outputs->dtype, count);
    const bool quantizes = instruction->loss == TS_LOSS_QUANTIZE;
    ts_added_error *total = &engine->added_errors[instruction->step];
    for (int64_t i = 0; i < count; i++) {
        const double exact = quantizes ? before[i] : before[i] * scales[i];
        const double error = fabs((quantizes ? after[i] * scales[i] : after[i]) - exact);
        total->largest = fmax(total->largest, error);
        total->squares += error * error;
        total->value_squares += exact * exact;
    }
    ts_arena_destroy(scratch);
}

const ts_added_error *ts_loss_total(ts_engine *engine)
{
    if (!engine->added_errors)
        return NULL;
    const int32_t count = engine->program->steps.count;
    double *largest = TS_NEW_ARRAY(engine->arena, double, 3 * (int64_t)count),
           *sums = largest + count;
    for (int32_t step = 0; step < count; step++) {
        largest[step] = engine->added_errors[step].largest;
        sums[step] = engine->added_errors[step].squares;
        sums[count + step] = engine->added_errors[step].value_squares;
    }
    ts_world_max_f64(engine->world, largest, count);
    ts_world_sum_f64(engine->world, sums, 2 * (int64_t)count);
    for (int32_t step = 0; step < count; step++)
        engine->added_errors[step] =
            (ts_added_error){largest[step], sums[step], sums[count + step]};
    return engine->added_errors;
}
