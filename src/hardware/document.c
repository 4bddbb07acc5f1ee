#include "hardware/document.h"
#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "hardware/shipped.h"
#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum {
    DEEPEST_BASE = 16,
};

const char *ts_wiring_section(ts_wiring wiring)
{
    return wiring == TS_WIRING_BOARDFLY   ? "boardfly"
           : wiring == TS_WIRING_SWITCHED ? "servers"
                                          : "torus";
}

ts_wiring ts_document_wiring(const ts_node *document)
{
    return ts_node_get(document, "boardfly")  ? TS_WIRING_BOARDFLY
           : ts_node_get(document, "servers") ? TS_WIRING_SWITCHED
                                              : TS_WIRING_TORUS;
}

ts_status ts_read_box(ts_arena *arena, const ts_node *node, const char *what,
                      int32_t sides[TS_TORUS_AXES], int *count, ts_error *err)
{
    if (!node)
        return TS_OK;
    const ts_node *list = ts_read_sides(arena, node);
    if (list->count < 1 || list->count > TS_TORUS_AXES)
        return ts_bad_input(err, node->where, "%s must have 1 to 3 sides, as in 4x4x8, not %d",
                            what, list->count);
    int64_t chips = 1;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        int64_t side = 1;
        TS_TRY(ts_read_integer(axis < list->count ? list->items[axis] : NULL,
                               ts_format(arena, "a side of %s", what), 1, TS_MAX_CHIPS, &side,
                               err));
        sides[axis] = (int32_t)side;
        chips *= side;
    }
    if (chips > TS_MAX_CHIPS)
        return ts_bad_input(err, node->where, "%s %s has more chips than the limit of %d", what,
                            ts_sides_text(arena, sides, list->count), TS_MAX_CHIPS);
    if (count)
        *count = list->count;
    return TS_OK;
}

/* A base keeps only the sections that can go with those of the document that builds on it. */
static const ts_node *without_replaced(ts_arena *arena, const ts_node *base, const ts_node *top)
{
    static const char *const replaces[][6] = {
        {"pods", "torus", "boardfly", "servers", "chip", "generation"},
        {"torus", "boardfly", "servers"},
        {"boardfly", "torus", "servers", "pods"},
        {"servers", "torus", "boardfly", "pods"},
    };
    for (int row = 0; row < TS_COUNT_OF(replaces); row++)
        for (int i = 1; i < TS_COUNT_OF(replaces[row]) && replaces[row][i]; i++)
            if (ts_node_get(top, replaces[row][0]) && ts_node_get(base, replaces[row][i]))
                base = ts_node_with(arena, base, replaces[row][i], NULL);
    /* A name such as v4-128 says nothing true of another shape. */
    if (ts_node_get(ts_node_get(top, ts_wiring_section(ts_document_wiring(top))), "shape") ||
        ts_node_get(top, "pods"))
        base = ts_node_with(arena, base, "name", NULL);
    return base;
}

static ts_status expand(ts_arena *arena, const ts_node *topology, int depth,
                        const ts_node **document, ts_error *err);

static ts_status expand_map(ts_arena *arena, const ts_node *map, int depth,
                            const ts_node **document, ts_error *err)
{
    if (map->kind != TS_NODE_MAP)
        return ts_bad_input(err, map->where,
                            "a topology must be a name such as v4-128, or a mapping with keys such "
                            "as base and torus, not %s",
                            ts_node_label(map).text);
    const ts_node *chip = ts_node_get(map, "chip");
    if (chip && chip->kind == TS_NODE_SCALAR)
        map = ts_node_with(arena, map, "chip", ts_node_with(arena, NULL, "name", chip));
    const ts_node *base = ts_node_get(map, "base");
    *document = map;
    if (!base)
        return TS_OK;
    if (depth == DEEPEST_BASE)
        return ts_bad_input(err, base->where,
                            "bases go more than %d deep; does a file name itself as its base?",
                            DEEPEST_BASE);
    TS_TRY(expand(arena, base, depth + 1, &base, err));
    *document = ts_node_merge(arena, without_replaced(arena, base, map),
                              ts_node_with(arena, map, "base", NULL));
    return TS_OK;
}

/* Where the size starts in v4:4x4x8 or v4-128; the name's end if it has none. */
static const char *size_suffix(const char *name)
{
    while (*name && *name != ':' &&
           !(*name == '-' && isdigit((unsigned char)name[1]) && !isalpha((unsigned char)name[2])))
        name++;
    return name;
}

static ts_status expand_name(ts_arena *arena, const ts_node *name, int depth,
                             const ts_node **document, ts_error *err)
{
    const char *suffix = size_suffix(name->text);
    const char *family = ts_substring(arena, name->text, (size_t)(suffix - name->text));
    const char *path = ts_path_beside(arena, name->where.file, name->text);
    const ts_node *found = NULL;
    if (!ts_looks_like_path(name->text))
        TS_TRY(ts_shipped_load(arena, "", family, &found, err));
    if (found) {
        TS_TRY(expand_map(arena, found, depth, document, err));
        return *suffix ? ts_document_sized(arena, name, suffix, document, err) : TS_OK;
    }
    if (!ts_looks_like_path(name->text) && access(path, F_OK) != 0)
        return ts_bad_input(err, name->where,
                            "unknown topology %s; names look like v4-128, v5p:4x4x8 or ring:8; %s",
                            ts_node_label(name).text, ts_shipped_suggest(arena, "", family));
    TS_TRY(ts_yaml_load(arena, path, name->where, &found, err));
    return expand_map(arena, found, depth, document, err);
}

static ts_status expand(ts_arena *arena, const ts_node *topology, int depth,
                        const ts_node **document, ts_error *err)
{
    return topology->kind == TS_NODE_SCALAR && !ts_node_is_null(topology)
               ? expand_name(arena, topology, depth, document, err)
               : expand_map(arena, topology, depth, document, err);
}

ts_status ts_topology_expand(ts_arena *arena, const ts_node *topology, const ts_node **document,
                             ts_error *err)
{
    if (!topology)
        return ts_bad_input(err, TS_NOWHERE, "no topology was given; name one, such as v4-128");
    return expand(arena, topology, 0, document, err);
}
