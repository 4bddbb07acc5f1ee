/* A slice in plain characters: planes of a torus side by side, or rows of boards. */
#include "base/numbers.h"
#include "base/text.h"
#include "report/terminal.h"
#include "report/topology.h"
#include <string.h>

enum {
    MOST_ROWS = 16,
    MOST_LINES = 24, /* More than this only for a single row of planes. */
    GAP_COLUMNS = 3,
    PICTURE_LINES = 2 * MOST_ROWS + 2,
};

typedef struct canvas {
    ts_arena *arena;
    const ts_topology_view *view;
    const bool *on_path;
    int label_columns;
    int32_t columns, rows; /* Of the chips drawn in a plane. */
    char cells[PICTURE_LINES][TS_SCREEN_COLUMNS + 1];
} canvas;

static const bool *chips_on_path(ts_arena *arena, const ts_topology_view *view)
{
    const ts_slice *slice = view->slice;
    bool *on_path = TS_NEW_ARRAY(arena, bool, slice->node_count);
    int32_t node = view->path[0];
    on_path[node] = view->has_path;
    while (view->has_path && node != view->path[1]) {
        node =
            slice->links[ts_route_next(slice, view->path[0], view->path[1], TS_WAY_BALANCED, node)]
                .to;
        on_path[node] = true;
    }
    return on_path;
}

/* Its number, or that of the first mesh position on it. */
static char *chip_text(const canvas *on, int32_t chip)
{
    const ts_machine *machine = on->view->machine;
    const int32_t number =
        machine ? machine->position_of[(int64_t)chip * machine->devices_per_chip] : chip;
    return ts_format(on->arena, "%s%d", on->on_path[chip] ? "*" : "", number);
}

static void write_at(canvas *on, int line, int column, const char *text)
{
    for (; *text && column < TS_SCREEN_COLUMNS; text++)
        on->cells[line][column++] = *text;
}

static void flush(canvas *on, int line_count, json_t *lines)
{
    for (int line = 0; line < line_count; line++) {
        size_t length = TS_SCREEN_COLUMNS;
        while (length > 0 && on->cells[line][length - 1] == ' ')
            length--;
        if (length > 0 || line == line_count - 1)
            ts_put_text(lines, NULL, ts_substring(on->arena, on->cells[line], length));
    }
    memset(on->cells, ' ', sizeof on->cells);
}

static const char *link_sign(const ts_slice *slice, int32_t chip, int axis, int step)
{
    static const char *const signs[2][TS_TIER_COUNT] = {{"", "=", "-", "~", "."},
                                                        {"", "\"", "|", ":", "."}};
    for (int32_t i = slice->first_link[chip]; i < slice->first_link[chip + 1]; i++) {
        const ts_link *link = &slice->links[i];
        if (link->axis == axis && link->step == step)
            return link->dead ? "x" : signs[axis][link->tier];
    }
    return " ";
}

static void draw_chip(canvas *on, int left, const int32_t at[TS_TORUS_AXES])
{
    const ts_slice *slice = on->view->slice;
    const int32_t chip = ts_chip_at(slice, 0, at);
    const int line = 2 + 2 * at[1], last = left + (at[0] + 1) * (on->label_columns + 1) - 1;
    const char *text = chip_text(on, chip);
    const int first = last + 1 - (int)strlen(text);
    for (int column = last - on->label_columns; column < first; column++)
        write_at(on, line, column, link_sign(slice, chip, 0, -1));
    write_at(on, line, first, text);
    write_at(on, line, last + 1, link_sign(slice, chip, 0, 1));
    write_at(on, line - 1, last, link_sign(slice, chip, 1, -1));
    write_at(on, line + 1, last, link_sign(slice, chip, 1, 1));
}

