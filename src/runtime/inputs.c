/* Generates or reads this rank's shards of the program's inputs. */
#include "base/parallel.h"
#include "runtime/engine.h"
#include "tensor/fill.h"

typedef struct loading {
    ts_engine *engine;
    const ts_input *input;
    ts_array shard;
    ts_units units;
    ts_batch batch;
    int64_t bands;    /* A shard is cut along its first dimension, so that all threads have work. */
    ts_error *errors; /* One a thread. */
} loading;

static void read_box(ts_arena *arena, const ts_input *input, const int64_t *start, ts_array box,
                     ts_error *err)
{
    const int layered = input->file->shape.rank - box.shape.rank;
    int64_t file_start[TS_MAX_RANK] = {input->layer};
    ts_shape file_box = {input->file->shape.rank, {1}};
    for (int dim = 0; dim < box.shape.rank; dim++) {
        file_start[dim + layered] = start[dim];
        file_box.dims[dim + layered] = box.shape.dims[dim];
    }
    box.shape = file_box;
    ts_npy_read(arena, input->file, file_start, &box, err);
}

static void load_band(void *context, int64_t index, int thread)
{
    const loading *load = context;
    const ts_input *input = load->input;
    const int64_t unit = index / load->bands, band = index % load->bands;
    int64_t start[TS_MAX_RANK];
    ts_shard_start(&load->engine->program->machine->mesh, &input->tensor.shape,
                   &input->tensor.sharding,
                   load->engine->tiling.positions[load->units.leaders.items[unit]], start);
    ts_array box = load->shard;
    char *data = ts_batch_slot(&load->batch, unit).data;
    if (load->bands > 1) {
        const int64_t rows = box.shape.dims[0], top = rows * band / load->bands;
        data += ts_array_host_bytes(&box) / (size_t)rows * (size_t)top;
        box.shape.dims[0] = rows * (band + 1) / load->bands - top;
        start[0] += top;
    }
    box.data = data;
    if (input->source == TS_SOURCE_RANDOM)
        ts_fill_random(&box, &input->tensor.shape, start, input->seed, (float)input->amount);
    else if (input->source == TS_SOURCE_CONSTANT)
        ts_fill_constant(&box, input->amount);
    else if (load->errors[thread].status == TS_OK)
        read_box(load->engine->workers[thread].arena, input, start, box, &load->errors[thread]);
}

static ts_status load_input(ts_engine *engine, const ts_input *input, ts_error *err)
{
    const ts_tensor *tensor = &input->tensor;
    loading load = {.engine = engine,
                    .input = input,
                    .shard = ts_program_array(engine->program, tensor->value),
                    .bands = 1,
                    .errors = TS_NEW_ARRAY(engine->wave_arena, ts_error, engine->threads)};
    for (int32_t local = 0; local < engine->tiling.local_count; local++) {
        int64_t start[TS_MAX_RANK] = {0};
        ts_shard_start(&engine->program->machine->mesh, &tensor->shape, &tensor->sharding,
                       engine->tiling.positions[local], start);
        ts_units_add(engine->wave_arena, &load.units, start, sizeof start);
    }
    const int32_t count = load.units.leaders.count;
    load.batch = ts_batch_take(engine, count, ts_array_host_bytes(&load.shard));
    const int threads = ts_engine_threads_for(engine, (size_t)count * load.batch.stride_bytes);
    if (count < threads && load.shard.shape.rank > 0)
        load.bands = ts_max(1, ts_min(threads, load.shard.shape.dims[0]));
    ts_parallel_for(threads, count * load.bands, load_band, &load);
    for (int thread = 0; thread < threads; thread++)
        if (load.errors[thread].status != TS_OK) {
            *err = load.errors[thread];
            return err->status;
        }
    for (int32_t local = 0; local < load.units.unit_of.count; local++)
        ts_engine_assign(engine, tensor->value, local,
                         ts_batch_slot(&load.batch, load.units.unit_of.items[local]),
                         count < engine->tiling.local_count);
    return TS_OK;
}

ts_status ts_load_inputs(ts_engine *engine, ts_error *err)
{
    for (int32_t i = 0; i < engine->program->inputs.count; i++) {
        const ts_input *input = &engine->program->inputs.items[i];
        if (engine->last_wave[input->tensor.value] >= 0)
            TS_TRY(load_input(engine, input, err));
    }
    return TS_OK;
}
