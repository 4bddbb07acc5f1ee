#include "clock/clock.h"
#include "clock/diagnosis.h"
#include "clock/phrases.h"
#include <inttypes.h>

/* Past these, one collective would take minutes or gigabytes. */
enum {
    MOST_CHANNELS = 8000000,
    MOST_MOVES = 1000000000,
};

/* Judges by one member, so that the refusal is quick. */
static ts_status check_size(const ts_engine *engine, const ts_instruction *instruction,
                            ts_script *script, ts_error *err)
{
    const ts_exchange *exchange = instruction->collective.exchange;
    const ts_routine *routine = ts_script_part(script, exchange->request.groups->size - 1)->routine;
    const int64_t devices = engine->cell->device_count;
    if (routine->send_count * devices <= MOST_CHANNELS &&
        routine->move_count * devices <= MOST_MOVES)
        return TS_OK;
    return ts_bad_input(err, ts_instruction_where(engine->program, instruction),
                        "%s by %s needs about %" PRId64 " messages between %" PRId64
                        " pairs of devices, which is more than the clock follows; use another "
                        "algorithm or smaller groups",
                        ts_collective_kind_names[exchange->request.kind], exchange->algorithm_name,
                        routine->message_count * devices, routine->send_count * devices);
}

static ts_status lay_circuits(ts_engine *engine, ts_error *err)
{
    const ts_program *program = engine->program;
    engine->venues =
        TS_NEW_ARRAY(engine->arena, ts_venue, ts_catalog_exchange_count(program->catalog));
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = instruction->collective.exchange;
        ts_venue *venue = &engine->venues[exchange->number];
        if (venue->issued)
            continue;
        ts_script *script = ts_script_create(engine->arena, exchange);
        TS_TRY(check_size(engine, instruction, script, err));
        venue->circuit =
            ts_circuit_lay(engine->arena, engine->cell, exchange, script, engine->team_count);
        venue->issued = TS_NEW_ARRAY(engine->arena, int32_t, engine->cell->device_count);
        engine->team_count += venue->circuit.team_count;
    }
    engine->agendas = TS_NEW_ARRAY(engine->arena, ts_agenda, engine->team_count);
    return TS_OK;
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
    engine->devices = TS_NEW_ARRAY(arena, ts_device, device_count);
    for (int32_t i = 0; i < device_count; i++)
        engine->devices[i].trail =
            (ts_trail){.cause = {-1, -1, -1, 0}, .position = engine->cell->position_of[i]};
    engine->pending = TS_NEW_ARRAY(arena, ts_pending, program->values.count);
    engine->mailboxes = ts_program_mailboxes(arena, program);
    engine->mail = TS_NEW_ARRAY(arena, ts_mailbox, engine->mailboxes.count);
    engine->semaphores =
        TS_NEW_ARRAY(arena, int64_t, (int64_t)device_count * program->semaphores.count);
}

static ts_status time_program(ts_arena *arena, ts_engine *engine, ts_error *err)
{
    const ts_machine *machine = engine->program->machine;
    engine->cell = ts_cell_create(engine->arena, machine, machine->slice->shape);
    TS_TRY(lay_circuits(engine, err));
    equip(engine);
    begin_timing(arena, engine->program, engine->timing);
    engine->timing->simulated_devices = engine->cell->device_count;
    ts_engine_run(engine);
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
    ts_engine engine = {.arena = ts_arena_create(arena),
                        .program = program,
                        .observer = options && options->observer ? options->observer : &nobody,
                        .timing = timing,
                        .can_diverge = ts_program_can_diverge(program)};
    const ts_status status = time_program(arena, &engine, err);
    ts_arena_destroy(engine.arena);
    return status;
}
