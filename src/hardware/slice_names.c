/* The size in a slice's name, turned into a shape by the rules in the generation's file. */
#include "base/numbers.h"
#include "base/text.h"
#include "hardware/document.h"
#include "hardware/figures.h"
#include <string.h>
#include <strings.h>

typedef struct family {
    const char *name;
    ts_wiring wiring;
    const ts_node *section;
    const ts_node *shapes; /* Those that have a number, or null. */
    int axis_count;
    int32_t usual[TS_TORUS_AXES];
    int32_t cube[TS_TORUS_AXES];
    int32_t cube_chips; /* 0 without optical switches. */
    int32_t pod_chips;  /* 0 for no limit. */
    int32_t counted_per_chip;
} family;

static ts_status read_family(ts_arena *arena, const ts_node *document, family *read, ts_error *err)
{
    const ts_wiring wiring = ts_document_wiring(document);
    const ts_node *section = ts_node_get(document, ts_wiring_section(wiring));
    *read = (family){
        .name = ts_node_get(document, "name")->text,
        .wiring = wiring,
        .section = section,
        .shapes = ts_figure_node(document, "generation.shapes"),
        .pod_chips = ts_figure_count(document, "generation.pod_chips"),
        .counted_per_chip = ts_figure_count(document, "generation.counted_per_chip"),
    };
    TS_TRY(ts_read_box(arena, ts_node_get(section, "shape"), "shape", read->usual,
                       &read->axis_count, err));
    if (ts_node_get(section, "optical_cubes"))
        TS_TRY(ts_read_box(arena, ts_node_get(section, "rack"), "rack", read->cube, NULL, err));
    read->cube_chips = ts_volume(read->cube);
    return TS_OK;
}

/* The most compact box of whole cubes, with its sides in rising order. */
static void box_of_cubes(const family *of, int32_t cubes, int32_t shape[TS_TORUS_AXES])
{
    int32_t least = INT32_MAX;
    for (int32_t a = 1; a * a * a <= cubes; a++)
        for (int32_t b = a; a * b * b <= cubes; b++) {
            const int32_t c = cubes / (a * b);
            if (a * b * c != cubes || a + b + c >= least)
                continue;
            least = a + b + c;
            shape[0] = a * of->cube[0], shape[1] = b * of->cube[1], shape[2] = c * of->cube[2];
        }
}

/* Fills a board or server, then what holds those. */
static bool fill_in_order(const family *of, int32_t chips, int32_t shape[TS_TORUS_AXES])
{
    int32_t left = chips;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++) {
        shape[axis] = axis + 1 < of->axis_count ? (int32_t)ts_min(left, of->usual[axis]) : left;
        left /= shape[axis];
    }
    return ts_volume(shape) == chips;
}

static bool shape_of_size(ts_arena *arena, const family *of, int32_t size,
                          int32_t shape[TS_TORUS_AXES])
{
    const int32_t chips = size / of->counted_per_chip;
    if (size % of->counted_per_chip != 0 || chips > (of->pod_chips ? of->pod_chips : TS_MAX_CHIPS))
        return false;
    if (of->wiring != TS_WIRING_TORUS)
        return fill_in_order(of, chips, shape);
    if (of->cube_chips && chips % of->cube_chips == 0) {
        box_of_cubes(of, chips / of->cube_chips, shape);
        return true;
    }
    ts_error unused;
    for (int32_t i = 0; of->shapes && i < of->shapes->count; i++)
        if (ts_read_box(arena, of->shapes->items[i], "shape", shape, NULL, &unused) == TS_OK &&
            ts_volume(shape) == chips)
            return true;
    return false;
}

static ts_status refuse_size(ts_arena *arena, const family *of, const ts_node *name, int32_t size,
                             ts_error *err)
{
    const int32_t most = (of->pod_chips ? of->pod_chips : TS_MAX_CHIPS) * of->counted_per_chip;
    const char *nearest[2];
    int count = 0;
    for (int step = -1; step <= 1; step += 2) {
        int32_t shape[TS_TORUS_AXES];
        int32_t other = (int32_t)ts_min(size, most + 1) + step;
        while (other > 0 && other <= most && !shape_of_size(arena, of, other, shape))
            other += step;
        if (other > 0 && other <= most)
            nearest[count++] = ts_format(arena, "%s-%d (%s)", of->name, other,
                                         ts_sides_text(arena, shape, of->axis_count));
    }
    return ts_bad_input(err, name->where, "there is no slice %s; the nearest %s %s%s",
                        ts_node_label(name).text, count > 1 ? "are" : "is",
                        ts_join(arena, nearest, count, "and"),
                        of->counted_per_chip > 1 ? ", as the number counts cores" : "");
}

