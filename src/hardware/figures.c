#include "hardware/figures.h"
#include "base/text.h"
#include <assert.h>
#include <float.h>
#include <string.h>

static ts_status check_value(const ts_node *node, const char *path, ts_figure_kind kind,
                             ts_error *err)
{
    static const double ranges[][2] = {
        [TS_FIGURE_RATE] = {1e-6, 1e12}, [TS_FIGURE_SIZE] = {1e-6, 1e7},
        [TS_FIGURE_AMOUNT] = {0, 1e6},   [TS_FIGURE_SHARE] = {1e-6, 1},
        [TS_FIGURE_FRACTION] = {0, 1},
    };
    double number;
    int64_t count;
    bool flag;
    const char *text;
    switch (kind) {
    case TS_FIGURE_COUNT:
        return ts_read_integer(node, path, 1, 65536, &count, err);
    case TS_FIGURE_FLAG:
        return ts_read_bool(node, path, &flag, err);
    case TS_FIGURE_TEXT:
        return ts_read_text(node, path, &text, err);
    case TS_FIGURE_OTHER:
        return TS_OK;
    default:
        return ts_read_number(node, path, ranges[kind][0], ranges[kind][1], &number, err);
    }
}

typedef struct rule_range {
    const ts_figure_rule *first, *end;
    size_t depth; /* How many characters of their paths are already matched. */
} rule_range;

/* The leading rules of a range that go on with the same key. */
static rule_range first_branch(rule_range rules)
{
    assert(rules.first->path);
    const size_t length = rules.depth + strcspn(rules.first->path + rules.depth, ".") + 1;
    rule_range branch = {rules.first, rules.first + 1, length};
    while (branch.end < rules.end && strncmp(branch.end->path, rules.first->path, length) == 0)
        branch.end++;
    return branch;
}

static bool is_optional(rule_range rules)
{
    for (const ts_figure_rule *rule = rules.first; rule < rules.end; rule++)
        if (!rule->optional)
            return false;
    return true;
}

static ts_status check_map(ts_arena *arena, const ts_node *map, const char *what, rule_range rules,
                           ts_error *err)
{
    TS_LIST(const char *) keys = {0};
    for (rule_range rest = rules; rest.first < rest.end; rest.first = first_branch(rest).end) {
        const char *key = rest.first->path + rest.depth;
        TS_PUSH(arena, keys) = ts_substring(arena, key, strcspn(key, "."));
    }
    TS_PUSH(arena, keys) = NULL;
    TS_TRY(ts_read_keys(arena, map, what, keys.items, err));

    for (const char **key = keys.items; *key; key++) {
        const rule_range branch = first_branch(rules);
        const char *path = ts_substring(arena, branch.first->path, branch.depth - 1);
        const ts_node *value = ts_node_get(map, *key);
        rules.first = branch.end;
        if (!value && is_optional(branch))
            continue;
        TS_TRY(ts_read_required(map, *key, what, &value, err));
        TS_TRY(strcmp(path, branch.first->path) == 0
                   ? check_value(value, path, branch.first->kind, err)
                   : check_map(arena, value, path, branch, err));
    }
    return TS_OK;
}

ts_status ts_figures_check(ts_arena *arena, const ts_node *map, const char *what,
                           const ts_figure_rule *rules, ts_error *err)
{
    rule_range all = {rules, rules, 0};
    while (all.end->path)
        all.end++;
    return check_map(arena, map, what, all, err);
}

const ts_node *ts_figure_node(const ts_node *map, const char *path)
{
    while (map && *path) {
        char key[64] = "";
        const size_t length = strcspn(path, ".");
        memcpy(key, path, length < sizeof key ? length : 0);
        map = ts_node_get(map, key);
        path += length + (path[length] == '.');
    }
    return map;
}

double ts_figure(const ts_node *map, const char *path)
{
    double value = 0;
    ts_error unused;
    return ts_read_number(ts_figure_node(map, path), path, 0, DBL_MAX, &value, &unused) == TS_OK
               ? value
               : 0;
}

int32_t ts_figure_count(const ts_node *map, const char *path)
{
    return (int32_t)ts_figure(map, path);
}
