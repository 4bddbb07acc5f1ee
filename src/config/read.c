#include "config/read.h"
#include "base/numbers.h"
#include "base/text.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_NUMBER = 63,
};

/* Doubles hold every integer up to here. */
static const double LARGEST_EXACT = 9007199254740992.0;

static ts_status must_be(const ts_node *node, const char *what, const char *expected, ts_error *err)
{
    return ts_bad_input(err, node->where, "%s must be %s, not %s", what, expected,
                        ts_node_label(node).text);
}

ts_status ts_read_keys(ts_arena *arena, const ts_node *map, const char *what,
                       const char *const *known, ts_error *err)
{
    if (!map)
        return TS_OK;
    int count = 0;
    while (known[count])
        count++;
    if (map->kind != TS_NODE_MAP)
        return must_be(map, what,
                       ts_format(arena, "a mapping with keys such as %s",
                                 ts_join(arena, known, (int)ts_min(count, 4), "and")),
                       err);
    for (int32_t i = 0; i < map->count; i++) {
        const ts_node *key = map->keys[i];
        int match = 0;
        while (match < count && strcmp(known[match], key->text) != 0)
            match++;
        if (match == count)
            return ts_bad_input(err, key->where, "unknown key %s in %s; %s",
                                ts_node_label(key).text, what,
                                ts_suggest(arena, key->text, known, count));
    }
    return TS_OK;
}

ts_status ts_read_required(const ts_node *map, const char *key, const char *what,
                           const ts_node **value, ts_error *err)
{
    *value = ts_node_get(map, key);
    if (*value)
        return TS_OK;
    if (map && map->kind != TS_NODE_MAP)
        return ts_bad_input(err, map->where, "%s must be a mapping with the key '%s', not %s", what,
                            key, ts_node_label(map).text);
    return ts_bad_input(err, map ? map->where : TS_NOWHERE, "%s needs the key '%s'", what, key);
}

ts_status ts_read_text(const ts_node *node, const char *what, const char **value, ts_error *err)
{
    if (!node)
        return TS_OK;
    if (node->kind != TS_NODE_SCALAR || !node->text[0])
        return must_be(node, what, "text", err);
    *value = node->text;
    return TS_OK;
}

ts_status ts_read_bool(const ts_node *node, const char *what, bool *value, ts_error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    if (!node)
        return TS_OK;
    for (int i = 0; node->kind == TS_NODE_SCALAR && i < TS_COUNT_OF(words); i++)
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2;
            return TS_OK;
        }
    return must_be(node, what, "true or false", err);
}

/* A scalar's text without the underscores that group its digits; empty unless it starts as a
 * number does, which keeps out what else strtod takes, such as "nan". */
typedef struct digits {
    char text[LONGEST_NUMBER + 1];
} digits;

static digits digits_of(const ts_node *node)
{
    digits kept = {""};
    if (node->kind != TS_NODE_SCALAR || strlen(node->text) > LONGEST_NUMBER ||
        !isdigit((unsigned char)node->text[strspn(node->text, "+-.")]))
        return kept;
    int length = 0;
    for (const char *at = node->text; *at; at++)
        if (*at != '_' || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1]))
            kept.text[length++] = *at;
    /* 0x4 is more often a slip for a shape than hexadecimal. */
    return strpbrk(kept.text, "xX") ? (digits){""} : kept;
}

static bool parse_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0';
}

bool ts_node_is_number(const ts_node *node)
{
    double value;
    return node && parse_number(digits_of(node).text, &value);
}

ts_status ts_read_integer(const ts_node *node, const char *what, int64_t least, int64_t most,
                          int64_t *value, ts_error *err)
{
    if (!node)
        return TS_OK;
    const digits number = digits_of(node);
    double real;
    if (!parse_number(number.text, &real) || real != floor(real))
        return must_be(node, what, "a whole number", err);
    char *end;
    errno = 0;
    int64_t whole = strtoll(number.text, &end, 10);
    bool fits = errno == 0;
    if (*end) {
        fits = fabs(real) < 1024 * LARGEST_EXACT;
        whole = fits ? (int64_t)real : 0;
    }
    if (fits ? whole < least : real < 0)
        return ts_bad_input(err, node->where, "%s must be at least %" PRId64 ", not %s", what,
                            least, ts_node_label(node).text);
    if (!fits || whole > most)
        return ts_bad_input(err, node->where, "%s must be at most %" PRId64 ", not %s", what, most,
                            ts_node_label(node).text);
    *value = whole;
    return TS_OK;
}

