/* The shifts along an axis that keep one thing form a group, so each thing in turn only has to
 * lengthen the period to the next multiple that keeps it too. */
#include "clock/symmetry.h"
#include "base/hash.h"
#include "clock/matching.h"

enum {
    MOST_COMPARED_CHANNELS = 16000000,
};

typedef struct shift {
    const ts_machine *machine;
    int axis;
    int32_t distance;
    const int32_t *chips, *positions; /* Where each goes. */
} shift;

typedef struct search {
    ts_arena *arena;
    const ts_machine *machine;
    ts_sides sides, period;
    shift *shifts[TS_FOLD_AXES]; /* For each distance, once tried. */
    ts_map *seen;
} search;

typedef bool keeps_test(const shift *move, const void *thing);

static const shift *shift_by(search *finder, int axis, int32_t distance)
{
    const ts_machine *machine = finder->machine;
    shift *move = &finder->shifts[axis][distance];
    if (move->machine)
        return move;
    const int32_t *chips = ts_chips_shifted(finder->arena, machine->slice, axis, distance);
    int32_t *positions = ts_resize(finder->arena, NULL, machine->device_count, sizeof(int32_t));
    for (int32_t position = 0; position < machine->device_count; position++)
        positions[position] = ts_position_mapped(machine, chips, position);
    *move = (shift){machine, axis, distance, chips, positions};
    return move;
}

static void keep(search *finder, keeps_test *keeps, const void *thing)
{
    for (int axis = 0; axis < TS_FOLD_AXES; axis++) {
        const int32_t side = finder->sides.along[axis], step = finder->period.along[axis];
        int32_t distance = step;
        while (distance < side &&
               (side % distance != 0 || !keeps(shift_by(finder, axis, distance), thing)))
            distance += step;
        finder->period.along[axis] = distance;
    }
}

static bool can_fold(const search *finder)
{
    for (int axis = 0; axis < TS_FOLD_AXES; axis++)
        if (finder->period.along[axis] < finder->sides.along[axis])
            return true;
    return false;
}

static bool is_new(search *finder, const void *key, size_t key_bytes)
{
    return (*ts_map_slot(finder->seen, key, key_bytes))++ < 0;
}

static bool keeps_links(const shift *move, const void *thing)
{
    const ts_slice *slice = thing;
    for (int32_t link = 0; link < slice->link_count; link++) {
        const int32_t like = ts_link_mapped(slice, move->chips, link);
        if (like < 0)
            return false;
        const ts_link *a = &slice->links[link], *b = &slice->links[like];
        if (b->to != (a->to < slice->chip_count ? move->chips[a->to] : a->to) ||
            a->axis != b->axis || a->step != b->step || a->latency_ps != b->latency_ps ||
            a->bytes_per_s != b->bytes_per_s)
            return false;
    }
    return true;
}

/* Only a balanced tie, half-way round a ring, depends on where a route begins: on its parity. */
static bool keeps_route(const shift *move, int32_t from, int32_t to, ts_way way)
{
    const ts_slice *slice = move->machine->slice;
    if (way != TS_WAY_BALANCED || move->distance % 2 == 0 || move->axis == TS_TORUS_AXES)
        return true;
    int32_t source[TS_TORUS_AXES], target[TS_TORUS_AXES];
    ts_chip_coordinates(slice, ts_machine_chip(move->machine, from), source);
    ts_chip_coordinates(slice, ts_machine_chip(move->machine, to), target);
    const int32_t twice_apart = 2 * (target[move->axis] - source[move->axis]);
    return twice_apart != slice->shape[move->axis] && -twice_apart != slice->shape[move->axis];
}

static bool keeps_marks(const shift *move, const void *thing)
{
    const bool *marks = thing;
    for (int32_t position = 0; position < move->machine->device_count; position++)
        if (marks[position] != marks[move->positions[position]])
            return false;
    return true;
}

/* For each position, another or -1. */
static bool keeps_arrows(const shift *move, const void *thing)
{
    const int32_t *next = thing;
    for (int32_t at = 0; at < move->machine->device_count; at++)
        if (next[move->positions[at]] != (next[at] < 0 ? -1 : move->positions[next[at]]))
            return false;
    return true;
}

static bool keeps_peers(const shift *move, const void *thing)
{
    const int32_t *peer_of = thing;
    if (!keeps_arrows(move, peer_of))
        return false;
    for (int32_t at = 0; at < move->machine->device_count; at++)
        if (peer_of[at] >= 0 && !keeps_route(move, at, peer_of[at], TS_WAY_BALANCED))
            return false;
    return true;
}

static bool keeps_groups(const shift *move, const void *thing)
{
    const ts_groups *groups = thing;
    for (int32_t first = 0; first < groups->count * groups->size; first += groups->size) {
        const int32_t leader = groups->slot_of[move->positions[groups->positions[first]]];
        const int32_t start = leader - leader % groups->size;
        for (int32_t member = 0; member < groups->size; member++) {
            const int32_t slot =
                groups->slot_of[move->positions[groups->positions[first + member]]];
            if (slot < 0 || slot < start || slot >= start + groups->size)
                return false;
        }
    }
    return true;
}

typedef struct schedules {
    const ts_groups *groups;
    ts_script *script;
} schedules;

static bool keeps_channels(const shift *move, const int32_t *group, const int32_t *moved_group,
                           const ts_channel *channels, const ts_channel *moved, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        if (move->positions[group[channels[i].peer]] != moved_group[moved[i].peer] ||
            channels[i].way != moved[i].way)
            return false;
    return true;
}

