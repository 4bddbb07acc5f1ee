/* Transfers that began and cannot end: full buffers, a missing link, or a faulty schedule. */
#include "clock/diagnosis.h"
#include "clock/router.h"

static void note_stuck(ts_speaker speaker, ts_stuck *stuck, int32_t instruction, int32_t peer)
{
    if (stuck->instruction >= 0 && stuck->instruction < instruction)
        return;
    if (stuck->instruction != instruction)
        *stuck = (ts_stuck){.instruction = instruction};
    for (int32_t i = 0; i < stuck->waits_for.count; i++)
        if (stuck->waits_for.items[i] == peer)
            return;
    if (peer >= 0)
        TS_PUSH(speaker.arena, stuck->waits_for) = peer;
}

/* A waiting lane waits for the seat whose wire leads to the channel that it reads. */
static void note_run(ts_speaker speaker, const ts_engine *engine, const ts_run *run,
                     ts_stuck *stuck)
{
    const ts_seat *seats = run->team->seats;
    const int32_t *position_of = engine->cell->position_of;
    for (int32_t i = 0; i < run->team->seat_count; i++) {
        if (run->lanes_left[i] > 0)
            note_stuck(speaker, &stuck[position_of[seats[i].device]], run->instructions[i], -1);
        for (int32_t k = 0; k < seats[i].routine->send_count; k++) {
            const ts_wire *wire = &seats[i].wires[k];
            const ts_seat *receiver = &seats[wire->seat];
            if (wire->channel < 0)
                continue;
            const ts_lane *lane = &run->lanes[receiver->first_lane + wire->lane];
            if (lane->waiting && receiver->routine->moves[lane->move].channel == wire->channel)
                note_stuck(speaker, &stuck[position_of[receiver->device]],
                           run->instructions[wire->seat], position_of[seats[i].device]);
        }
    }
}

static void explain_full_buffers(ts_speaker speaker, ts_hang *hang)
{
    const ts_slice *slice = speaker.program->machine->slice;
    ts_index_list nodes = {0};
    for (int32_t i = 0; i < hang->cycle.count; i++)
        TS_PUSH(speaker.arena, nodes) = slice->links[hang->cycle.items[i]].from;
    hang->kind = TS_HANG_BUFFER_CYCLE;
    hang->cause = ts_format(speaker.arena,
                            "The %s buffers of %d links, through chips %s, are all full, and the "
                            "first packet in each needs room in the next.",
                            ts_bytes_label(slice->router.buffer_bytes).text, nodes.count,
                            ts_say_cycle(speaker, nodes));
    hang->remedy =
        slice->router.virtual_channels == 1
            ? "Set `placement: best`, so that chips which exchange data are neighbours, or give "
              "the router `virtual_channels: 2`, which breaks the cycle but leaves the long paths."
            : "A dateline protects only routes that go axis by axis round a plain torus. Set "
              "`placement: best`, repair dead links, or raise `buffer_kb`.";
}

static void explain_stalled_run(ts_speaker speaker, const ts_team *team, int32_t instruction,
                                ts_hang *hang)
{
    const char *step = ts_say_step(speaker, instruction);
    const char *algorithm =
        speaker.program->instructions.items[instruction].collective.exchange->algorithm_name;
    if (team->cut_from < 0) {
        hang->kind = TS_HANG_WAIT_CYCLE;
        hang->cause = ts_format(speaker.arena,
                                "Every member has issued %s, but its schedule, %s, waits for a "
                                "message that is never sent.",
                                step, algorithm);
        hang->remedy = "Give each receive a send with the same lane and way, and let some member "
                       "send before it receives.";
        return;
    }
    hang->kind = TS_HANG_NO_LINK;
    hang->cause = ts_format(speaker.arena,
                            "In %s, chip %d sends to chip %d, which is not its neighbour, and "
                            "`neighbors_only` lets no chip forward the message.",
                            step, team->cut_from, team->cut_to);
    hang->remedy = "Drop `neighbors_only`, lay the axis on a physical ring with `placement: best`, "
                   "or, where the axis has no wraparound link, use `algorithm: line`.";
}

bool ts_find_stalled_network(ts_speaker speaker, const ts_engine *engine, ts_hang *hang)
{
    const ts_network *network = engine->network;
    const int32_t positions = speaker.program->machine->device_count;
    if (engine->under_way == 0)
        return false;
    ts_stuck *stuck = TS_NEW_ARRAY(speaker.arena, ts_stuck, positions);
    for (int32_t position = 0; position < positions; position++)
        stuck[position].instruction = -1;
    const ts_run *culprit = NULL;
    for (int32_t i = 0; i < network->runs.count; i++) {
        const ts_run *run = &network->runs.items[i];
        if (!run->team)
            continue;
        note_run(speaker, engine, run, stuck);
        culprit = !culprit || run->instructions[0] < culprit->instructions[0] ? run : culprit;
    }
    for (int32_t i = 0; i < engine->flights.count; i++) {
        const ts_flight *flight = &engine->flights.items[i];
        if (flight->outcomes_left > 0)
            note_stuck(speaker, &stuck[flight->from], flight->cause.instruction, flight->to);
    }
    hang->time_ps = ts_max(hang->time_ps, network->now_ps);
    ts_hang_list_blocked(speaker, stuck, hang);
    if (network->routers)
        hang->cycle = ts_routers_cycle(speaker.arena, network);
    if (hang->cycle.count > 0)
        explain_full_buffers(speaker, hang);
    else if (culprit)
        explain_stalled_run(speaker, culprit->team, culprit->instructions[0], hang);
    return true;
}
