#include "report/trace.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "program/cost.h"
#include "report/job.h"
#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_CHIPS = 64,
    DEFAULT_EVENTS = 200000, /* About 100 MiB. */
    MOST_TRACE_BYTES = 500 << 20,
    MOST_SIMULATED_EVENTS = 200000000,
    ARRIVAL_PS = 1000, /* An arrow must end inside a slice. */
};

/* A chip's tracks. Those of its units are doubled where it has two devices. */
enum {
    FIRST_STAGE_TRACK = TS_UNIT_COLLECTIVE,
    FIRST_COLLECTIVE_TRACK = FIRST_STAGE_TRACK + TS_STAGE_COUNT,
    TRACKS_OF_CORE = 10000,
    ARRIVALS_TRACK = 2 * TRACKS_OF_CORE,
    FIRST_PORT_TRACK,
};

typedef TS_LIST(int64_t) time_list;

typedef struct tracer {
    ts_arena *arena;
    const ts_program *program;
    bool *traced;         /* For each node. */
    const char **names;   /* For each instruction, as JSON. */
    time_list *lane_ends; /* For each position: collectives that overlap take separate tracks. */
    ts_map *named_tracks, *first_hops;
    TS_LIST(ts_hop_event) hops;
    ts_text text;
} tracer;

static const char *name_of(tracer *self, int32_t index)
{
    if (!self->names[index]) {
        const ts_instruction *instruction = &self->program->instructions.items[index];
        const char *title = ts_instruction_title(self->arena, self->program, index);
        if (instruction->opcode == TS_OP_COLLECTIVE)
            title = ts_format(
                self->arena, "%s (%s)",
                ts_collective_kind_names[instruction->collective.exchange->request.kind], title);
        json_t *holder = ts_json_root(self->arena);
        ts_put_text(holder, "name", title);
        self->names[index] = ts_json_text(self->arena, ts_get(holder, "name"), JSON_ENCODE_ANY);
    }
    return self->names[index];
}

static bool is_full(const tracer *self)
{
    return self->text.length > MOST_TRACE_BYTES;
}

