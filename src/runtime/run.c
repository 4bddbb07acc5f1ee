#include "runtime/run.h"
#include "base/units.h"
#include "runtime/host_traffic.h"
#include "runtime/loss.h"
#include "runtime/outputs.h"
#include "runtime/pace.h"

typedef struct run_state {
    ts_arena *arena; /* The caller's, for the result. */
    ts_engine engine;
    ts_run_result *result;
    int32_t hangs;
    int32_t sound_instructions; /* A buffer deadlock stops the run at the first that is not. */
} run_state;

static void for_each_value(ts_engine *engine, void (*visit)(ts_engine *, int32_t value))
{
    const ts_wave *wave = &engine->waves.items[engine->wave];
    const int32_t positions = wave->instruction_of ? engine->program->machine->device_count : 1;
    for (int32_t position = 0, previous = -1; position < positions; position++) {
        const int32_t index =
            wave->instruction_of ? wave->instruction_of[position] : wave->instruction;
        if (index < 0 || index == previous)
            continue;
        previous = index;
        const ts_instruction *instruction = &engine->program->instructions.items[index];
        for (int32_t k = 0; k < instruction->input_count + instruction->output_count; k++)
            visit(engine, ts_instruction_value(instruction, k));
    }
}

static void note_use(ts_engine *engine, int32_t value)
{
    engine->last_wave[value] = engine->wave;
}

static void forget_if_last(ts_engine *engine, int32_t value)
{
    if (engine->last_wave[value] == engine->wave)
        ts_engine_forget(engine, value);
}

static void order_waves(run_state *run)
{
    ts_engine *engine = &run->engine;
    const ts_program *program = engine->program;
    engine->waves = ts_program_waves(engine->arena, program);
    engine->last_wave = TS_NEW_ARRAY(engine->arena, int32_t, program->values.count);
    for (int32_t value = 0; value < program->values.count; value++)
        engine->last_wave[value] = -1;
    for (; engine->wave < engine->waves.count &&
           engine->waves.items[engine->wave].instruction < run->sound_instructions;
         engine->wave++)
        for_each_value(engine, note_use);
    engine->waves.count = engine->wave;
    for (int32_t i = 0; i < program->outputs.count; i++)
        note_use(engine, program->outputs.items[i].value);
}

static ts_status set_up(void *context, ts_error *err)
{
    run_state *run = context;
    ts_engine *engine = &run->engine;
    const ts_program *program = engine->program;
    ts_arena *arena = engine->arena;
    TS_TRY(ts_tile_machine(arena, program->machine, engine->world->size, engine->world->rank,
                           &engine->tiling, err));
    engine->threads = ts_world_threads(engine->world);
    TS_TRY(ts_mxu_create(arena, program->machine->slice->chip->mxu_depth, engine->threads,
                         &engine->mxu, err));
    const bool crowded = ts_world_is_crowded(engine->world);
    engine->pool = ts_pool_create(arena, crowded);
    engine->workers = TS_NEW_ARRAY(arena, ts_worker, engine->threads);
    for (int thread = 0; thread < engine->threads; thread++) {
        engine->workers[thread].arena = ts_arena_create(arena);
        engine->workers[thread].pool = ts_pool_create(engine->workers[thread].arena, crowded);
    }
    order_waves(run);
    engine->slots = TS_NEW_ARRAY(arena, ts_slot *, program->values.count);
    engine->mailboxes = TS_NEW_ARRAY(arena, ts_message_queue, engine->tiling.local_count);
    engine->imbalances = TS_NEW_ARRAY(arena, uint64_t, engine->waves.count);
    engine->failures = TS_NEW_ARRAY(arena, uint64_t, engine->waves.count);
    return TS_OK;
}

static ts_status load(void *context, ts_error *err)
{
    ts_engine *engine = context;
    engine->wave_arena = ts_arena_create(engine->arena);
    TS_TRY(ts_load_inputs(engine, err));
    ts_arena_destroy(engine->wave_arena);
    return TS_OK;
}

static void run_wave(ts_engine *engine)
{
    const ts_wave *wave = &engine->waves.items[engine->wave];
    const ts_instruction *instructions = engine->program->instructions.items;
    engine->wave_arena = ts_arena_create(engine->arena);
    ts_part_list parts = {0};
    for (int32_t local = 0; local < engine->tiling.local_count; local++) {
        const int32_t position = engine->tiling.positions[local];
        const int32_t index = ts_wave_instruction(engine->program, wave, position);
        if (index >= 0)
            TS_PUSH(engine->wave_arena, parts) = (ts_part){local, position, &instructions[index]};
    }
    const ts_instruction *instruction = &instructions[wave->instruction];
    if (ts_is_local(instruction->opcode)) {
        ts_run_local(engine, &parts);
        ts_pace_instruction(engine->pace, wave->instruction);
    } else if (instruction->opcode == TS_OP_COLLECTIVE) {
        ts_run_collective(engine, instruction->collective.exchange, &parts);
    } else {
        ts_run_transfer(engine, &parts);
    }
    ts_arena_destroy(engine->wave_arena);
    for_each_value(engine, forget_if_last);
}

