#include "clock/cell.h"
#include "base/numbers.h"

static int32_t position_on(const ts_machine *machine, int32_t chip, int32_t like_position)
{
    const int32_t cores = machine->devices_per_chip;
    return machine->position_of[chip * cores + machine->device_at[like_position] % cores];
}

int32_t ts_position_moved(const ts_machine *machine, int32_t position, int32_t from, int32_t to)
{
    if (from == to)
        return position;
    const ts_slice *slice = machine->slice;
    int32_t at[TS_TORUS_AXES], start[TS_TORUS_AXES], end[TS_TORUS_AXES];
    ts_chip_coordinates(slice, ts_machine_chip(machine, position), at);
    ts_chip_coordinates(slice, ts_machine_chip(machine, from), start);
    ts_chip_coordinates(slice, ts_machine_chip(machine, to), end);
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        at[axis] = ts_wrap(at[axis] + end[axis] - start[axis], slice->shape[axis]);
    return position_on(machine, ts_chip_at(slice, 0, at), position);
}

int32_t ts_link_like(const ts_slice *slice, int32_t link, int32_t chip)
{
    const ts_link *model = &slice->links[link];
    if (model->from == chip)
        return link;
    if (model->tier == TS_TIER_CORE)
        return ts_core_link(slice, chip, link != ts_core_link(slice, model->from, 0));
    for (int32_t other = slice->first_link[chip]; other < slice->first_link[chip + 1]; other++)
        if (model->axis >= 0 && slice->links[other].axis == model->axis &&
            slice->links[other].step == model->step)
            return other;
    return -1;
}

static int32_t chip_image(const ts_slice *slice, int32_t chip, const int32_t *period)
{
    int32_t at[TS_TORUS_AXES];
    ts_chip_coordinates(slice, chip, at);
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        at[axis] %= period[axis];
    return ts_chip_at(slice, 0, at);
}

const ts_cell *ts_cell_create(ts_arena *arena, const ts_machine *machine,
                              const int32_t period[TS_TORUS_AXES])
{
    const ts_slice *slice = machine->slice;
    int32_t copies = 1;
    for (int axis = 0; axis < TS_TORUS_AXES; axis++)
        copies *= slice->shape[axis] / period[axis];
    int32_t *image = TS_NEW_ARRAY(arena, int32_t, slice->node_count);
    for (int32_t node = 0; node < slice->node_count; node++)
        image[node] =
            copies > 1 && node < slice->chip_count ? chip_image(slice, node, period) : node;

    int32_t *position_of = TS_NEW_ARRAY(arena, int32_t, machine->device_count / copies);
    int32_t *device_of = TS_NEW_ARRAY(arena, int32_t, machine->device_count);
    int32_t device_count = 0;
    for (int32_t position = 0; position < machine->device_count; position++)
        if (image[ts_machine_chip(machine, position)] == ts_machine_chip(machine, position)) {
            position_of[device_count] = position;
            device_of[position] = device_count++;
        }
    for (int32_t position = 0; position < machine->device_count; position++)
        device_of[position] =
            device_of[position_on(machine, image[ts_machine_chip(machine, position)], position)];

    int32_t *link_image = TS_NEW_ARRAY(arena, int32_t, slice->link_count);
    for (int32_t link = 0; link < slice->link_count; link++) {
        const int32_t like = ts_link_like(slice, link, image[slice->links[link].from]);
        link_image[link] = like >= 0 ? like : link; /* Without an image it carries nothing. */
    }
    ts_cell *cell = TS_NEW(arena, ts_cell);
    *cell = (ts_cell){machine, device_count, copies, position_of, device_of, link_image};
    return cell;
}

ts_trip ts_trip_begin(const ts_machine *machine, int32_t from, int32_t to, ts_way way)
{
    ts_trip trip = {ts_machine_chip(machine, from), ts_machine_chip(machine, to), way, -1};
    if (trip.source != trip.target)
        trip.link = ts_route_next(machine->slice, trip.source, trip.target, way, trip.source);
    else if (from != to)
        trip.link = ts_core_link(machine->slice, trip.source,
                                 machine->device_at[from] % machine->devices_per_chip);
    return trip;
}