ts_status ts_read_number(const ts_node *node, const char *what, double least, double most,
                         double *value, ts_error *err)
{
    if (!node)
        return TS_OK;
    double real;
    if (!parse_number(digits_of(node).text, &real) || !isfinite(real))
        return must_be(node, what, "a number", err);
    if (real < least || real > most)
        return ts_bad_input(err, node->where, "%s must be at %s %g, not %s", what,
                            real < least ? "least" : "most", real < least ? least : most,
                            ts_node_label(node).text);
    *value = real;
    return TS_OK;
}

ts_status ts_read_bytes(const ts_node *node, const char *what, int64_t *bytes, ts_error *err)
{
    static const char prefixes[] = "KMGT";
    if (!node)
        return TS_OK;
    const digits number = digits_of(node);
    char *unit;
    double real = strtod(number.text, &unit);
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        real = round(ldexp(real, 10 * (int)(prefix - prefixes + 1)));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if (!number.text[0] || (*unit && strcasecmp(unit, "B") != 0) || real < 0 || real != floor(real))
        return must_be(node, what, "a count of bytes such as 4096, 64K or 1.5G", err);
    if (real > LARGEST_EXACT)
        return must_be(node, what, "at most 8192T", err);
    *bytes = (int64_t)real;
    return TS_OK;
}

static int folded(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool ts_names_match(const char *a, const char *b)
{
    while (*a && folded(*a) == folded(*b))
        a++, b++;
    return *a == *b;
}

ts_status ts_read_choice(ts_arena *arena, const ts_node *node, const char *what,
                         const char *const *choices, int count, int *index, ts_error *err)
{
    if (!node)
        return TS_OK;
    if (node->kind != TS_NODE_SCALAR || !node->text[0])
        return must_be(node, what, ts_join(arena, choices, count, "or"), err);
    for (int i = 0; i < count; i++)
        if (ts_names_match(node->text, choices[i])) {
            *index = i;
            return TS_OK;
        }
    return ts_bad_input(err, node->where, "unknown %s %s; %s", what, ts_node_label(node).text,
                        ts_suggest(arena, node->text, choices, count));
}

ts_status ts_read_dtype(ts_arena *arena, const ts_node *node, ts_dtype *dtype, ts_error *err)
{
    if (!node || (node->kind == TS_NODE_SCALAR && ts_dtype_parse(node->text, dtype)))
        return TS_OK;
    const char *names[TS_DTYPE_COUNT];
    for (int i = 0; i < TS_DTYPE_COUNT; i++)
        names[i] = ts_dtype_name((ts_dtype)i);
    int index = 0;
    TS_TRY(ts_read_choice(arena, node, "dtype", names, TS_DTYPE_COUNT, &index, err));
    *dtype = (ts_dtype)index;
    return TS_OK;
}

const ts_node *ts_read_list(ts_arena *arena, const ts_node *node)
{
    if (node && node->kind == TS_NODE_LIST)
        return node;
    return ts_node_list(arena, &node, !ts_node_is_null(node), node ? node->where : TS_NOWHERE);
}

/* The bytes of the mark between two sides, or 0. */
static size_t separator_at(const char *text)
{
    if (strncmp(text, "\xc3\x97", 2) == 0) /* The multiplication sign. */
        return 2;
    return *text && strchr("xX,", *text);
}

const ts_node *ts_read_sides(ts_arena *arena, const ts_node *node)
{
    if (!node || node->kind != TS_NODE_SCALAR || !isdigit((unsigned char)node->text[0]))
        return ts_read_list(arena, node);
    TS_LIST(const ts_node *) sides = {0};
    for (const char *start = node->text, *end = start;; end++) {
        const size_t separator = separator_at(end);
        if (*end && !separator)
            continue;
        start += strspn(start, " ");
        size_t length = (size_t)(end - start);
        while (length > 0 && start[length - 1] == ' ')
            length--;
        TS_PUSH(arena, sides) =
            ts_node_scalar(arena, ts_substring(arena, start, length), node->where);
        if (!*end)
            return ts_node_list(arena, sides.items, sides.count, node->where);
        start = end + separator;
        end = start - 1;
    }
}
