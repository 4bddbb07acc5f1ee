/* libyaml's events to a tree, within limits that keep a hostile or broken file cheap. */
#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config/node.h"
#include <string.h>
#include <yaml.h>

enum {
    MOST_FILE_BYTES = 16 << 20,
    MOST_DEPTH = 64,
    MOST_VALUES = 2000000,
    BYTES_PER_VALUE = 64, /* Long text counts as several values, as aliases can multiply it. */
};

typedef struct anchored {
    const ts_node *node;
    int64_t values;
    int depth;
} anchored;

typedef struct loader {
    ts_arena *arena, *scratch;
    const char *text, *file;
    yaml_parser_t parser;
    yaml_event_t event;
    ts_map *anchor_index, *seen_keys;
    TS_LIST(anchored) anchors;
    int64_t values; /* So far, with aliases expanded. */
    int deepest;
    ts_error *err;
} loader;

typedef struct collection {
    int64_t serial;
    TS_LIST(const ts_node *) keys, items;
} collection;

static void release_loader(void *resource)
{
    loader *load = resource;
    yaml_event_delete(&load->event);
    yaml_parser_delete(&load->parser);
}

static ts_where place_of(const loader *load, yaml_mark_t mark)
{
    return (ts_where){load->file, (int)mark.line + 1, (int)mark.column + 1};
}

static ts_status not_text(const loader *load)
{
    ts_where where = {load->file, 1, 1};
    for (size_t i = 0; i < load->parser.problem_offset; i++) {
        where.line += load->text[i] == '\n';
        where.column = load->text[i] == '\n' ? 1 : where.column + 1;
    }
    return ts_bad_input(load->err, where, "this is not YAML text (%s); save the file as UTF-8",
                        load->parser.problem);
}

static ts_status syntax_error(const loader *load)
{
    const yaml_parser_t *parser = &load->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        ts_out_of_memory();
    if (parser->error == YAML_READER_ERROR)
        return not_text(load);
    const ts_where where = place_of(load, parser->problem_mark);
    const bool at_tab = parser->buffer.pointer[0] == '\t' || strstr(parser->problem, "tab ");
    if (at_tab)
        return ts_bad_input(load->err, where, "YAML allows no tab here; indent with spaces");
    if (parser->buffer.pointer[0] == '`')
        return ts_bad_input(load->err, where, "this is Markdown, not YAML; remove the ``` lines");
    const char *remedy = strstr(load->text, "\xc2\xa0")
                             ? "replace the file's no-break spaces with plain ones"
                             : "check the indentation, brackets and quotes";
    const char *context = parser->context
                              ? ts_format(load->scratch, " %s that starts on line %zu",
                                          parser->context, parser->context_mark.line + 1)
                              : "";
    return ts_bad_input(load->err, where, "invalid YAML: %s%s; %s", parser->problem, context,
                        remedy);
}

static ts_status advance(loader *load)
{
    yaml_event_delete(&load->event);
    return yaml_parser_parse(&load->parser, &load->event) ? TS_OK : syntax_error(load);
}

static ts_status charge(loader *load, ts_where where, int64_t values, int depth)
{
    load->values += values;
    load->deepest = (int)ts_max(load->deepest, depth);
    if (depth > MOST_DEPTH)
        return ts_bad_input(load->err, where, "nesting is over the limit of %d levels", MOST_DEPTH);
    if (load->values > MOST_VALUES)
        return ts_bad_input(load->err, where,
                            "with its aliases expanded, the file is over the limit of %d values; "
                            "use a `repeat` step for what recurs",
                            MOST_VALUES);
    return TS_OK;
}

/* The index of an earlier key of that name, or else -1 after adding the pair. */
static int64_t add_pair(loader *load, collection *map, const ts_node *key, const ts_node *value)
{
    char *name = ts_format(load->scratch, "%lld %s", (long long)map->serial, key->text);
    int64_t *slot = ts_map_slot(load->seen_keys, name, strlen(name));
    ts_free(name);
    if (*slot >= 0)
        return *slot;
    *slot = map->keys.count;
    TS_PUSH(load->arena, map->keys) = key;
    TS_PUSH(load->arena, map->items) = value;
    return -1;
}

