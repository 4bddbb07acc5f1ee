/* A collective, step by step: as JSON, and as text made from that. */
#include "base/text.h"
#include "collective/explain.h"
#include "report/collective.h"
#include "report/table.h"
#include <inttypes.h>

enum {
    MOST_SPACED_CHUNKS = 16,
    MOST_LISTED_SENDERS = 2,
};

static const char *legend_for(ts_collective_kind kind)
{
    if (ts_kind_reduces(kind))
        return "A number says how many chips' values are combined in the chunk; # is all of them, "
               "and . a chunk that was handed on.";
    if (kind == TS_ALL_TO_ALL)
        return "Chunks are in the order of the chips that they are for. A number says from how "
               "many chips the chunk is here; # is from all of them, and . from none.";
    if (kind == TS_PPERMUTE)
        return "Each chip's buffer begins as a chunk of its own. # is a chunk that the chip holds.";
    return kind == TS_BARRIER ? "The messages are empty." : "# is a chunk that the chip holds.";
}

static int32_t chip_of(const ts_exchange *exchange, int32_t member)
{
    return ts_machine_chip(exchange->machine, exchange->request.groups->positions[member]);
}

static void put_message(json_t *entry, const ts_exchange *exchange,
                        const ts_explained_message *message)
{
    ts_put_integer(entry, "from", message->from);
    ts_put_integer(entry, "to", message->to);
    ts_put_integer(entry, "lane", message->lane);
    ts_put_integer(entry, "bytes", message->bytes);
    ts_put_flag(entry, "combines", message->combines);
    ts_put_integers(entry, "chunks", message->chunks.items, message->chunks.count);
    const ts_slice *slice = exchange->machine->slice;
    const int32_t source = chip_of(exchange, message->from),
                  target = chip_of(exchange, message->to);
    json_t *route = ts_put_array(entry, "route");
    for (int32_t node = source; node != target;
         node = slice->links[ts_route_next(slice, source, target, message->way, node)].to)
        if (node < slice->chip_count)
            ts_put_integer(route, NULL, node);
    ts_put_integer(route, NULL, target);
}

static void put_step(json_t *entry, const ts_exchange *exchange, const ts_explained_step *step,
                     int32_t chunk_count)
{
    json_t *messages = ts_put_array(entry, "messages");
    for (int32_t i = 0; i < step->messages.count; i++)
        put_message(ts_put_object(messages, NULL), exchange, &step->messages.items[i]);
    json_t *holdings = ts_put_array(entry, "holdings");
    for (int32_t member = 0; member < exchange->request.groups->size; member++) {
        json_t *held = ts_put_array(holdings, NULL);
        for (int32_t chunk = 0; chunk < chunk_count; chunk++)
            ts_put_integer(held, NULL, step->holdings[member * chunk_count + chunk]);
    }
}

ts_status ts_report_explanation(ts_arena *arena, json_t *report, const ts_exchange *exchange,
                                ts_error *err)
{
    ts_explanation story;
    TS_TRY(ts_exchange_explain(arena, exchange, &story, err));
    const ts_request *request = &exchange->request;
    json_t *explain = ts_put_object(report, "explain");
    ts_put_text(explain, "algorithm", exchange->algorithm_name);
    ts_put_text(explain, "legend", legend_for(request->kind));
    ts_put_integer(explain, "complete", story.complete);
    json_t *chips = ts_put_array(explain, "chips");
    for (int32_t member = 0; member < request->groups->size; member++)
        ts_put_integer(chips, NULL, chip_of(exchange, member));
    json_t *chunks = ts_put_array(explain, "chunks");
    for (const int64_t *at = story.chunk_starts; at < story.chunk_starts + story.chunk_count;
         at++) {
        json_t *chunk = ts_put_object(chunks, NULL);
        ts_put_integer(chunk, "offset_bytes", ts_dtype_bytes(request->dtype, at[0]));
        ts_put_integer(chunk, "bytes", ts_dtype_bytes(request->dtype, at[1] - at[0]));
    }
    json_t *steps = ts_put_array(explain, "steps");
    for (int32_t i = 0; i < story.step_count; i++)
        put_step(ts_put_object(steps, NULL), exchange, &story.steps[i], story.chunk_count);
    return TS_OK;
}