static void execute(run_state *run)
{
    ts_engine *engine = &run->engine;
    engine->transport = ts_transport_open(engine->arena, engine->world, engine->program->machine,
                                          &engine->tiling, engine->pool);
    ts_world_barrier(engine->world);
    const double start_s = ts_host_seconds();
    ts_pace_start(engine->pace);
    for (engine->wave = 0; engine->wave < engine->waves.count; engine->wave++)
        run_wave(engine);
    ts_pace_end(engine->pace);
    run->result->execute_s = ts_host_seconds() - start_s - engine->verify_s;
    run->result->verify_s = engine->verify_s;
    ts_world_barrier(engine->world);
    ts_transport_close(engine->transport);
}

static void count_wrong(run_state *run)
{
    ts_engine *engine = &run->engine;
    ts_run_result *result = run->result;
    ts_world_sum_u64(engine->world, engine->imbalances, engine->waves.count);
    ts_world_sum_u64(engine->world, engine->failures, engine->waves.count);
    for (int32_t wave = engine->waves.count - 1; wave >= 0; wave--) {
        const int64_t wrong = (int64_t)engine->failures[wave] + (engine->imbalances[wave] != 0);
        result->wrong_count += wrong;
        if (wrong > 0)
            result->wrong_instruction = engine->waves.items[wave].instruction;
    }
    result->verified = !run->hangs && result->wrong_count == 0;
}

static void take_slowest_times(ts_world *world, ts_run_result *result)
{
    double times_s[] = {result->inputs_s, result->execute_s, result->verify_s, result->outputs_s};
    ts_world_max_f64(world, times_s, TS_COUNT_OF(times_s));
    result->inputs_s = times_s[0];
    result->execute_s = times_s[1];
    result->verify_s = times_s[2];
    result->outputs_s = times_s[3];
}

static ts_status run_all(run_state *run, ts_error *err)
{
    ts_engine *engine = &run->engine;
    const ts_run_options *options = engine->options;
    ts_run_result *result = run->result;
    TS_TRY(ts_world_attempt(engine->world, set_up, run, err));
    *result = (ts_run_result){.ranks = engine->world->size,
                              .threads = engine->threads,
                              .kernel = ts_mxu_kernel_name(engine->mxu),
                              .wrong_instruction = -1};
    if (options->output_dir && !run->hangs)
        TS_TRY(ts_outputs_prepare(engine, err));
    if (options->pace > 0)
        TS_TRY(ts_pace_create(engine->arena, engine->world, engine->program, options->pace,
                              &engine->pace, err));
    double start_s = ts_host_seconds();
    TS_TRY(ts_world_attempt(engine->world, load, engine, err));
    result->inputs_s = ts_host_seconds() - start_s;

    ts_loss_begin(run->arena, engine);
    execute(run);
    result->added_errors = ts_loss_total(engine);
    if (options->verify)
        count_wrong(run);

    start_s = ts_host_seconds();
    if (!run->hangs)
        result->checksums = ts_outputs_checksums(run->arena, engine);
    if (options->output_dir && !run->hangs && result->wrong_count == 0)
        TS_TRY(ts_outputs_write(run->arena, engine, &result->files, err));
    result->outputs_s = ts_host_seconds() - start_s;
    take_slowest_times(engine->world, result);
    return TS_OK;
}

/* Tells a failure that all ranks agreed on from an allocation that failed on this one alone. */
typedef struct guarded_run {
    run_state run;
    ts_status agreed;
} guarded_run;

static ts_status run_guarded(void *context, ts_error *err)
{
    guarded_run *guarded = context;
    guarded->agreed = run_all(&guarded->run, err);
    return TS_OK;
}

ts_status ts_run_program(ts_arena *arena, ts_world *world, const ts_program *program,
                         const ts_timing *timing, const ts_run_options *options,
                         ts_run_result *result, ts_error *err)
{
    bool too_large;
    TS_TRY(ts_run_admit(arena, world, program, options, &too_large, err));
    int32_t fate[] = {false, INT32_MAX};
    if (world->rank == 0 && timing->hang) {
        fate[0] = true;
        if (timing->hang->kind == TS_HANG_BUFFER_CYCLE)
            fate[1] = timing->sound_instructions;
    }
    ts_world_broadcast(world, fate, sizeof fate);
    guarded_run guarded = {.run = {.arena = arena,
                                   .engine = {.arena = ts_arena_create(arena),
                                              .world = world,
                                              .program = program,
                                              .options = options},
                                   .result = result,
                                   .hangs = fate[0],
                                   .sound_instructions = fate[1]}};
    if (ts_guarded(run_guarded, &guarded, err) != TS_OK) {
        /* The engine's memory stays, since neighbours may still be reading from it. */
        ts_world_give_up(world);
        return err->status;
    }
    ts_arena_destroy(guarded.run.engine.arena);
    return guarded.agreed;
}