static bool is_merge_key(const ts_node *key)
{
    return !key->quoted && strcmp(key->text, "<<") == 0;
}

static ts_status add_merged(loader *load, collection *map, const ts_node *source)
{
    if (source->kind == TS_NODE_SCALAR)
        return ts_bad_input(load->err, source->where, "'<<' merges mappings, as in <<: *anchor");
    for (int32_t i = 0; i < source->count; i++) {
        if (source->kind == TS_NODE_LIST)
            TS_TRY(add_merged(load, map, source->items[i]));
        else
            add_pair(load, map, source->keys[i], source->items[i]);
    }
    return TS_OK;
}

/* Merged keys take the place of their `<<`, as order matters in a mesh, and own keys win. */
static ts_status apply_merges(loader *load, const collection *written, collection *merged)
{
    for (int32_t i = 0; i < written->keys.count; i++) {
        const ts_node *key = written->keys.items[i], *value = written->items.items[i];
        if (is_merge_key(key)) {
            TS_TRY(add_merged(load, merged, value));
            continue;
        }
        const int64_t earlier = add_pair(load, merged, key, value);
        if (earlier >= 0 && earlier < merged->keys.count) {
            merged->keys.items[earlier] = key;
            merged->items.items[earlier] = value;
        }
    }
    return TS_OK;
}

static ts_status load_node(loader *load, int depth, const ts_node **node);

static ts_status load_pair(loader *load, int depth, collection *map, bool *merges)
{
    const ts_node *key, *value;
    TS_TRY(load_node(load, depth, &key));
    if (key->kind != TS_NODE_SCALAR)
        return ts_bad_input(load->err, key->where, "a key must be a name, not %s",
                            ts_node_label(key).text);
    TS_TRY(advance(load));
    TS_TRY(load_node(load, depth, &value));
    if (!key->quoted && strchr(key->text, ':') && value->text && !value->text[0])
        return ts_bad_input(load->err, key->where, "%s has no value; put a space after the colon",
                            ts_node_label(key).text);
    *merges |= is_merge_key(key);
    const int64_t earlier = add_pair(load, map, key, value);
    if (earlier >= 0 && earlier < map->keys.count)
        return ts_bad_input(load->err, key->where,
                            "duplicate key %s, first given on line %d; remove one",
                            ts_node_label(key).text, map->keys.items[earlier]->where.line);
    return TS_OK;
}

static ts_status load_map(loader *load, int depth, ts_node *node)
{
    collection map = {.serial = load->values};
    bool merges = false;
    TS_TRY(advance(load));
    while (load->event.type != YAML_MAPPING_END_EVENT) {
        TS_TRY(load_pair(load, depth + 1, &map, &merges));
        TS_TRY(advance(load));
    }
    if (merges) {
        const collection written = map;
        map = (collection){.serial = -written.serial};
        TS_TRY(apply_merges(load, &written, &map));
    }
    node->kind = TS_NODE_MAP;
    node->count = map.keys.count;
    node->keys = map.keys.items;
    node->items = map.items.items;
    return TS_OK;
}

static ts_status load_list(loader *load, int depth, ts_node *node)
{
    collection list = {0};
    TS_TRY(advance(load));
    while (load->event.type != YAML_SEQUENCE_END_EVENT) {
        const ts_node *item;
        TS_TRY(load_node(load, depth + 1, &item));
        TS_PUSH(load->arena, list.items) = item;
        TS_TRY(advance(load));
    }
    node->kind = TS_NODE_LIST;
    node->count = list.items.count;
    node->items = list.items.items;
    return TS_OK;
}

static ts_status load_scalar(loader *load, int depth, ts_node *node)
{
    const char *text = (const char *)load->event.data.scalar.value;
    const char *tag = (const char *)load->event.data.scalar.tag;
    const size_t length = load->event.data.scalar.length;
    if (strlen(text) != length)
        return ts_bad_input(load->err, node->where, "text cannot hold a null character");
    if (tag && tag[0] == '!')
        return ts_bad_input(load->err, node->where,
                            "tags such as %.40s are not supported; write the value itself", tag);
    node->text = ts_substring(load->arena, text, length);
    node->quoted = tag ? strcmp(tag, YAML_STR_TAG) == 0
                       : load->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    return charge(load, node->where, (int64_t)length / BYTES_PER_VALUE, depth);
}

