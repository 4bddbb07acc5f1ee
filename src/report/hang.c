#include "report/hang.h"
#include "base/numbers.h"
#include "base/text.h"
#include "report/terminal.h"

enum {
    MOST_PRINTED_GROUPS = 8,
    MOST_WAITS_EACH = 64, /* So that thousands of chips that wait for thousands stay small. */
};

const char *ts_hang_status(const ts_hang *hang)
{
    return hang->kind >= TS_HANG_SEMAPHORE_LEFT ? "race" : "deadlock";
}

static void put_chips(json_t *parent, const char *key, const ts_machine *machine,
                      const int32_t *positions, int64_t count)
{
    json_t *chips = ts_put_array(parent, key);
    for (int64_t i = 0; i < count; i++)
        ts_put_integer(chips, NULL, ts_machine_chip(machine, positions[i]));
}

static void put_blocked(ts_arena *arena, json_t *list, const ts_program *program,
                        const ts_blocked *blocked)
{
    const ts_machine *machine = program->machine;
    const ts_step *step =
        &program->steps.items[program->instructions.items[blocked->instruction].step];
    json_t *entry = ts_put_object(list, NULL);
    ts_put_integer(entry, "chip", ts_machine_chip(machine, blocked->positions.items[0]));
    put_chips(entry, "chips", machine, blocked->positions.items, blocked->positions.count);
    ts_put_text(entry, "step",
                ts_format(arena, "%s%s%s", step->op, *step->name ? " " : "", step->name));
    ts_put_where(arena, entry, "where", step->where);
    put_chips(entry, "waits_for", machine, blocked->waits_for.items,
              ts_min(blocked->waits_for.count, MOST_WAITS_EACH));
    ts_put_integer(entry, "waits_for_count", blocked->waits_for.count);
    ts_put_text(entry, "text", blocked->text);
}

void ts_report_hang(ts_arena *arena, json_t *report, const ts_program *program, const ts_hang *hang)
{
    const ts_machine *machine = program->machine;
    json_t *entry = ts_put_object(report, ts_hang_status(hang));
    ts_put_text(entry, "kind", ts_hang_kind_names[hang->kind]);
    ts_put_us(entry, "time_us", hang->time_ps);
    ts_put_text(entry, "cause", hang->cause);
    ts_put_text(entry, "divergence", hang->divergence);
    ts_put_text(entry, "remedy", hang->remedy);
    json_t *cycle = ts_put_array(entry, "cycle");
    for (int32_t i = 0; i < hang->cycle.count; i++)
        ts_put_integer(cycle, NULL,
                       hang->kind == TS_HANG_BUFFER_CYCLE
                           ? machine->slice->links[hang->cycle.items[i]].from
                           : ts_machine_chip(machine, hang->cycle.items[i]));
    put_chips(entry, "absent", machine, hang->absent.items, hang->absent.count);
    json_t *blocked = ts_put_array(entry, "blocked");
    for (int32_t i = 0; i < hang->blocked.count; i++)
        put_blocked(arena, blocked, program, &hang->blocked.items[i]);
}

void ts_print_hang(ts_arena *arena, const json_t *report, FILE *out)
{
    const bool races = ts_get(report, "race");
    const json_t *hang = ts_get(report, races ? "race" : "deadlock"),
                 *blocked = ts_get(hang, "blocked");
    if (!hang)
        return;
    ts_print_field(out, TS_STYLE_BAD, races ? "Race" : "Deadlock",
                   ts_format(arena, "%s, at %s of modelled time. %s", ts_get_text(hang, "kind"),
                             ts_get_time(hang, "time_us").text, ts_get_text(hang, "cause")));
    const size_t count = json_array_size(blocked);
    for (size_t i = 0; i < count && i <= MOST_PRINTED_GROUPS; i++)
        ts_print_field(
            out, TS_STYLE_PLAIN, i == 0 ? "Chips" : "",
            i < MOST_PRINTED_GROUPS
                ? ts_get_text(json_array_get(blocked, i), "text")
                : ts_format(arena, "and %zu more groups, which --json lists", count - i));
    if (*ts_get_text(hang, "divergence"))
        ts_print_field(out, TS_STYLE_PLAIN, "Differ", ts_get_text(hang, "divergence"));
    ts_print_field(out, TS_STYLE_WARNING, "Remedy", ts_get_text(hang, "remedy"));
}
