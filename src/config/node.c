#include "config/node.h"
#include "base/numbers.h"
#include "base/text.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 40,
    MOST_PATH_PARTS = 64,
};

static int32_t index_of(const ts_node *map, const char *key)
{
    for (int32_t i = 0; map && map->kind == TS_NODE_MAP && i < map->count; i++)
        if (*map->keys[i]->text == *key && strcmp(map->keys[i]->text, key) == 0)
            return i;
    return -1;
}

const ts_node *ts_node_get(const ts_node *map, const char *key)
{
    const int32_t index = index_of(map, key);
    return map && index >= 0 ? map->items[index] : NULL;
}

bool ts_node_is_null(const ts_node *node)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", "None"};
    if (!node)
        return true;
    for (int i = 0; i < TS_COUNT_OF(spellings); i++)
        if (node->kind == TS_NODE_SCALAR && !node->quoted && !strcmp(node->text, spellings[i]))
            return true;
    return false;
}

ts_label ts_node_label(const ts_node *node)
{
    if (node->kind != TS_NODE_SCALAR)
        return node->kind == TS_NODE_LIST ? (ts_label){"a list"} : (ts_label){"a mapping"};
    if (!node->text[0] && !node->quoted)
        return (ts_label){"nothing"};
    int length = (int)strnlen(node->text, LONGEST_QUOTE);
    while (length > 0 && (node->text[length] & 0xc0) == 0x80)
        length--;
    ts_label label;
    snprintf(label.text, sizeof label.text, "'%.*s%s'", length, node->text,
             node->text[length] ? "..." : "");
    return label;
}

const ts_node *ts_node_scalar(ts_arena *arena, const char *text, ts_where where)
{
    ts_node *node = TS_NEW(arena, ts_node);
    *node = (ts_node){.where = where, .text = ts_substring(arena, text, strlen(text))};
    return node;
}

/* With room for one more. */
static const ts_node **copy_of(ts_arena *arena, const ts_node *const *nodes, int32_t count)
{
    const ts_node **copy = TS_NEW_ARRAY(arena, const ts_node *, count + 1);
    for (int32_t i = 0; i < count; i++)
        copy[i] = nodes[i];
    return copy;
}

const ts_node *ts_node_list(ts_arena *arena, const ts_node *const *items, int32_t count,
                            ts_where where)
{
    ts_node *node = TS_NEW(arena, ts_node);
    *node = (ts_node){.kind = TS_NODE_LIST, .where = where, .count = count};
    node->items = copy_of(arena, items, count);
    return node;
}

static const ts_node *with_pair(ts_arena *arena, const ts_node *map, const ts_node *key,
                                const ts_node *value)
{
    ts_node *copy = TS_NEW(arena, ts_node);
    *copy = map && map->kind == TS_NODE_MAP ? *map
                                            : (ts_node){.kind = TS_NODE_MAP, .where = key->where};
    copy->keys = copy_of(arena, copy->keys, copy->count);
    copy->items = copy_of(arena, copy->items, copy->count);
    int32_t index = index_of(map, key->text);
    if (value) {
        index = index < 0 ? copy->count++ : index;
        copy->keys[index] = key;
        copy->items[index] = value;
    } else if (index >= 0) {
        for (copy->count--; index < copy->count; index++) {
            copy->keys[index] = copy->keys[index + 1];
            copy->items[index] = copy->items[index + 1];
        }
    }
    return copy;
}

const ts_node *ts_node_with(ts_arena *arena, const ts_node *map, const char *key,
                            const ts_node *value)
{
    const int32_t index = index_of(map, key);
    const ts_where where = value ? value->where : TS_NOWHERE;
    return with_pair(arena, map,
                     map && index >= 0 ? map->keys[index] : ts_node_scalar(arena, key, where),
                     value);
}

const ts_node *ts_node_merge(ts_arena *arena, const ts_node *base, const ts_node *changes)
{
    if (!changes)
        return base;
    if (!base || base->kind != TS_NODE_MAP || changes->kind != TS_NODE_MAP)
        return changes;
    const ts_node whole = *base;
    ts_node *merged = TS_NEW(arena, ts_node);
    *merged = (ts_node){.kind = TS_NODE_MAP, .where = changes->where, .count = whole.count};
    const int64_t room = (int64_t)whole.count + changes->count + 1;
    merged->keys = ts_resize(arena, copy_of(arena, whole.keys, whole.count), room, sizeof base);
    merged->items = ts_resize(arena, copy_of(arena, whole.items, whole.count), room, sizeof base);
    for (int32_t i = 0; i < changes->count; i++) {
        const int32_t earlier = index_of(base, changes->keys[i]->text);
        const int32_t index = earlier < 0 ? merged->count++ : earlier;
        merged->keys[index] = changes->keys[i];
        merged->items[index] =
            ts_node_merge(arena, earlier < 0 ? NULL : base->items[earlier], changes->items[i]);
    }
    return merged;
}

