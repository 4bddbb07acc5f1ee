#include "report/job.h"
#include "base/text.h"
#include "report/hang.h"
#include <inttypes.h>

static const double noticeable_gain = 1.02;

const char *ts_estimate_status(const ts_estimate *estimate)
{
    if (estimate->timing.hang)
        return ts_hang_status(estimate->timing.hang);
    return ts_estimate_verdict(estimate) == TS_VERDICT_OK ? "ok" : "out_of_memory";
}

const char *ts_instruction_title(ts_arena *arena, const ts_program *program, int32_t instruction)
{
    const ts_step *step = &program->steps.items[program->instructions.items[instruction].step];
    return ts_format(arena, "%s%s%s", step->op, *step->name ? " " : "", step->name);
}

void ts_report_note(ts_arena *arena, json_t *report, ts_note note)
{
    json_t *entry =
        ts_put_object(json_object_get(report, note.warning ? "warnings" : "notes"), NULL);
    ts_put_where(arena, entry, "where", note.where);
    ts_put_text(entry, "text", note.text);
}

static void put_machine(json_t *report, const ts_estimate *estimate)
{
    const ts_machine *machine = estimate->program->machine;
    const ts_slice *slice = machine->slice;
    ts_put_text(report, "job", estimate->job->document->where.file);
    ts_put_text(report, "topology", slice->name);
    ts_put_text(report, "chip", slice->chip->name);
    ts_put_integer(report, "chips", slice->chip_count);
    ts_put_integer(report, "devices", machine->device_count);
    ts_put_integers(report, "shape", slice->shape, slice->axis_count);
    json_t *wrap = ts_put_array(report, "wrap");
    for (int axis = 0; axis < slice->axis_count; axis++)
        ts_put_flag(wrap, NULL, slice->wrap[axis]);
    ts_put_integer(report, "slices", slice->slice_count);
    json_t *mesh = ts_put_object(report, "mesh");
    for (int axis = 0; axis < machine->mesh.axis_count; axis++)
        ts_put_integer(mesh, machine->mesh.names[axis], machine->mesh.sizes[axis]);
    ts_put_text(report, "placement", machine->placement_name);
    ts_put_text(report, "planner", ts_planner_names[estimate->job->planner]);
}

static void put_alternative(ts_arena *arena, json_t *report, const char *key,
                            const ts_estimate *estimate, const ts_alternative *other)
{
    if (!other->tried || other->hangs)
        return;
    json_t *entry = ts_put_object(json_object_get(report, "best"), key);
    const double slowdown = (double)estimate->timing.time_ps / (double)other->time_ps;
    ts_put_us(entry, "time_us", other->time_ps);
    ts_put_flag(entry, "timed", other->timed);
    ts_put_flag(entry, "fits", other->fits);
    if (!estimate->timing.hang)
        ts_put_number(entry, "slowdown", slowdown);
    if (!other->fits || !(estimate->timing.hang || slowdown >= noticeable_gain))
        return;
    const ts_node *document = estimate->job->document, *line = ts_node_get(document, key);
    const char *edit = line && line->where.line > 0
                           ? ts_format(arena, "change %s:%d to", line->where.file, line->where.line)
                           : "add the line";
    const char *gain = estimate->timing.hang
                           ? "it then ends in"
                           : ts_format(arena, "it is %.2f times as fast, at", slowdown);
    ts_put_text(json_object_get(report, "advice"), NULL,
                ts_format(arena, "%s `%s: best`: %s %s%s", edit, key, gain,
                          other->timed ? "" : "about ", ts_time_label(other->time_ps).text));
}

static void put_run(ts_arena *arena, json_t *report, const ts_program *program,
                    const ts_run_result *ran)
{
    ts_put_integer(report, "ranks", ran->ranks);
    ts_put_flag(report, "verified", ran->verified);
    if (ran->wrong_count > 0) {
        json_t *mismatch = ts_put_object(report, "mismatch");
        ts_put_integer(mismatch, "failed_checks", ran->wrong_count);
        ts_put_text(mismatch, "step", ts_instruction_title(arena, program, ran->wrong_instruction));
        ts_put_where(
            arena, mismatch, "where",
            program->steps.items[program->instructions.items[ran->wrong_instruction].step].where);
    }
    json_t *outputs = ts_put_object(report, "outputs");
    for (int32_t i = 0; ran->checksums && i < program->outputs.count; i++) {
        json_t *output = ts_put_object(outputs, program->outputs.items[i].name);
        ts_put_text(output, "checksum", ts_format(arena, "%016" PRIx64, ran->checksums[i]));
        if (ran->files)
            ts_put_text(output, "file", ran->files[i]);
    }
    json_t *host = ts_put_object(report, "host");
    ts_put_integer(host, "threads", ran->threads);
    ts_put_text(host, "kernel", ran->kernel);
    ts_put_number(host, "inputs_s", ran->inputs_s);
    ts_put_number(host, "execute_s", ran->execute_s);
    ts_put_number(host, "verify_s", ran->verify_s);
    ts_put_number(host, "outputs_s", ran->outputs_s);
}

void ts_report_job(ts_arena *arena, json_t *report, const ts_job_outcome *outcome)
{
    const ts_estimate *estimate = outcome->estimate;
    const ts_program *program = estimate->program;
    const ts_timing *timing = &estimate->timing;
    const bool wrong = outcome->ran && outcome->ran->wrong_count > 0 && !timing->hang;
    ts_put_text(report, "status", wrong ? "mismatch" : ts_estimate_status(estimate));
    put_machine(report, estimate);
    ts_put_us(report, "time_us", timing->hang ? timing->hang->time_ps : timing->time_ps);
    ts_put_us(report, "bound_us", estimate->bound_ps);
    ts_put_text(report, "bound_by", ts_limiter_names[estimate->bound_by]);
    ts_put_us(report, "compute_us", timing->compute_ps);
    ts_put_us(report, "exposed_communication_us", timing->exposed_ps);
    ts_put_us(report, "hidden_communication_us", timing->hidden_ps);
    ts_put_array(report, "advice");
    ts_put_array(report, "warnings");
    ts_put_array(report, "notes");
    if (program->machine->placement_note)
        ts_report_note(arena, report, (ts_note){.text = program->machine->placement_note});
    for (int32_t i = 0; i < program->notes.count; i++)
        ts_report_note(arena, report, program->notes.items[i]);
    ts_put_object(report, "best");
    put_alternative(arena, report, "placement", estimate, &outcome->alternatives.placement);
    put_alternative(arena, report, "planner", estimate, &outcome->alternatives.planner);
    if (timing->hang)
        ts_report_hang(arena, report, program, timing->hang);
    ts_report_memory(arena, report, estimate);
    ts_report_links(arena, report, estimate);
    ts_report_steps(arena, report, outcome);
    if (outcome->ran)
        put_run(arena, report, program, outcome->ran);
}
