#include "clock/cell.h"
#include "base/numbers.h"

ts_sides ts_slice_sides(const ts_slice *slice)
{
    return (ts_sides){{slice->shape[0], slice->shape[1], slice->shape[2], slice->slice_count}};
}

int32_t ts_chip_difference(const ts_slice *slice, int32_t to, int32_t from)
{
    const ts_sides sides = ts_slice_sides(slice);
    int32_t chip = 0, stride = 1;
    for (int axis = 0; axis < TS_FOLD_AXES; axis++) {
        const int32_t side = sides.along[axis], ahead = to % side - from % side;
        chip += (ahead < 0 ? ahead + side : ahead) * stride;
        stride *= side;
        to /= side;
        from /= side;
    }
    return chip;
}

/* Maps each coordinate c to (c + shift) mod period, in blocks, since a pod has many chips. */
static int32_t *map_chips(ts_arena *arena, const ts_slice *slice, ts_sides shift, ts_sides period)
{
    const ts_sides sides = ts_slice_sides(slice);
    int32_t *map = TS_NEW_ARRAY(arena, int32_t, slice->chip_count);
    int32_t stride = 1;
    for (int axis = 0; axis < TS_FOLD_AXES; axis++) {
        for (int32_t at = sides.along[axis] - 1; at >= 0; at--) {
            const int32_t offset = (at + shift.along[axis]) % period.along[axis] * stride;
            for (int32_t i = 0; i < stride; i++)
                map[at * stride + i] = map[i] + offset;
        }
        stride *= sides.along[axis];
    }
    return map;
}

int32_t *ts_chips_shifted(ts_arena *arena, const ts_slice *slice, int axis, int32_t distance)
{
    ts_sides shift = {0};
    shift.along[axis] = distance;
    return map_chips(arena, slice, shift, ts_slice_sides(slice));
}

static int32_t position_on(const ts_machine *machine, int32_t chip, int32_t like_position)
{
    return machine
        ->position_of[chip * machine->devices_per_chip + ts_core_of(machine, like_position)];
}

int32_t ts_position_mapped(const ts_machine *machine, const int32_t *chip_map, int32_t position)
{
    return position_on(machine, chip_map[ts_machine_chip(machine, position)], position);
}

int32_t ts_link_mapped(const ts_slice *slice, const int32_t *chip_map, int32_t link)
{
    const ts_link *model = &slice->links[link];
    /* The one switch that joins slices has a link to each chip in turn. */
    const bool from_chip = model->from < slice->chip_count;
    const int32_t node = from_chip ? chip_map[model->from] : model->from;
    const int32_t port = from_chip ? link - slice->first_link[model->from] : chip_map[model->to];
    const int32_t like = slice->first_link[node] + port;
    return like < slice->first_link[node + 1] ? like : -1;
}

static void fold_links(ts_arena *arena, const int32_t *image, ts_cell *cell)
{
    const ts_slice *slice = cell->machine->slice;
    int32_t *link_image = ts_resize(arena, NULL, slice->link_count, sizeof(int32_t));
    int32_t *links = ts_resize(arena, NULL, slice->link_count / cell->copies, sizeof(int32_t));
    for (int32_t link = 0; link < slice->link_count; link++) {
        link_image[link] = cell->copies > 1 ? ts_link_mapped(slice, image, link) : link;
        if (link_image[link] == link)
            links[cell->link_count++] = link;
    }
    cell->link_image = link_image;
    cell->links = links;
}

const ts_cell *ts_cell_create(ts_arena *arena, const ts_machine *machine, ts_sides period)
{
    const ts_sides sides = ts_slice_sides(machine->slice);
    ts_cell *cell = TS_NEW(arena, ts_cell);
    cell->machine = machine;
    cell->copies = 1;
    for (int axis = 0; axis < TS_FOLD_AXES; axis++)
        cell->copies *= sides.along[axis] / period.along[axis];
    int32_t *image = map_chips(arena, machine->slice, (ts_sides){0}, period);
    int32_t *position_of = TS_NEW_ARRAY(arena, int32_t, machine->device_count / cell->copies);
    int32_t *device_of = TS_NEW_ARRAY(arena, int32_t, machine->device_count);
    for (int32_t position = 0; position < machine->device_count; position++)
        if (ts_position_mapped(machine, image, position) == position) {
            position_of[cell->device_count] = position;
            device_of[position] = cell->device_count++;
        }
    for (int32_t position = 0; position < machine->device_count; position++)
        device_of[position] = device_of[ts_position_mapped(machine, image, position)];
    cell->position_of = position_of;
    cell->device_of = device_of;
    fold_links(arena, image, cell);
    ts_free(image);
    return cell;
}

int32_t ts_cell_sender(const ts_cell *cell, int32_t from, int32_t to)
{
    const ts_machine *machine = cell->machine;
    const int32_t image = cell->position_of[cell->device_of[to]];
    if (image == to)
        return from;
    const int32_t away = ts_chip_difference(machine->slice, ts_machine_chip(machine, to),
                                            ts_machine_chip(machine, image));
    return position_on(
        machine, ts_chip_difference(machine->slice, ts_machine_chip(machine, from), away), from);
}

ts_trip ts_trip_begin(const ts_machine *machine, int32_t from, int32_t to, ts_way way)
{
    ts_trip trip = {ts_machine_chip(machine, from), ts_machine_chip(machine, to), way, -1};
    if (trip.source != trip.target)
        trip.link = ts_route_next(machine->slice, trip.source, trip.target, way, trip.source);
    else if (from != to)
        trip.link = ts_core_link(machine->slice, trip.source, ts_core_of(machine, from));
    return trip;
}
