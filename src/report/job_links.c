#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "clock/phrases.h"
#include "estimate/alignment.h"
#include "report/job.h"

enum {
    MOST_PATH_ENTRIES = 200,
    MOST_CHECKED_GROUPS = 64,
    MOST_LISTED_PAIRS = 8,
};

static void put_axis(ts_arena *arena, json_t *entry, const ts_machine *machine, int axis)
{
    const ts_axis_alignment found = ts_align_axis(arena, machine, axis);
    ts_put_text(entry, "axis", machine->mesh.names[axis]);
    ts_put_integer(entry, "size", machine->mesh.sizes[axis]);
    json_t *physical = ts_put_array(entry, "physical_axes"), *tiers = ts_put_array(entry, "tiers");
    for (int i = 0; i < TS_TORUS_AXES; i++)
        if (found.physical_axes >> i & 1)
            ts_put_text(physical, NULL, (char[]){"xyz"[i], '\0'});
    for (int tier = 0; tier < TS_TIER_COUNT; tier++)
        if (found.tiers >> tier & 1)
            ts_put_text(tiers, NULL, ts_tier_names[tier]);
    ts_put_integer(entry, "max_hops", found.max_hops);
    ts_put_number(entry, "mean_hops", found.mean_hops);
    ts_put_integer(entry, "closing_hops", found.closing_hops);
    ts_put_flag(entry, "ring_closes", found.ring_closes);
    ts_put_integer(entry, "busiest_link_flows", found.busiest_link_flows);
    ts_put_number(entry, "slowest_gb_s", found.slowest_bytes_per_s / 1e9);
}

/* Of a ppermute that leaves some devices out: its first few pairs, and who gets zeros. */
static void note_permutation(ts_arena *arena, json_t *report, const ts_program *program,
                             const ts_instruction *instruction)
{
    const ts_exchange *exchange = instruction->collective.exchange;
    const ts_groups *groups = exchange->request.groups;
    ts_text pairs = ts_text_in(arena);
    ts_index_list zeroed = {0};
    for (int32_t slot = 0, listed = 0; slot < groups->count * groups->size; slot++) {
        const int32_t member = slot % groups->size, target = exchange->request.target_of[member];
        if (exchange->source_of[member] < 0)
            TS_PUSH(arena, zeroed) = groups->positions[slot];
        if (target < 0 || listed++ > MOST_LISTED_PAIRS)
            continue;
        const int32_t from = groups->positions[slot],
                      to = groups->positions[slot - member + target];
        ts_append(&pairs, listed > MOST_LISTED_PAIRS ? "%s..." : "%s%d>%d in %d%s",
                  listed > 1 ? ", " : "", ts_machine_chip(program->machine, from),
                  ts_machine_chip(program->machine, to),
                  ts_machine_route(program->machine, from, to, TS_WAY_BALANCED).hops,
                  listed > 1 ? "" : " hops");
    }
    if (zeroed.count > 0)
        ts_report_note(arena, report,
                       (ts_note){false, program->steps.items[instruction->step].where,
                                 ts_format(arena, "ppermute sends %s; it leaves zeros on %s",
                                           pairs.length ? pairs.chars : "nothing",
                                           ts_say_chips((ts_speaker){arena, program}, zeroed))});
}

static void warn_of_groups(ts_arena *arena, json_t *report, const ts_program *program)
{
    const ts_machine *machine = program->machine;
    ts_map *seen = ts_map_create(arena);
    int checked = 0;
    for (int32_t i = 0; i < program->instructions.count && checked < MOST_CHECKED_GROUPS; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_request *request = &instruction->collective.exchange->request;
        if (request->kind == TS_PPERMUTE &&
            ++*ts_map_slot(seen, &instruction->step, sizeof instruction->step) == 0)
            note_permutation(arena, report, program, instruction);
        if (request->kind == TS_PPERMUTE || request->kind == TS_REDISTRIBUTE ||
            ts_map_find(seen, &request->groups, sizeof request->groups) >= 0)
            continue;
        *ts_map_slot(seen, &request->groups, sizeof request->groups) = checked++;
        const ts_index_list outside = ts_outside_forwarders(arena, machine, request->groups);
        for (int32_t k = 0; k < outside.count; k++)
            outside.items[k] =
                machine->position_of[(int64_t)outside.items[k] * machine->devices_per_chip];
        if (outside.count > 0)
            ts_report_note(
                arena, report,
                (ts_note){true, program->steps.items[instruction->step].where,
                          ts_format(arena,
                                    "the groups of %s along %s form no box or ring, so %s must "
                                    "forward for groups that they are not in",
                                    ts_collective_kind_names[request->kind],
                                    ts_axes_text(arena, &machine->mesh, &request->groups->axes),
                                    ts_say_chips((ts_speaker){arena, program}, outside))});
    }
}