/* Returns how many chips it drew. */
static int32_t draw_torus(canvas *on, json_t *lines)
{
    const ts_slice *slice = on->view->slice;
    const int pitch = on->label_columns + 1;
    on->columns = (int32_t)ts_min(slice->shape[0], (TS_SCREEN_COLUMNS - 1) / pitch);
    on->rows = (int32_t)ts_min(slice->shape[1], MOST_ROWS);
    const int width = (int)ts_max(on->columns * pitch + 1, 5) + GAP_COLUMNS;
    const int across = (TS_SCREEN_COLUMNS + GAP_COLUMNS) / width, height = 2 * on->rows + 2;
    const int planes = (int)ts_min(slice->shape[2], across * ts_max(1, MOST_LINES / height));
    for (int32_t z = 0; z < planes; z++) {
        const int left = z % across * width;
        if (slice->axis_count == TS_TORUS_AXES)
            write_at(on, 0, left, ts_format(on->arena, "z=%d", z));
        for (int32_t y = 0; y < on->rows; y++)
            for (int32_t x = 0; x < on->columns; x++)
                draw_chip(on, left, (int32_t[]){x, y, z});
        if (z % across == across - 1 || z == planes - 1)
            flush(on, height, lines);
    }
    ts_put_text(lines, NULL,
                "x runs right and y down. Links: = \" board, - | rack, ~ : pod, . between pods.");
    return planes * on->rows * on->columns;
}

static int32_t draw_boards(canvas *on, json_t *lines)
{
    const ts_slice *slice = on->view->slice;
    const bool flies = slice->wiring == TS_WIRING_BOARDFLY;
    const int32_t in_rack = ts_volume(slice->blocks.of_tier[TS_TIER_B2B]);
    int32_t chip = 0;
    for (int line = 0; line < MOST_ROWS / 2 && chip < ts_chips_per_slice(slice); line++) {
        ts_text text = ts_text_in(on->arena);
        ts_append(&text, "%s %-3d", flies ? "group" : "leaf", chip / in_rack);
        do {
            const int32_t place = chip % slice->shape[0];
            ts_append(&text, " %s%*s%s", place == 0 ? "[" : "", on->label_columns,
                      chip_text(on, chip), place == slice->shape[0] - 1 ? "]" : "");
            chip++;
        } while (
            chip % in_rack != 0 && chip < ts_chips_per_slice(slice) &&
            (int)text.length + 16 < TS_SCREEN_COLUMNS &&
            (chip % slice->shape[0] != 0 ||
             (int)text.length + slice->shape[0] * (on->label_columns + 1) + 2 < TS_SCREEN_COLUMNS));
        ts_put_text(lines, NULL, text.chars);
    }
    ts_put_text(lines, NULL, "");
    ts_put_text(lines, NULL,
                flies ? "[ ] is a board. Chips on a board, boards in a group, and groups are each "
                        "fully joined."
                      : "[ ] is a server with its own switch. Each chip also has a port on a leaf "
                        "of the tree.");
    return chip;
}

void ts_draw_topology(ts_arena *arena, const ts_topology_view *view, json_t *lines)
{
    const ts_slice *slice = view->slice;
    const int32_t numbers = view->machine ? view->machine->device_count : slice->chip_count;
    canvas on = {.arena = arena, .view = view, .on_path = chips_on_path(arena, view)};
    on.label_columns = (int)strlen(ts_format(arena, "%d", numbers - 1)) + view->has_path;
    if (ts_is_torus(slice))
        on.label_columns = (int)ts_max(on.label_columns, 2);
    memset(on.cells, ' ', sizeof on.cells);
    const int32_t drawn = ts_is_torus(slice) ? draw_torus(&on, lines) : draw_boards(&on, lines);

    ts_text legend = ts_text_in(arena);
    ts_append(&legend, "Numbers are %s%s%s.", view->machine ? "mesh positions" : "chips",
              view->has_path ? "; * is the path" : "", slice->faulty ? "; x is a dead link" : "");
    if (drawn < slice->chip_count)
        ts_append(&legend, " %d of %d chips are drawn.", drawn, slice->chip_count);
    ts_put_text(lines, NULL, legend.chars);
}