static ts_status load_alias(loader *load, int depth, ts_where where, const ts_node **node)
{
    const char *name = (const char *)load->event.data.alias.anchor;
    const int64_t index = ts_map_find(load->anchor_index, name, strlen(name));
    if (index < 0)
        return ts_bad_input(load->err, where,
                            "the alias *%.40s has no finished anchor before it; put &%.40s on an "
                            "earlier value",
                            name, name);
    const anchored *target = &load->anchors.items[index];
    *node = target->node;
    return charge(load, where, target->values, depth + target->depth);
}

/* Starts on the node's first event and ends on its last. */
static ts_status load_node(loader *load, int depth, const ts_node **node)
{
    const yaml_event_t *event = &load->event;
    const ts_where where = place_of(load, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(load, depth, where, node);
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    const bool list = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *written = scalar ? event->data.scalar.anchor
                                 : list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    const char *anchor = written ? ts_format(load->scratch, "%s", (const char *)written) : NULL;
    const int64_t values_before = load->values;
    const int deepest_before = load->deepest;
    ts_node *built = TS_NEW(load->arena, ts_node);
    built->where = where;
    load->deepest = depth;
    TS_TRY(charge(load, where, 1, depth));
    TS_TRY((scalar ? load_scalar : list ? load_list : load_map)(load, depth, built));
    if (anchor) {
        *ts_map_slot(load->anchor_index, anchor, strlen(anchor)) = load->anchors.count;
        TS_PUSH(load->scratch, load->anchors) =
            (anchored){built, load->values - values_before, load->deepest - depth};
    }
    load->deepest = (int)ts_max(load->deepest, deepest_before);
    *node = built;
    return TS_OK;
}

/* Empty documents, which a stray `---` makes, are passed over. */
static ts_status load_stream(loader *load, const ts_node **root)
{
    *root = ts_node_scalar(load->arena, "", (ts_where){load->file, 1, 1});
    TS_TRY(advance(load));
    TS_TRY(advance(load));
    while (load->event.type == YAML_DOCUMENT_START_EVENT) {
        const ts_where start = place_of(load, load->event.start_mark);
        const ts_node *document;
        TS_TRY(advance(load));
        TS_TRY(load_node(load, 0, &document));
        if (ts_node_is_null(*root))
            *root = document;
        else if (!ts_node_is_null(document))
            return ts_bad_input(load->err, start,
                                "a second YAML document starts here; keep one in each file");
        TS_TRY(advance(load));
        TS_TRY(advance(load));
    }
    return TS_OK;
}

ts_status ts_yaml_parse(ts_arena *arena, const char *text, size_t bytes, const char *file_name,
                        const ts_node **root, ts_error *err)
{
    ts_arena *scratch = ts_arena_create(arena);
    loader *load = TS_NEW(scratch, loader);
    *load = (loader){
        .arena = arena,
        .scratch = scratch,
        .text = text,
        .file = file_name ? ts_format(arena, "%s", file_name) : NULL,
        .anchor_index = ts_map_create(scratch),
        .seen_keys = ts_map_create(scratch),
        .err = err,
    };
    ts_arena_defer(scratch, release_loader, load);
    if (!yaml_parser_initialize(&load->parser))
        ts_out_of_memory();
    yaml_parser_set_input_string(&load->parser, (const unsigned char *)text, bytes);
    const ts_status status = load_stream(load, root);
    ts_arena_destroy(scratch);
    return status;
}

ts_status ts_yaml_load(ts_arena *arena, const char *path, ts_where named_at, const ts_node **root,
                       ts_error *err)
{
    char *text;
    size_t bytes;
    TS_TRY(ts_file_read(arena, path, MOST_FILE_BYTES, named_at, &text, &bytes, err));
    const ts_status status = ts_yaml_parse(arena, text, bytes, path, root, err);
    ts_free(text);
    return status;
}