static void put_link(json_t *parent, const char *key, const ts_link *link)
{
    json_t *entry = ts_put_object(parent, key);
    ts_put_integer(entry, "from", link->from);
    ts_put_integer(entry, "to", link->to);
    ts_put_text(entry, "tier", ts_tier_names[link->tier]);
}

/* Names the slowed chip or link that holds the most of the critical path. */
static void put_straggler(ts_arena *arena, json_t *report, const ts_estimate *estimate)
{
    const ts_machine *machine = estimate->program->machine;
    const ts_slice *slice = machine->slice;
    int64_t *held_ps = TS_NEW_ARRAY(arena, int64_t, slice->chip_count + slice->link_count);
    int32_t worst = 0;
    for (int32_t i = 0; i < estimate->timing.critical_path.count; i++) {
        const ts_path_entry *entry = &estimate->timing.critical_path.items[i];
        const int32_t chip = ts_machine_chip(machine, entry->position);
        const bool local =
            ts_is_local(estimate->program->instructions.items[entry->instruction].opcode);
        const ts_link *link = entry->link < 0 ? NULL : &slice->links[entry->link];
        const ts_link *sound = entry->link < 0 ? NULL : &slice->pristine->links[entry->link];
        if (local ? !slice->chip_slowdown || slice->chip_slowdown[chip] <= 1
                  : !link || (link->bytes_per_s >= sound->bytes_per_s &&
                              link->latency_ps <= sound->latency_ps))
            continue;
        const int32_t culprit = local ? chip : slice->chip_count + entry->link;
        held_ps[culprit] += entry->end_ps - entry->start_ps;
        worst = held_ps[culprit] > held_ps[worst] ? culprit : worst;
    }
    if (held_ps[worst] == 0)
        return;
    json_t *straggler = ts_put_object(report, "straggler");
    ts_put_us(straggler, "time_us", held_ps[worst]);
    if (worst < slice->chip_count)
        ts_put_integer(straggler, "chip", worst);
    else
        put_link(straggler, "link", &slice->links[worst - slice->chip_count]);
}

static void put_critical_path(ts_arena *arena, json_t *path, const ts_estimate *estimate)
{
    const ts_program *program = estimate->program;
    const int32_t count = estimate->timing.critical_path.count;
    for (int32_t i = (int32_t)ts_max(count - MOST_PATH_ENTRIES, 0); i < count; i++) {
        const ts_path_entry *on_path = &estimate->timing.critical_path.items[i];
        const ts_instruction *instruction = &program->instructions.items[on_path->instruction];
        json_t *entry = ts_put_object(path, NULL);
        ts_put_text(entry, "step", ts_instruction_title(arena, program, on_path->instruction));
        ts_put_text(entry, "kind",
                    instruction->opcode == TS_OP_COLLECTIVE
                        ? ts_collective_kind_names[instruction->collective.exchange->request.kind]
                        : ts_opcode_names[instruction->opcode]);
        ts_put_integer(entry, "chip", ts_machine_chip(program->machine, on_path->position));
        ts_put_us(entry, "start_us", on_path->start_ps);
        ts_put_us(entry, "end_us", on_path->end_ps);
        if (on_path->link >= 0)
            put_link(entry, "link", &program->machine->slice->links[on_path->link]);
    }
}

void ts_report_links(ts_arena *arena, json_t *report, const ts_estimate *estimate)
{
    const ts_machine *machine = estimate->program->machine;
    const ts_timing *timing = &estimate->timing;
    json_t *ici = ts_put_object(report, "ici");
    ts_put_integer(ici, "max_received_bytes", timing->max_received_bytes);
    ts_put_integer(ici, "max_hops", timing->max_hops);
    ts_put_integer(ici, "messages", timing->message_count);
    int32_t busiest = -1;
    for (int32_t link = 0; link < machine->slice->link_count; link++)
        if (timing->link_busy_ps[link] > (busiest < 0 ? 0 : timing->link_busy_ps[busiest]))
            busiest = link;
    if (busiest >= 0 && !timing->hang) {
        put_link(ici, "busiest_link", &machine->slice->links[busiest]);
        json_t *entry = json_object_get(ici, "busiest_link");
        ts_put_integer(entry, "bytes", timing->link_bytes[busiest]);
        ts_put_number(entry, "utilization",
                      (double)timing->link_busy_ps[busiest] / (double)timing->time_ps);
    }
    json_t *alignment = ts_put_array(report, "alignment");
    for (int axis = 0; axis < machine->mesh.axis_count; axis++)
        put_axis(arena, ts_put_object(alignment, NULL), machine, axis);
    warn_of_groups(arena, report, estimate->program);
    put_critical_path(arena, ts_put_array(report, "critical_path"), estimate);
    put_straggler(arena, report, estimate);
}