static bool keeps_schedules(const shift *move, const void *thing)
{
    const schedules *all = thing;
    const ts_groups *groups = all->groups;
    for (int32_t slot = 0; slot < groups->count * groups->size; slot++) {
        const int32_t position = groups->positions[slot], member = slot % groups->size;
        const int32_t moved_slot = groups->slot_of[move->positions[position]];
        const int32_t moved_member = moved_slot % groups->size;
        const int32_t *group = &groups->positions[slot - member];
        const int32_t *moved_group = &groups->positions[moved_slot - moved_member];
        const ts_part *part = ts_script_part(all->script, member);
        const ts_part *moved = ts_script_part(all->script, moved_member);
        const ts_routine *routine = part->routine;
        if (routine != moved->routine ||
            !keeps_channels(move, group, moved_group, part->sends, moved->sends,
                            routine->send_count) ||
            !keeps_channels(move, group, moved_group, part->receives, moved->receives,
                            routine->receive_count))
            return false;
        for (int32_t i = 0; i < routine->send_count; i++)
            if (!keeps_route(move, position, group[part->sends[i].peer], part->sends[i].way))
                return false;
    }
    return true;
}

/* A schedule that follows rings need not be generated for every member. */
static void keep_rings(search *finder, const ts_exchange *exchange)
{
    const ts_groups *groups = exchange->request.groups;
    int32_t *next_member = TS_NEW_ARRAY(finder->arena, int32_t, groups->size);
    int32_t *next = TS_NEW_ARRAY(finder->arena, int32_t, finder->machine->device_count);
    for (int32_t position = 0; position < finder->machine->device_count; position++)
        next[position] = -1;
    for (int ring = 0; ring < ts_exchange_ring_count(exchange); ring++) {
        ts_exchange_ring_order(exchange, ring, next_member);
        if (!is_new(
                finder,
                (uint64_t[]){(uintptr_t)groups,
                             ts_hash_bytes(next_member, sizeof(int32_t) * (size_t)groups->size, 0)},
                2 * sizeof(uint64_t)))
            continue;
        for (const int32_t *group = groups->positions;
             group < groups->positions + (int64_t)groups->count * groups->size;
             group += groups->size)
            for (int32_t member = 0; member < groups->size; member++)
                next[group[member]] = next_member[member] < 0 ? -1 : group[next_member[member]];
        keep(finder, keeps_arrows, next);
    }
    ts_free(next_member);
    ts_free(next);
}

static void keep_exchange(search *finder, const ts_exchange *exchange, ts_script *script)
{
    const ts_groups *groups = exchange->request.groups;
    if (is_new(finder, &groups, sizeof groups))
        keep(finder, keeps_groups, groups);
    if (ts_exchange_ring_count(exchange) > 0) {
        const uintptr_t rings[] = {(uintptr_t)exchange->geometry, (uintptr_t)exchange->algorithm,
                                   exchange->request.kind};
        if (is_new(finder, rings, sizeof rings))
            keep_rings(finder, exchange);
    } else if ((int64_t)ts_script_part(script, 0)->routine->send_count * groups->size <=
               MOST_COMPARED_CHANNELS) {
        keep(finder, keeps_schedules, &(schedules){groups, script});
    } else {
        finder->period = finder->sides;
    }
}

static void keep_instruction(search *finder, const ts_instruction *instruction)
{
    if (instruction->only && is_new(finder, &instruction->only, sizeof instruction->only))
        keep(finder, keeps_marks, instruction->only);
    if (instruction->opcode <= TS_OP_COLLECTIVE)
        return;
    const ts_transfer *transfer = instruction->transfer;
    /* A rendezvous looks at another chip in no time, so the order of chips would matter. */
    if (transfer->rendezvous)
        finder->period = finder->sides;
    if (transfer->peer_of && is_new(finder, &transfer->peer_of, sizeof transfer->peer_of))
        keep(finder, keeps_peers, transfer->peer_of);
}

ts_sides ts_program_period(ts_arena *scratch, const ts_program *program, ts_script *const *scripts)
{
    const ts_slice *slice = program->machine->slice;
    const ts_sides sides = ts_slice_sides(slice);
    if (slice->faulty || slice->router.virtual_channels > 0 ||
        slice->node_count > slice->chip_count + 1 ||
        (slice->wiring != TS_WIRING_TORUS && slice->wiring != TS_WIRING_TWISTED))
        return sides;
    search finder = {.arena = ts_arena_create(scratch),
                     .machine = program->machine,
                     .sides = sides,
                     .period = {{1, 1, 1, 1}}};
    finder.seen = ts_map_create(finder.arena);
    for (int axis = 0; axis < TS_FOLD_AXES; axis++) {
        finder.shifts[axis] = TS_NEW_ARRAY(finder.arena, shift, sides.along[axis]);
        if (axis < TS_TORUS_AXES && !slice->wrap[axis])
            finder.period.along[axis] = sides.along[axis];
    }
    keep(&finder, keeps_links, slice);
    for (int32_t i = 0; i < program->instructions.count && can_fold(&finder); i++)
        keep_instruction(&finder, &program->instructions.items[i]);
    for (int32_t i = 0; i < ts_catalog_exchange_count(program->catalog) && can_fold(&finder); i++)
        if (scripts[i])
            keep_exchange(&finder, ts_script_exchange(scripts[i]), scripts[i]);
    ts_arena_destroy(finder.arena);
    return finder.period;
}
