#include "clock/circuit.h"

typedef struct layout {
    ts_arena *arena;
    const ts_cell *cell;
    const ts_exchange *exchange;
    const ts_groups *groups;
    ts_script *script;
    ts_circuit circuit;
} layout;

static int32_t member_at(const layout *laying, int32_t position)
{
    return laying->groups->slot_of[position] % laying->groups->size;
}

static const int32_t *group_at(const layout *laying, int32_t position)
{
    const int32_t slot = laying->groups->slot_of[position];
    return &laying->groups->positions[slot - slot % laying->groups->size];
}

/* Seats the images of all the members of a position's group. */
static ts_team seat_team(layout *laying, int32_t position)
{
    ts_circuit *circuit = &laying->circuit;
    const int32_t *group = group_at(laying, position);
    ts_team team = {.cut_from = -1, .cut_to = -1};
    TS_LIST(ts_seat) seats = {0};
    for (int32_t member = 0; member < laying->groups->size; member++) {
        const int32_t device = laying->cell->device_of[group[member]];
        if (circuit->team_of[device] >= 0)
            continue;
        circuit->team_of[device] = circuit->team_count;
        circuit->seat_of[device] = seats.count;
        const int32_t own_member = member_at(laying, laying->cell->position_of[device]);
        const ts_routine *routine = ts_script_part(laying->script, own_member)->routine;
        TS_PUSH(laying->arena, seats) =
            (ts_seat){device, team.lane_count, team.channel_count, routine, NULL};
        team.has_first_device |= device == 0;
        team.lane_count += routine->lane_count;
        team.channel_count += routine->receive_count;
    }
    team.seats = seats.items;
    team.seat_count = seats.count;
    return team;
}

static ts_wire lay_wire(const layout *laying, int32_t from, ts_channel channel)
{
    const ts_machine *machine = laying->cell->machine;
    const int32_t to = group_at(laying, from)[channel.peer];
    const int32_t device = laying->cell->device_of[to];
    const int32_t image = laying->cell->position_of[device];
    channel.peer = member_at(laying, ts_cell_sender(laying->cell, from, to));
    ts_wire wire = {.trip = ts_trip_begin(machine, from, to, channel.way),
                    .seat = laying->circuit.seat_of[device],
                    .channel =
                        ts_script_find_receive(laying->script, member_at(laying, image), channel),
                    .lane = channel.lane};
    wire.cut = laying->exchange->request.neighbors_only && wire.trip.link >= 0 &&
               machine->slice->links[wire.trip.link].to != wire.trip.target;
    return wire;
}

static void wire_team(const layout *laying, ts_team *team)
{
    for (ts_seat *seat = team->seats; seat < team->seats + team->seat_count; seat++) {
        const int32_t position = laying->cell->position_of[seat->device];
        const ts_part *part = ts_script_part(laying->script, member_at(laying, position));
        ts_wire *wires = TS_NEW_ARRAY(laying->arena, ts_wire, part->routine->send_count);
        for (int32_t i = 0; i < part->routine->send_count; i++) {
            wires[i] = lay_wire(laying, position, part->sends[i]);
            if (wires[i].cut && team->cut_from < 0) {
                team->cut_from = wires[i].trip.source;
                team->cut_to = wires[i].trip.target;
            }
        }
        seat->wires = wires;
    }
}

ts_circuit ts_circuit_lay(ts_arena *arena, const ts_cell *cell, ts_script *script,
                          int32_t first_team)
{
    const ts_exchange *exchange = ts_script_exchange(script);
    layout laying = {arena, cell, exchange, exchange->request.groups, script, {0}};
    ts_circuit *circuit = &laying.circuit;
    circuit->team_of = TS_NEW_ARRAY(arena, int32_t, cell->device_count);
    circuit->seat_of = TS_NEW_ARRAY(arena, int32_t, cell->device_count);
    for (int32_t device = 0; device < cell->device_count; device++)
        circuit->team_of[device] = -1;
    TS_LIST(ts_team) teams = {0};
    for (int32_t device = 0; device < cell->device_count; device++) {
        const int32_t position = cell->position_of[device];
        if (circuit->team_of[device] >= 0 || laying.groups->slot_of[position] < 0)
            continue;
        ts_team team = seat_team(&laying, position);
        team.number = first_team + circuit->team_count++;
        wire_team(&laying, &team);
        TS_PUSH(arena, teams) = team;
    }
    circuit->teams = teams.items;
    return *circuit;
}