static int64_t integer_at(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

/** "0-3,7" */
static void append_chunks(ts_text *text, const json_t *chunks)
{
    for (size_t first = 0, last; first < json_array_size(chunks); first = last + 1) {
        for (last = first; integer_at(chunks, last + 1) == integer_at(chunks, last) + 1;)
            last++;
        ts_append(text, "%s%" PRId64, first ? "," : " ", integer_at(chunks, first));
        if (last > first)
            ts_append(text, "-%" PRId64, integer_at(chunks, last));
    }
}

/** What a member received in a step: chunk by chunk if that is short. */
static const char *arrivals_text(ts_arena *arena, const json_t *explanation, const json_t *step,
                                 size_t member, bool spaced)
{
    const json_t *messages = ts_get(step, "messages");
    ts_text listed = ts_text_in(arena);
    int64_t count = 0, bytes = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        if ((size_t)ts_get_integer(message, "to") != member)
            continue;
        bytes += ts_get_integer(message, "bytes");
        ts_append(&listed, "%s%s", count++ ? "; " : "",
                  ts_get_flag(message, "combines") ? "adds" : "gets");
        append_chunks(&listed, ts_get(message, "chunks"));
        ts_append(
            &listed, "%s from chip %" PRId64, ts_get(message, "chunks.0") ? "" : " a signal",
            integer_at(ts_get(explanation, "chips"), (size_t)ts_get_integer(message, "from")));
    }
    if (count == 0 || (spaced && count <= MOST_LISTED_SENDERS))
        return listed.chars;
    return ts_format(arena, "%s in %" PRId64 " message%s", ts_bytes_label(bytes).text, count,
                     count == 1 ? "" : "s");
}

/** With no room for two digits, + is ten or more. */
static const char *holdings_text(ts_arena *arena, const json_t *held, int64_t complete, bool spaced)
{
    ts_text text = ts_text_in(arena);
    for (size_t chunk = 0; chunk < json_array_size(held); chunk++) {
        const int64_t count = integer_at(held, chunk);
        const char *sign = count == 0 ? "." : count == complete ? "#" : NULL;
        if (sign || (!spaced && count > 9))
            ts_append(&text, "%*s", spaced ? 3 : 1, sign ? sign : "+");
        else
            ts_append(&text, "%*" PRId64, spaced ? 3 : 1, count);
    }
    return text.chars;
}

void ts_print_explanation(ts_arena *arena, const json_t *explanation, FILE *out)
{
    const json_t *steps = ts_get(explanation, "steps"), *chips = ts_get(explanation, "chips");
    const size_t chunk_count = json_array_size(ts_get(explanation, "chunks"));
    const bool spaced = chunk_count <= MOST_SPACED_CHUNKS;
    ts_text ruler = ts_text_in(arena);
    for (size_t chunk = 0; chunk < chunk_count; chunk++)
        ts_append(&ruler, "%*zu", spaced ? 3 : 1, spaced ? chunk : chunk % 10);
    const bool crowded = !spaced && ts_get_integer(explanation, "complete") > 10;
    fputc('\n', out);
    ts_print_line(out, TS_STYLE_PLAIN,
                  ts_format(arena, "Each column is one of %zu chunks. %s%s", chunk_count,
                            ts_get_text(explanation, "legend"),
                            crowded ? " + is ten or more." : ""));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        ts_table *table = ts_table_create(arena);
        ts_table_column(table, i == 0 ? "At the start" : ts_format(arena, "After step %zu", i),
                        false);
        ts_table_column(table, ruler.chars, false);
        ts_table_column(table, "", false);
        for (size_t member = 0; member < json_array_size(chips); member++) {
            ts_table_cell(table, "chip %" PRId64, integer_at(chips, member));
            ts_table_cell(table, "%s",
                          holdings_text(arena, json_array_get(ts_get(step, "holdings"), member),
                                        ts_get_integer(explanation, "complete"), spaced));
            ts_table_cell(table, "%s", arrivals_text(arena, explanation, step, member, spaced));
        }
        fputc('\n', out);
        ts_table_print(table, out);
    }
}