/* A number, or in a list of one-key mappings such as a mesh, the key. -1 if neither. */
static int32_t list_index(const ts_node *list, const char *part, bool *by_key)
{
    char *end;
    const long number = strtol(part, &end, 10);
    *by_key = *end != '\0';
    if (!*by_key)
        return number >= 0 && number < list->count ? (int32_t)number : -1;
    for (int32_t i = 0; i < list->count; i++)
        if (list->items[i]->count == 1 && ts_node_get(list->items[i], part))
            return i;
    return -1;
}

static ts_status set_below(ts_arena *arena, const ts_node *node, const char *path, const char *rest,
                           const ts_node *value, const ts_node **changed, ts_error *err)
{
    const size_t length = strcspn(rest, ".");
    const char *part = ts_substring(arena, rest, length);
    const ts_where where = value ? value->where : TS_NOWHERE;
    if (length == 0)
        return ts_bad_input(err, where, "the path '%.80s' has an empty key", path);
    const bool list = node && node->kind == TS_NODE_LIST;
    if (node && node->kind == TS_NODE_SCALAR && !ts_node_is_null(node))
        return ts_bad_input(err, where, "cannot set '%.80s': '%.*s' is %s, which has no keys", path,
                            (int)ts_max(0, rest - path - 1), path, ts_node_label(node).text);
    bool by_key = false;
    const int32_t index = list ? list_index(node, part, &by_key) : 0;
    if (index < 0)
        return ts_bad_input(err, where,
                            "cannot set '%.80s': '%.40s' is no index into a list of %d; count "
                            "from 0",
                            path, part, node->count);
    const ts_node *child = value;
    if (by_key || rest[length])
        TS_TRY(set_below(arena, list ? node->items[index] : ts_node_get(node, part), path,
                         by_key ? rest : rest + length + 1, value, &child, err));
    if (list) {
        *changed = ts_node_list(arena, node->items, node->count, node->where);
        (*changed)->items[index] = child ? child : ts_node_scalar(arena, "", where);
    } else {
        *changed = ts_node_with(arena, node, part, child);
    }
    return TS_OK;
}

ts_status ts_node_set(ts_arena *arena, const ts_node *root, const char *path, const ts_node *value,
                      const ts_node **changed, ts_error *err)
{
    int parts = 1;
    for (const char *at = path; *at; at++)
        parts += *at == '.';
    if (parts > MOST_PATH_PARTS)
        return ts_bad_input(err, value ? value->where : TS_NOWHERE,
                            "the path is over the limit of %d keys", MOST_PATH_PARTS);
    return set_below(arena, root, path, path, value, changed, err);
}

/* Lines and columns would mislead for text that is in no file. */
static void forget_lines(const ts_node *node)
{
    ((ts_node *)node)->where.line = 0;
    for (int32_t i = 0; i < node->count; i++) {
        forget_lines(node->items[i]);
        if (node->keys)
            forget_lines(node->keys[i]);
    }
}

ts_status ts_value_parse(ts_arena *arena, const char *origin, const char *text,
                         const ts_node **value, ts_error *err)
{
    TS_TRY(ts_yaml_parse(arena, text, strlen(text), origin, value, err));
    forget_lines(*value);
    return TS_OK;
}

ts_status ts_setting_parse(ts_arena *arena, const char *option, const char *setting,
                           const char **path, const ts_node **value, ts_error *err)
{
    const char *equals = strchr(setting, '=');
    size_t length = equals ? (size_t)(equals - setting) : 0;
    while (length > 0 && setting[length - 1] == ' ')
        length--;
    if (length == 0)
        return ts_bad_input(err, ((ts_where){.file = option}),
                            "'%.40s' is not KEY=VALUE, such as sizes.batch=256", setting);
    *path = ts_substring(arena, setting, length);
    return ts_value_parse(arena, ts_format(arena, "%s %.80s", option, *path), equals + 1, value,
                          err);
}
