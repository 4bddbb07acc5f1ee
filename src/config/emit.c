/* A tree back to YAML text, laid out as a person would write it. */
#include "base/text.h"
#include "config/node.h"
#include <string.h>
#include <yaml.h>

enum {
    LINE_COLUMNS = 100,
    WIDEST_ON_ONE_LINE = 160,
};

static int collect(void *text, unsigned char *bytes, size_t length)
{
    ts_append(text, "%.*s", (int)length, (const char *)bytes);
    return 1;
}

static void release_emitter(void *emitter)
{
    yaml_emitter_delete(emitter);
}

static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialised)
{
    if (!initialised || !yaml_emitter_emit(emitter, event))
        ts_out_of_memory();
}

static size_t width_of(const ts_node *node)
{
    size_t width = node->kind == TS_NODE_SCALAR ? strlen(node->text) + 2 : 2;
    for (int32_t i = 0; i < node->count && width <= WIDEST_ON_ONE_LINE; i++)
        width += width_of(node->items[i]) + (node->keys ? width_of(node->keys[i]) : 0);
    return width;
}

static bool fits_one_line(const ts_node *node, int depth)
{
    bool flat = true;
    for (int32_t i = 0; i < node->count; i++)
        flat &= node->items[i]->kind == TS_NODE_SCALAR;
    return flat ? depth > 0 || node->kind == TS_NODE_LIST
                : depth > 1 && width_of(node) <= WIDEST_ON_ONE_LINE;
}

static void emit_node(yaml_emitter_t *emitter, const ts_node *node, int depth)
{
    yaml_event_t event;
    if (node->kind == TS_NODE_SCALAR) {
        const char *text = node->quoted || node->text[0] ? node->text : "null";
        emit(emitter, &event,
             yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1,
                                          node->quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                       : YAML_ANY_SCALAR_STYLE));
        return;
    }
    const bool map = node->kind == TS_NODE_MAP, flow = fits_one_line(node, depth);
    emit(emitter, &event,
         map ? yaml_mapping_start_event_initialize(
                   &event, NULL, NULL, 1, flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE)
             : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                                    flow ? YAML_FLOW_SEQUENCE_STYLE
                                                         : YAML_BLOCK_SEQUENCE_STYLE));
    for (int32_t i = 0; i < node->count; i++) {
        if (map)
            emit_node(emitter, node->keys[i], depth + 1);
        emit_node(emitter, node->items[i], depth + 1);
    }
    emit(emitter, &event,
         map ? yaml_mapping_end_event_initialize(&event)
             : yaml_sequence_end_event_initialize(&event));
}

char *ts_yaml_text(ts_arena *arena, const ts_node *root)
{
    ts_text text = ts_text_in(arena);
    ts_arena *scratch = ts_arena_create(arena);
    yaml_emitter_t *emitter = TS_NEW(scratch, yaml_emitter_t);
    ts_arena_defer(scratch, release_emitter, emitter);
    if (!yaml_emitter_initialize(emitter))
        ts_out_of_memory();
    yaml_emitter_set_output(emitter, collect, &text);
    yaml_emitter_set_unicode(emitter, 1);
    yaml_emitter_set_width(emitter, LINE_COLUMNS);
    yaml_event_t event;
    emit(emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit_node(emitter, root, 0);
    emit(emitter, &event, yaml_document_end_event_initialize(&event, 1));
    ts_arena_destroy(scratch);
    return text.chars;
}