static ts_status read_numbered(ts_arena *arena, const family *of, const ts_node *name,
                               const ts_node *number, int32_t shape[TS_TORUS_AXES], ts_error *err)
{
    int64_t size = 0;
    if (!of->counted_per_chip)
        return ts_bad_input(err, name->where, "there is no slice %s; give a shape, as in %s:%s",
                            ts_node_label(name).text, of->name,
                            ts_sides_text(arena, of->usual, of->axis_count));
    TS_TRY(ts_read_integer(number, "the number in a slice's name", 1, INT32_MAX, &size, err));
    return shape_of_size(arena, of, (int32_t)size, shape)
               ? TS_OK
               : refuse_size(arena, of, name, (int32_t)size, err);
}

static ts_status read_shaped(ts_arena *arena, const family *of, const ts_node *sides,
                             int32_t shape[TS_TORUS_AXES], int *axis_count, ts_error *err)
{
    TS_TRY(ts_read_box(arena, sides, "the shape", shape, axis_count, err));
    if (!of->pod_chips)
        return TS_OK;
    while (*axis_count > of->axis_count && shape[*axis_count - 1] == 1)
        --*axis_count;
    if (ts_volume(shape) <= of->pod_chips && *axis_count <= of->axis_count)
        return TS_OK;
    return ts_bad_input(err, sides->where,
                        "a %s pod has %d axes and %d chips, so it holds no %s; join several slices "
                        "with `slices`, or write {base: %s, %s: {shape: %s}}",
                        of->name, of->axis_count, of->pod_chips, sides->text, of->name,
                        ts_wiring_section(of->wiring), sides->text);
}

static const ts_node *sides_node(ts_arena *arena, const int32_t *sides, int count, ts_where where)
{
    const ts_node *items[TS_TORUS_AXES];
    for (int axis = 0; axis < count; axis++)
        items[axis] = ts_node_scalar(arena, ts_format(arena, "%d", sides[axis]), where);
    return ts_node_list(arena, items, count, where);
}

ts_status ts_document_sized(ts_arena *arena, const ts_node *name, const char *suffix,
                            const ts_node **document, ts_error *err)
{
    family of;
    TS_TRY(read_family(arena, *document, &of, err));
    if (!of.section)
        return ts_bad_input(err, name->where, "%s has one size; name it without '%s'", of.name,
                            suffix);
    /* The size is a number in v4-256:twisted too. */
    const char *end = suffix + 1 + strcspn(suffix + 1, ":");
    const ts_node *size = ts_node_scalar(
        arena, ts_substring(arena, suffix + 1, (size_t)(end - suffix - 1)), name->where);
    int32_t shape[TS_TORUS_AXES];
    int axis_count = of.axis_count;
    TS_TRY(*suffix == '-' ? read_numbered(arena, &of, name, size, shape, err)
                          : read_shaped(arena, &of, size, shape, &axis_count, err));
    if (*end && (strcasecmp(end, ":twisted") != 0 || of.wiring != TS_WIRING_TORUS))
        return ts_bad_input(err, name->where,
                            "only ':twisted' may follow the size in %s, and only on a torus",
                            ts_node_label(name).text);

    const ts_node *section =
        ts_node_with(arena, of.section, "shape", sides_node(arena, shape, axis_count, name->where));
    if (*end)
        section =
            ts_node_with(arena, section, "twisted", ts_node_scalar(arena, "true", name->where));
    const char *full_name = ts_format(arena, "%s%s", of.name, suffix);
    *document = ts_node_with(arena, *document, ts_wiring_section(of.wiring), section);
    *document =
        ts_node_with(arena, *document, "name", ts_node_scalar(arena, full_name, name->where));
    return TS_OK;
}
