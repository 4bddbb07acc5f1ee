#include "clock/workload.h"
#include "clock/matching.h"
#include "clock/phrases.h"
#include "clock/router.h"
#include <inttypes.h>
#include <math.h>

enum {
    /* Past these, one collective would take minutes or gigabytes. */
    MOST_CHANNELS = 8000000,
    MOST_MOVES = 1000000000,
    /* A job that is plainly too long still runs this far, in case it hangs early. */
    TRIAL_EVENTS = 30000000,
    EVENTS_PER_PACKET = 3,
};

static const double MOST_EVENTS = 1e10;

static double packet_events(const ts_slice *slice, int64_t bytes)
{
    return slice->router.virtual_channels == 0
               ? 0
               : EVENTS_PER_PACKET * (double)bytes / (double)ts_packet_bytes(slice);
}

static const ts_routine *typical_routine(ts_script *script, const ts_cell *cell)
{
    const ts_groups *groups = ts_script_exchange(script)->request.groups;
    const int32_t slot = groups->slot_of[cell->position_of[cell->device_count - 1]];
    return ts_script_part(script, slot < 0 ? groups->size - 1 : slot % groups->size)->routine;
}

static ts_status check_size(const ts_program *program, const ts_instruction *instruction,
                            const ts_routine *routine, int64_t devices, ts_error *err)
{
    const ts_exchange *exchange = instruction->collective.exchange;
    if (routine->send_count * devices <= MOST_CHANNELS &&
        routine->move_count * devices <= MOST_MOVES)
        return TS_OK;
    return ts_bad_input(err, ts_instruction_where(program, instruction),
                        "%s by %s needs about %" PRId64 " messages between %" PRId64
                        " pairs of devices, which is more than the clock follows; use another "
                        "algorithm or smaller groups",
                        ts_collective_kind_names[exchange->request.kind], exchange->algorithm_name,
                        routine->message_count * devices, routine->send_count * devices);
}

ts_status ts_workload_weigh(const ts_program *program, const ts_cell *cell,
                            ts_script *const *scripts, bool remembers, ts_workload *workload,
                            ts_error *err)
{
    const ts_slice *slice = cell->machine->slice;
    double each = 1, once = 0; /* On one device. */
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode == TS_OP_COLLECTIVE) {
            const ts_routine *routine =
                typical_routine(scripts[instruction->collective.exchange->number], cell);
            TS_TRY(check_size(program, instruction, routine, cell->device_count, err));
            each += routine->move_count + packet_events(slice, routine->received_bytes);
        } else if (instruction->opcode == TS_OP_SEND || instruction->opcode == TS_OP_REMOTE_COPY) {
            each += 2 + packet_events(slice, ts_transfer_bytes(program, instruction));
        }
    }
    for (int32_t i = 0; i < ts_catalog_exchange_count(program->catalog); i++)
        once += scripts[i] ? (double)typical_routine(scripts[i], cell)->message_count : 0;
    const double least = (remembers ? once : each) * cell->device_count;
    *workload =
        (ts_workload){.expected_events = each * cell->device_count,
                      .least_events = (int64_t)fmin(least, 2 * MOST_EVENTS),
                      .most_events = least > MOST_EVENTS ? TRIAL_EVENTS : (int64_t)MOST_EVENTS,
                      .slice = slice};
    return TS_OK;
}

ts_status ts_workload_refuse(const ts_workload *workload, ts_error *err)
{
    const ts_slice *slice = workload->slice;
    return ts_bad_input(err, TS_NOWHERE,
                        "timing this job takes more than %.0f billion events, which is the clock's "
                        "limit; %s",
                        MOST_EVENTS / 1e9,
                        slice->router.virtual_channels > 0
                            ? "send less, or drop `router`, under which every packet is followed"
                        : slice->faulty ? "use fewer rounds or a smaller slice, or drop the faults"
                                        : "use fewer rounds, or a regular placement and no trace");
}
