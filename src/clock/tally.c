/* The totals of a timed execution. A collective moves the same bytes whenever it runs, so they are
 * counted here, once for each exchange, and not message by message. */
#include "clock/engine.h"
#include <assert.h>

typedef struct team_total {
    int64_t received_bytes; /* By the seat that gets most. */
    int32_t max_hops;
    int32_t busiest_link; /* Of those that it uses, under the load of the whole exchange. */
} team_total;

typedef struct tally {
    ts_engine *engine;
    team_total *teams;
    int64_t *load_bytes; /* For each link, from one run of the exchange being counted. */
    ts_index_list used;  /* Each team's links in turn, none twice for one team. */
    int32_t *last_user;  /* For each link, 1 + a team's number. */
} tally;

static void count_wire(tally *totals, const ts_team *team, const ts_wire *wire, int64_t bytes)
{
    const ts_engine *engine = totals->engine;
    const int64_t all_bytes = ts_multiply_capped(bytes, engine->agendas[team->number].finished);
    int32_t hops = 0;
    for (ts_trip trip = wire->trip; trip.link >= 0;
         ts_trip_advance(engine->network->slice, &trip)) {
        const int32_t link = engine->cell->link_image[trip.link];
        if (totals->last_user[link] != team->number + 1)
            TS_PUSH(engine->arena, totals->used) = link;
        totals->last_user[link] = team->number + 1;
        totals->load_bytes[link] = ts_add_capped(totals->load_bytes[link], bytes);
        engine->timing->link_bytes[link] =
            ts_add_capped(engine->timing->link_bytes[link], all_bytes);
        hops += trip.source != trip.target;
    }
    team_total *total = &totals->teams[team->number];
    total->max_hops = (int32_t)ts_max(total->max_hops, hops);
}

static void count_team(tally *totals, const ts_team *team)
{
    const ts_engine *engine = totals->engine;
    const int64_t runs = engine->agendas[team->number].finished;
    team_total *total = &totals->teams[team->number];
    for (const ts_seat *seat = team->seats; seat < team->seats + team->seat_count; seat++) {
        const ts_routine *routine = seat->routine;
        ts_runner *device = &engine->devices[seat->device];
        device->received_bytes = ts_add_capped(device->received_bytes,
                                               ts_multiply_capped(routine->received_bytes, runs));
        total->received_bytes = ts_max(total->received_bytes, routine->received_bytes);
        engine->timing->message_count += routine->message_count * runs * engine->cell->copies;
        for (int32_t i = 0; i < routine->send_count; i++)
            count_wire(totals, team, &seat->wires[i], routine->sent_bytes[i]);
    }
}

static int32_t busiest_of(const tally *totals, int32_t first, int32_t end)
{
    assert(end <= first || totals->used.items);
    int32_t busiest = -1;
    double longest_s = -1;
    for (int32_t i = first; i < end; i++) {
        const int32_t link = totals->used.items[i];
        const double busy_s = (double)totals->load_bytes[link] /
                              totals->engine->network->slice->links[link].bytes_per_s;
        if (busy_s > longest_s) {
            longest_s = busy_s;
            busiest = link;
        }
    }
    return busiest;
}

/* Gives the largest figures among its teams. */
static team_total count_circuit(tally *totals, const ts_circuit *circuit)
{
    int32_t *first_used = TS_NEW_ARRAY(totals->engine->arena, int32_t, circuit->team_count + 1);
    for (int32_t i = 0; i < circuit->team_count; i++) {
        count_team(totals, &circuit->teams[i]);
        first_used[i + 1] = totals->used.count;
    }
    team_total most = {0};
    for (int32_t i = 0; i < circuit->team_count; i++) {
        team_total *total = &totals->teams[circuit->teams[i].number];
        total->busiest_link = busiest_of(totals, first_used[i], first_used[i + 1]);
        most.received_bytes = ts_max(most.received_bytes, total->received_bytes);
        most.max_hops = (int32_t)ts_max(most.max_hops, total->max_hops);
    }
    while (totals->used.count > 0)
        totals->load_bytes[totals->used.items[--totals->used.count]] = 0;
    ts_free(first_used);
    return most;
}

