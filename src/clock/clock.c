#include "clock/clock.h"
#include "clock/diagnosis.h"
#include "clock/symmetry.h"
#include "clock/workload.h"

/* One for each exchange that the program uses, by its number. */
static ts_script **create_scripts(ts_arena *arena, const ts_program *program)
{
    ts_script **scripts =
        TS_NEW_ARRAY(arena, ts_script *, ts_catalog_exchange_count(program->catalog));
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = instruction->collective.exchange;
        if (!scripts[exchange->number])
            scripts[exchange->number] = ts_script_create(arena, exchange);
    }
    return scripts;
}

static void lay_circuits(ts_engine *engine, ts_script *const *scripts)
{
    const int32_t count = ts_catalog_exchange_count(engine->program->catalog);
    engine->venues = TS_NEW_ARRAY(engine->arena, ts_venue, count);
    for (int32_t i = 0; i < count; i++) {
        if (!scripts[i])
            continue;
        ts_venue *venue = &engine->venues[i];
        venue->circuit =
            ts_circuit_lay(engine->arena, engine->cell, scripts[i], engine->team_count);
        venue->issued = TS_NEW_ARRAY(engine->arena, int32_t, engine->cell->device_count);
        engine->team_count += venue->circuit.team_count;
    }
    engine->agendas = TS_NEW_ARRAY(engine->arena, ts_agenda, engine->team_count);
}

static void begin_timing(ts_arena *arena, const ts_program *program, ts_timing *timing)
{
    const int32_t link_count = program->machine->slice->link_count;
    *timing = (ts_timing){
        .instructions = TS_NEW_ARRAY(arena, ts_instruction_timing, program->instructions.count),
        .link_bytes = TS_NEW_ARRAY(arena, int64_t, link_count),
        .link_busy_ps = TS_NEW_ARRAY(arena, int64_t, link_count),
        .sound_instructions = program->instructions.count};
    for (int32_t i = 0; i < program->instructions.count; i++)
        timing->instructions[i].start_ps = timing->instructions[i].end_ps = -1;
}

static void equip(ts_engine *engine)
{
    ts_arena *arena = engine->arena;
    const ts_program *program = engine->program;
    const int32_t device_count = engine->cell->device_count;
    engine->queue = ts_queue_create(arena);
    engine->network = ts_network_create(arena, engine->cell, engine->observer);
    engine->trails.arena = arena;
    engine->devices = TS_NEW_ARRAY(arena, ts_runner, device_count);
    for (int32_t i = 0; i < device_count; i++)
        engine->devices[i].trail =
            (ts_trail){.cause = {-1, -1, -1, 0}, .position = engine->cell->position_of[i]};
    engine->pending = TS_NEW_ARRAY(arena, ts_pending, program->values.count);
    engine->mailboxes = ts_program_mailboxes(arena, program);
    engine->mail = TS_NEW_ARRAY(arena, ts_mailbox, engine->mailboxes.count);
    engine->semaphores =
        TS_NEW_ARRAY(arena, int64_t, (int64_t)device_count * program->semaphores.count);
}

static bool can_remember(const ts_engine *engine)
{
    const ts_slice *slice = engine->program->machine->slice;
    return !engine->observer->hop && !engine->observer->message && slice->jitter == 0 &&
           slice->router.virtual_channels == 0;
}

static ts_status simulate(ts_arena *arena, ts_engine *engine, const ts_clock_options *options,
                          ts_error *err)
{
    const ts_program *program = engine->program;
    ts_script **scripts = create_scripts(engine->arena, program);
    engine->cell = ts_cell_create(engine->arena, program->machine,
                                  options->no_shortcuts || options->observer
                                      ? ts_slice_sides(program->machine->slice)
                                      : ts_program_period(engine->arena, program, scripts));
    const bool remembers = !options->no_shortcuts && can_remember(engine);
    engine->takes_shortcuts = remembers || engine->cell->copies > 1;
    begin_timing(arena, program, engine->timing);
    ts_timing *timing = engine->timing;
    timing->simulated_devices = engine->cell->device_count;
    ts_workload workload;
    TS_TRY(ts_workload_weigh(program, engine->cell, scripts, remembers, &workload, err));
    timing->abandoned = options->most_events > 0 && workload.least_events > options->most_events;
    if (timing->abandoned)
        return TS_OK;

    lay_circuits(engine, scripts);
    equip(engine);
    ts_network *network = engine->network;
    engine->replay = ts_replay_create(engine->arena, network, remembers);
    network->most_events = options->most_events > 0 ? options->most_events : workload.most_events;
    network->expected_events = workload.expected_events;
    network->progress = ts_progress_begin("timing", options->show_progress);
    ts_engine_run(engine);
    ts_progress_end(&network->progress);
    timing->simulated_events = network->events;
    timing->abandoned = ts_network_gave_up(network);
    return timing->abandoned && options->most_events == 0 ? ts_workload_refuse(&workload, err)
                                                          : TS_OK;
}

static ts_status conclude(ts_arena *arena, ts_engine *engine, ts_error *err)
{
    if (engine->now_ps < TS_MAX_PS)
        TS_TRY(ts_diagnose(arena, engine, err));
    ts_engine_tally(arena, engine);
    if (ts_max(engine->now_ps, engine->timing->time_ps) >= TS_MAX_PS)
        return ts_bad_input(err, TS_NOWHERE,
                            "the job takes more than 26 days of modelled time, which is the "
                            "clock's limit; make it smaller, or its links and chips faster");
    return TS_OK;
}

ts_status ts_clock_run(ts_arena *arena, const ts_program *program, const ts_clock_options *options,
                       ts_timing *timing, ts_error *err)
{
    static const ts_observer nobody = {0};
    ts_clock_options chosen = options ? *options : (ts_clock_options){0};
    ts_engine engine = {.arena = ts_arena_create(arena),
                        .program = program,
                        .observer = chosen.observer ? chosen.observer : &nobody,
                        .timing = timing,
                        .can_diverge = ts_program_can_diverge(program)};
    ts_status status = simulate(arena, &engine, &chosen, err);
    const bool ended = status == TS_OK && !timing->abandoned;
    /* To explain a stalled network takes its true state. The observer has seen all there is. */
    const bool again =
        ended && engine.takes_shortcuts && engine.under_way > 0 && engine.now_ps < TS_MAX_PS;
    if (ended && !again)
        status = conclude(arena, &engine, err);
    ts_arena_destroy(engine.arena);
    chosen.no_shortcuts = true;
    chosen.observer = NULL;
    return again ? ts_clock_run(arena, program, &chosen, timing, err) : status;
}
