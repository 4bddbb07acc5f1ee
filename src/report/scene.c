#include "report/scene.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "report/collective.h"
#include "report/job.h"

enum {
    MOST_DRAWN_CHIPS = 10000,
    MOST_SPANS = 6000,
    MOST_SAMPLES = 600,
    MOST_ANIMATIONS = 6,
    MOST_ANIMATION_BYTES = 400000,
};

static void leave_out(json_t *scene, const char *what)
{
    ts_put_text(json_object_get(scene, "left_out"), NULL, what);
}

void ts_put_slice_scene(json_t *scene, const ts_slice *slice, const ts_machine *machine,
                        const ts_timing *timing)
{
    ts_put_array(scene, "left_out");
    if (slice->chip_count > MOST_DRAWN_CHIPS) {
        leave_out(scene, "The slice is not drawn, since it has more than 10,000 chips.");
        return;
    }
    json_t *drawn = ts_put_object(scene, "slice");
    ts_put_integers(drawn, "shape", slice->shape, TS_TORUS_AXES);
    ts_put_integer(drawn, "chips", slice->chip_count);
    ts_put_integer(drawn, "nodes", slice->node_count);
    json_t *links = ts_put_array(drawn, "links");
    for (int32_t i = 0; i < slice->link_count; i++) {
        const ts_link *link = &slice->links[i];
        const double load = timing && timing->time_ps > 0
                                ? (double)timing->link_busy_ps[i] / (double)timing->time_ps
                                : 0;
        const int32_t row[] = {link->from, link->to, (int32_t)link->tier, link->wraps,
                               link->dead ? -1 : (int32_t)(1000 * load + 0.5)};
        if (link->from != link->to)
            ts_put_integers(links, NULL, row, TS_COUNT_OF(row));
    }
    if (!machine)
        return;
    json_t *mesh = ts_put_array(drawn, "mesh"), *chips = ts_put_array(drawn, "chip_at");
    for (int axis = 0; axis < machine->mesh.axis_count; axis++) {
        json_t *entry = ts_put_object(mesh, NULL);
        ts_put_text(entry, "name", machine->mesh.names[axis]);
        ts_put_integer(entry, "size", machine->mesh.sizes[axis]);
    }
    for (int32_t position = 0; position < machine->device_count; position++)
        ts_put_integer(chips, NULL, ts_machine_chip(machine, position));
}

static const char *label_of(ts_arena *arena, const ts_program *program, int32_t index)
{
    const ts_instruction *instruction = &program->instructions.items[index];
    const char *title = ts_instruction_title(arena, program, index);
    if (instruction->opcode != TS_OP_COLLECTIVE)
        return title;
    const ts_request *request = &instruction->collective.exchange->request;
    return ts_format(arena, "%s over %s, in %s", ts_collective_kind_names[request->kind],
                     ts_axes_text(arena, &program->machine->mesh, &request->groups->axes), title);
}

static void put_timeline(ts_arena *arena, json_t *scene, const ts_program *program,
                         const ts_timing *timing)
{
    bool *critical = TS_NEW_ARRAY(arena, bool, program->instructions.count);
    for (int32_t i = 0; i < timing->critical_path.count; i++)
        critical[timing->critical_path.items[i].instruction] = true;
    json_t *spans = ts_put_array(scene, "timeline");
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const ts_instruction_timing *when = &timing->instructions[i];
        if (when->start_ps < 0 || when->end_ps <= when->start_ps)
            continue;
        if (json_array_size(spans) == MOST_SPANS) {
            leave_out(scene, ts_format(arena, "The timeline stops after %d ops, at %s.", MOST_SPANS,
                                       ts_time_label(when->start_ps).text));
            return;
        }
        const bool feeds =
            instruction->opcode == TS_OP_INFEED || instruction->opcode == TS_OP_OUTFEED;
        json_t *span = ts_put_object(spans, NULL);
        ts_put_text(span, "unit",
                    !ts_is_local(instruction->opcode) ? "Links"
                    : feeds                           ? "PCIe"
                    : instruction->cost.flops > 0     ? "MXU"
                                                      : "Vector unit");
        ts_put_text(span, "name", label_of(arena, program, i));
        ts_put_us(span, "start_us", when->start_ps);
        ts_put_us(span, "end_us", when->end_ps);
        ts_put_flag(span, "critical", critical[i]);
    }
}

static void put_memory(json_t *samples, const ts_program *program, const ts_timing *timing,
                       const ts_memory *memory)
{
    const int32_t count = program->instructions.count;
    const int32_t each = (int32_t)ts_divide_up(ts_max(count, 1), MOST_SAMPLES);
    int64_t time_ps = 0;
    for (int32_t first = 0; first < count && timing->instructions[first].start_ps >= 0;
         first += each) {
        int64_t bytes = 0;
        for (int32_t i = first; i < ts_min(first + each, count); i++)
            bytes = ts_max(bytes, memory->bytes_during[i]);
        time_ps = ts_max(time_ps, timing->instructions[first].start_ps);
        json_t *sample = ts_put_array(samples, NULL);
        ts_put_us(sample, NULL, time_ps);
        ts_put_integer(sample, NULL, bytes);
    }
}

static void put_animations(ts_arena *arena, json_t *scene, const ts_program *program)
{
    json_t *animations = ts_put_array(scene, "animations");
    ts_map *seen = ts_map_create(arena);
    int32_t skipped = 0;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode != TS_OP_COLLECTIVE)
            continue;
        const ts_exchange *exchange = instruction->collective.exchange;
        const uintptr_t key[] = {exchange->request.kind, (uintptr_t)exchange->request.groups,
                                 (uintptr_t)exchange->algorithm};
        if (ts_map_find(seen, key, sizeof key) >= 0)
            continue;
        *ts_map_slot(seen, key, sizeof key) = i;
        ts_error ignored;
        json_t *entry = ts_put_object(animations, NULL);
        ts_put_text(entry, "title", label_of(arena, program, i));
        if (json_array_size(animations) > MOST_ANIMATIONS ||
            exchange->request.kind == TS_REDISTRIBUTE ||
            ts_report_explanation(arena, entry, exchange, &ignored) != TS_OK ||
            json_dumpb(entry, NULL, 0, JSON_COMPACT) > MOST_ANIMATION_BYTES) {
            json_array_remove(animations, json_array_size(animations) - 1);
            skipped++;
        }
    }
    if (skipped > 0)
        leave_out(scene, ts_format(arena,
                                   "Collectives with no animation: %d. The page animates up to %d, "
                                   "on groups of at most 64 chips, and no redistribution.",
                                   skipped, MOST_ANIMATIONS));
}

void ts_put_program_scene(ts_arena *arena, json_t *scene, const ts_program *program,
                          const ts_timing *timing, const ts_memory *memory)
{
    ts_put_slice_scene(scene, program->machine->slice, program->machine, timing);
    put_animations(arena, scene, program);
    if (!memory)
        return;
    put_timeline(arena, scene, program, timing);
    put_memory(ts_put_array(scene, "hbm"), program, timing, memory);
}