/* Track names are the project's own words, and need no escaping. */
static void name_track(tracer *self, int32_t chip, int32_t track, const char *word,
                       const char *detail)
{
    const int32_t key[] = {chip, track};
    int64_t *seen = ts_map_slot(self->named_tracks, key, sizeof key);
    if (*seen < 0)
        ts_append(&self->text,
                  ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{"
                  "\"name\":\"%s%s\"}}",
                  chip + 1, track + 1, word, detail);
    *seen = 0;
}

static void add_slice(tracer *self, int32_t chip, int32_t track, const char *name, int64_t start_ps,
                      int64_t end_ps, int64_t bytes)
{
    ts_append(&self->text,
              ",\n{\"ph\":\"X\",\"name\":%s,\"pid\":%d,\"tid\":%d,\"ts\":%.6f,\"dur\":%.6f", name,
              chip + 1, track + 1, ts_us_from_ps(start_ps), ts_us_from_ps(end_ps - start_ps));
    ts_append(&self->text, bytes > 0 ? ",\"args\":{\"bytes\":%" PRId64 "}}" : "}", bytes);
}

static int32_t free_lane(tracer *self, const ts_span_event *event)
{
    time_list *ends = &self->lane_ends[event->position];
    int32_t lane = 0;
    while (lane < ends->count && ends->items[lane] > event->start_ps && lane < TRACKS_OF_CORE / 2)
        lane++;
    if (lane == ends->count)
        TS_PUSH(self->arena, *ends) = 0;
    ends->items[lane] = event->end_ps;
    return lane;
}

static void on_span(void *context, const ts_span_event *event)
{
    static const char *const units[TS_UNIT_COUNT] = {"MXU", "vector unit", "PCIe", "collectives"};
    tracer *self = context;
    const ts_machine *machine = self->program->machine;
    const int32_t chip = ts_machine_chip(machine, event->position);
    const int32_t core = machine->device_at[event->position] % machine->devices_per_chip;
    if (!self->traced[chip] || is_full(self))
        return;
    const ts_instruction *instruction = &self->program->instructions.items[event->instruction];
    const int32_t track =
        core * TRACKS_OF_CORE + (event->unit == TS_UNIT_COLLECTIVE
                                     ? FIRST_COLLECTIVE_TRACK + free_lane(self, event)
                                     : (int32_t)event->unit);
    name_track(self, chip, track, units[event->unit], core ? " of core 1" : "");
    add_slice(self, chip, track, name_of(self, event->instruction), event->start_ps, event->end_ps,
              instruction->cost.hbm_bytes);
    const ts_stage_spans stages = ts_instruction_stages(self->arena, self->program, instruction);
    for (const ts_stage_span *stage = stages.items; stage && stage < stages.items + stages.count;
         stage++) {
        const char *name = ts_stage_names[stage->stage];
        name_track(self, chip, FIRST_STAGE_TRACK + (int32_t)stage->stage, name, "");
        add_slice(self, chip, FIRST_STAGE_TRACK + (int32_t)stage->stage,
                  ts_format(self->arena, "\"%s\"", name), event->start_ps + stage->start_ps,
                  event->start_ps + stage->end_ps, 0);
    }
}

static void on_hop(void *context, const ts_hop_event *event)
{
    tracer *self = context;
    const ts_link *link = &self->program->machine->slice->links[event->link];
    if (!self->traced[link->from] || is_full(self))
        return;
    char port[32];
    if (link->axis >= 0)
        snprintf(port, sizeof port, "%c%c", link->step > 0 ? '+' : '-', "xyz"[link->axis]);
    else
        snprintf(port, sizeof port, "%d (%s)", link->port, ts_tier_names[link->tier]);
    name_track(self, link->from, FIRST_PORT_TRACK + link->port, "port ", port);
    add_slice(self, link->from, FIRST_PORT_TRACK + link->port, name_of(self, event->instruction),
              event->start_ps, event->end_ps, event->bytes);
    int64_t *first = ts_map_slot(self->first_hops, &event->message, sizeof event->message);
    if (*first < 0) {
        *first = self->hops.count;
        TS_PUSH(self->arena, self->hops) = *event;
    }
}

static void on_message(void *context, const ts_message_event *event)
{
    tracer *self = context;
    const ts_machine *machine = self->program->machine;
    const int32_t from = ts_machine_chip(machine, event->from),
                  to = ts_machine_chip(machine, event->to);
    const int64_t first = ts_map_find(self->first_hops, &event->message, sizeof event->message);
    if (!self->traced[to] || is_full(self))
        return;
    const int64_t start_ps = ts_max(event->arrived_ps - ARRIVAL_PS, 0);
    name_track(self, to, ARRIVALS_TRACK, "arrivals", "");
    add_slice(self, to, ARRIVALS_TRACK, name_of(self, event->instruction), start_ps,
              event->arrived_ps, event->bytes);
    if (!self->traced[from] || first < 0)
        return;
    const ts_hop_event *hop = &self->hops.items[first];
    const int32_t tracks[] = {FIRST_PORT_TRACK + machine->slice->links[hop->link].port,
                              ARRIVALS_TRACK};
    const int64_t times_ps[] = {(hop->start_ps + hop->end_ps) / 2,
                                (start_ps + event->arrived_ps) / 2};
    for (int end = 0; end < 2; end++)
        ts_append(&self->text,
                  ",\n{\"ph\":%s,\"cat\":\"ici\",\"name\":\"message\",\"id\":%" PRId64
                  ",\"pid\":%d,\"tid\":%d,\"ts\":%.6f}",
                  end ? "\"f\",\"bp\":\"e\"" : "\"s\"", first + 1, (end ? to : from) + 1,
                  tracks[end] + 1, ts_us_from_ps(times_ps[end]));
}

static ts_status choose_chips(tracer *self, const ts_node *chips, ts_error *err)
{
    const int32_t count = self->program->machine->slice->chip_count;
    if (!chips || strcmp(chips->text, "all") == 0) {
        const int64_t affordable =
            (int64_t)(DEFAULT_EVENTS / (1 + ts_program_events(self->program) / count));
        const int64_t wanted = chips ? count : ts_max(1, ts_min(affordable, DEFAULT_CHIPS));
        memset(self->traced, true, (size_t)ts_min(count, wanted));
        return TS_OK;
    }
    char *rest = NULL, *list = ts_format(self->arena, "%s", chips->text);
    for (char *first = strtok_r(list, ", ", &rest); first; first = strtok_r(NULL, ", ", &rest)) {
        char *dash = strchr(first, '-');
        int64_t range[2] = {0};
        if (dash)
            *dash = '\0';
        for (int end = 0; end < 2; end++)
            TS_TRY(ts_read_integer(
                ts_node_scalar(self->arena, end && dash ? dash + 1 : first, chips->where),
                "a chip's number", end ? range[0] : 0, count - 1, &range[end], err));
        memset(self->traced + range[0], true, (size_t)(range[1] - range[0] + 1));
    }
    return TS_OK;
}

ts_status ts_trace_write(ts_arena *arena, json_t *report, const ts_program *program,
                         const ts_node *chips, const char *path, ts_error *err)
{
    const ts_slice *slice = program->machine->slice;
    arena = ts_arena_create(arena);
    tracer self = {.arena = arena,
                   .program = program,
                   .traced = TS_NEW_ARRAY(arena, bool, slice->node_count),
                   .names = TS_NEW_ARRAY(arena, const char *, program->instructions.count),
                   .lane_ends = TS_NEW_ARRAY(arena, time_list, program->machine->device_count),
                   .named_tracks = ts_map_create(arena),
                   .first_hops = ts_map_create(arena),
                   .text = ts_text_in(arena)};
    TS_TRY(choose_chips(&self, chips, err));
    if (ts_program_events(program) > MOST_SIMULATED_EVENTS)
        return ts_bad_input(err, TS_NOWHERE,
                            "a trace follows every message, and this job has over %d; trace fewer "
                            "layers or a smaller slice, or use --html",
                            MOST_SIMULATED_EVENTS);
    int32_t traced_count = 0;
    ts_append(
        &self.text,
        "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"time\":\"modelled\"},\"traceEvents\":[");
    for (int32_t chip = 0; chip < slice->chip_count; chip++)
        if (self.traced[chip])
            ts_append(&self.text,
                      "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":"
                      "\"chip %d (%s)\"}}",
                      traced_count++ ? "," : "", chip + 1, chip, ts_chip_label(slice, chip).text);
    if (traced_count == 0)
        return ts_bad_input(err, TS_NOWHERE, "--trace-chips needs chips, such as 0-3,8, or all");
    const ts_observer observer = {&self, on_span, on_hop, on_message};
    ts_timing timing;
    TS_TRY(ts_clock_run(arena, program,
                        &(ts_clock_options){.observer = &observer, .show_progress = true}, &timing,
                        err));
    if (is_full(&self))
        return ts_bad_input(
            err, TS_NOWHERE,
            "the trace would be over 500 MiB; pick fewer chips, as with --trace-chips 0-3");
    ts_append(&self.text, "\n]}\n");
    TS_TRY(ts_file_write(arena, path, self.text.chars, self.text.length, err));
    ts_put_integer(ts_put_object(report, "trace"), "chips", traced_count);
    if (!chips && traced_count < slice->chip_count && ts_get(report, "notes"))
        ts_report_note(
            arena, report,
            (ts_note){.text = ts_format(
                          arena,
                          "the trace holds the first %d of the chips; --trace-chips picks others",
                          traced_count)});
    ts_arena_destroy(arena);
    return TS_OK;
}
