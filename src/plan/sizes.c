/* Sizes, which may be names and arithmetic, and the shapes made of them. */
#include "base/numbers.h"
#include "base/text.h"
#include "plan/planner.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEPTH = 64,
    MOST_ROUNDS = 100000,
};

typedef struct expression {
    ts_planner *planner;
    const ts_node *node;
    const char *what, *next;
    int depth;
    ts_error *err;
} expression;

static ts_status evaluate(ts_planner *planner, const ts_node *node, const char *what, int depth,
                          int64_t *value, ts_error *err);
static ts_status read_sum(expression *in, int64_t *value);

static ts_status refuse(const expression *in, const char *why)
{
    return ts_bad_input(in->err, in->node->where, "%s %s %s", in->what,
                        ts_node_label(in->node).text, why);
}

static char peek(expression *in)
{
    in->next += strspn(in->next, " \t");
    return *in->next;
}

static ts_status look_up(const expression *in, const char *name, int64_t *value)
{
    const ts_planner *planner = in->planner;
    const ts_node *sizes = ts_node_get(planner->job->document, "sizes");
    const int axis = ts_mesh_find_axis(planner->mesh, name);
    if (ts_node_get(sizes, name))
        return evaluate(in->planner, ts_node_get(sizes, name), "the size", in->depth + 1, value,
                        in->err);
    if (axis >= 0 || strcmp(name, "devices") == 0) {
        *value = axis >= 0 ? planner->mesh->sizes[axis] : ts_mesh_size(planner->mesh);
        return TS_OK;
    }
    TS_LIST(const char *) names = {0};
    for (int32_t i = 0; sizes && sizes->kind == TS_NODE_MAP && i < sizes->count; i++)
        TS_PUSH(planner->arena, names) = sizes->keys[i]->text;
    for (int i = 0; i < planner->mesh->axis_count; i++)
        TS_PUSH(planner->arena, names) = planner->mesh->names[i];
    return ts_bad_input(in->err, in->node->where, "'%.40s' in %s is not in `sizes`; %s", name,
                        in->what, ts_suggest(planner->arena, name, names.items, names.count));
}

static ts_status read_factor(expression *in, int64_t *value)
{
    if (peek(in) == '(') {
        in->next++;
        if (++in->depth > MOST_DEPTH)
            return refuse(in, "nests too deeply");
        TS_TRY(read_sum(in, value));
        if (peek(in) != ')')
            return refuse(in, "lacks a closing bracket");
        in->next++;
        in->depth--;
        return TS_OK;
    }
    const size_t length = strcspn(in->next, " \t*/+()");
    if (length == 0)
        return refuse(in, "lacks a number or a name");
    const char *word = ts_substring(in->planner->arena, in->next, length);
    in->next += length;
    const ts_node *scalar = ts_node_scalar(in->planner->arena, word, in->node->where);
    return ts_node_is_number(scalar)
               ? ts_read_integer(scalar, in->what, -INT64_MAX, INT64_MAX, value, in->err)
               : look_up(in, word, value);
}

static ts_status read_product(expression *in, int64_t *value)
{
    TS_TRY(read_factor(in, value));
    while (peek(in) == '*' || peek(in) == '/') {
        const bool divides = *in->next++ == '/';
        int64_t factor = 0;
        TS_TRY(read_factor(in, &factor));
        if (divides && (factor <= 0 || *value % factor != 0))
            return refuse(in, ts_format(in->planner->arena,
                                        "is not whole: %" PRId64 " does not divide %" PRId64,
                                        factor, *value));
        if (divides)
            *value /= factor;
        else if (__builtin_mul_overflow(*value, factor, value))
            return refuse(in, "is too large");
    }
    return TS_OK;
}

static ts_status read_sum(expression *in, int64_t *value)
{
    TS_TRY(read_product(in, value));
    while (peek(in) == '+' || peek(in) == '-') {
        const bool subtracts = *in->next++ == '-';
        int64_t term = 0;
        TS_TRY(read_product(in, &term));
        if (subtracts ? __builtin_sub_overflow(*value, term, value)
                      : __builtin_add_overflow(*value, term, value))
            return refuse(in, "is too large");
    }
    return TS_OK;
}

static ts_status evaluate(ts_planner *planner, const ts_node *node, const char *what, int depth,
                          int64_t *value, ts_error *err)
{
    if (node->kind != TS_NODE_SCALAR || ts_node_is_null(node) || ts_node_is_number(node))
        return ts_read_integer(node, what, -INT64_MAX, INT64_MAX, value, err);
    const void *known;
    if (ts_memo_find(&planner->sizes, &node, sizeof node, &known)) {
        *value = *(const int64_t *)known;
        return TS_OK;
    }
    expression in = {planner, node, what, node->text, depth, err};
    if (depth > MOST_DEPTH)
        return refuse(&in, "is defined by itself");
    TS_TRY(read_sum(&in, value));
    if (peek(&in))
        return refuse(&in, "is no number, name or arithmetic such as 4*d");
    ts_memo_add(&planner->sizes, &node, sizeof node,
                ts_duplicate(planner->arena, value, 1, sizeof *value));
    return TS_OK;
}

ts_status ts_read_size(ts_planner *planner, const ts_node *node, const char *what, int64_t least,
                       int64_t most, int64_t *size, ts_error *err)
{
    if (!node)
        return TS_OK;
    TS_TRY(evaluate(planner, node, what, 0, size, err));
    if (*size < least || *size > most)
        return ts_bad_input(err, node->where,
                            "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, what, least,
                            most, *size);
    return TS_OK;
}

ts_status ts_read_rounds(ts_planner *planner, const ts_node *node, const char *what, int64_t least,
                         int32_t *rounds, ts_error *err)
{
    const ts_job *job = planner->job;
    int64_t count = *rounds;
    TS_TRY(ts_read_size(planner, node, what, least, MOST_ROUNDS, &count, err));
    *rounds = node && count == job->long_rounds ? job->short_rounds : (int32_t)count;
    return TS_OK;
}

ts_status ts_check_elements(ts_arena *arena, const ts_shape *shape, ts_where where, ts_error *err)
{
    if (ts_shape_elements(shape) > TS_MAX_ELEMENTS)
        return ts_bad_input(err, where, "the shape %s has more than 2^50 elements",
                            ts_shape_text(arena, shape));
    return TS_OK;
}

ts_status ts_read_shape(ts_planner *planner, const ts_node *node, ts_shape *shape, ts_error *err)
{
    if (!node)
        return TS_OK;
    const bool one_name = node->kind == TS_NODE_SCALAR && !isdigit((unsigned char)node->text[0]);
    const ts_node *sides =
        one_name ? ts_read_list(planner->arena, node) : ts_read_sides(planner->arena, node);
    if (sides->count > TS_MAX_RANK)
        return ts_bad_input(err, node->where, "a shape has at most %d dimensions, not %d",
                            TS_MAX_RANK, sides->count);
    *shape = (ts_shape){.rank = sides->count};
    for (int dim = 0; dim < shape->rank; dim++)
        TS_TRY(ts_read_size(planner, sides->items[dim], "a side of the shape", 1, TS_MAX_ELEMENTS,
                            &shape->dims[dim], err));
    return ts_check_elements(planner->arena, shape, node->where, err);
}

ts_status ts_read_dim(const ts_node *node, const char *what, int rank, int *dim, ts_error *err)
{
    int64_t value = *dim;
    TS_TRY(ts_read_integer(node, what, -rank, rank - 1, &value, err));
    *dim = (int)(value < 0 ? value + rank : value);
    return TS_OK;
}