static void count_collectives(tally *totals)
{
    const ts_engine *engine = totals->engine;
    const ts_program *program = engine->program;
    const int32_t exchange_count = ts_catalog_exchange_count(program->catalog);
    team_total *most = TS_NEW_ARRAY(engine->arena, team_total, exchange_count);
    for (int32_t i = 0; i < exchange_count; i++)
        if (engine->venues[i].issued)
            most[i] = count_circuit(totals, &engine->venues[i].circuit);
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        ts_instruction_timing *timing = &engine->timing->instructions[i];
        if (instruction->opcode == TS_OP_COLLECTIVE) {
            timing->received_bytes = most[instruction->collective.exchange->number].received_bytes;
            timing->max_hops = most[instruction->collective.exchange->number].max_hops;
        }
        engine->timing->max_hops = (int32_t)ts_max(engine->timing->max_hops, timing->max_hops);
    }
}

/* Ties go by what the devices did, not by where they are, which folding would change. */
static bool ends_later(const ts_runner *a, const ts_runner *b)
{
    if (a->free_ps != b->free_ps)
        return a->free_ps > b->free_ps;
    if (a->compute_ps != b->compute_ps)
        return a->compute_ps > b->compute_ps;
    return a->hidden_ps != b->hidden_ps ? a->hidden_ps > b->hidden_ps
                                        : a->trail.digest < b->trail.digest;
}

static void trace_critical_path(ts_arena *arena, const tally *totals, const ts_runner *last)
{
    ts_engine *engine = totals->engine;
    ts_timing *timing = engine->timing;
    const int32_t history = ts_trail_keep(&engine->trails, &last->trail, last->cursor);
    ts_trail_unwind(arena, &engine->trails, history, engine->program, timing);
    for (int32_t i = 0; i < timing->critical_path.count; i++) {
        ts_path_entry *entry = &timing->critical_path.items[i];
        const ts_instruction *instruction =
            &engine->program->instructions.items[entry->instruction];
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_circuit *circuit =
            &engine->venues[instruction->collective.exchange->number].circuit;
        const int32_t team = circuit->team_of[engine->cell->device_of[entry->position]];
        entry->link = totals->teams[circuit->teams[team].number].busiest_link;
    }
}

void ts_engine_tally(ts_arena *arena, ts_engine *engine)
{
    const ts_slice *slice = engine->network->slice;
    ts_timing *timing = engine->timing;
    tally totals = {.engine = engine,
                    .teams = TS_NEW_ARRAY(engine->arena, team_total, engine->team_count),
                    .load_bytes = TS_NEW_ARRAY(engine->arena, int64_t, slice->link_count),
                    .last_user = TS_NEW_ARRAY(engine->arena, int32_t, slice->link_count)};
    count_collectives(&totals);
    for (int32_t link = 0; link < slice->link_count; link++) {
        timing->link_bytes[link] = timing->link_bytes[engine->cell->link_image[link]];
        timing->link_busy_ps[link] = timing->link_bytes[link] == 0
                                         ? 0
                                         : ts_ps_from_seconds((double)timing->link_bytes[link] /
                                                              slice->links[link].bytes_per_s);
    }
    const ts_runner *last = engine->devices;
    for (int32_t i = 0; i < engine->cell->device_count; i++) {
        const ts_runner *device = &engine->devices[i];
        timing->max_received_bytes = ts_max(timing->max_received_bytes, device->received_bytes);
        last = ends_later(device, last) ? device : last;
    }
    timing->time_ps = timing->hang ? ts_max(last->free_ps, timing->hang->time_ps) : last->free_ps;
    timing->compute_ps = last->compute_ps;
    timing->exposed_ps = timing->time_ps - last->compute_ps;
    timing->hidden_ps = last->hidden_ps;
    trace_critical_path(arena, &totals, last);
}
