/* Redistribution: each device fetches just the boxes that it lacks. Of the devices that hold a box,
 * it asks the one that differs from itself only along the axes of the old sharding. */
#include "base/numbers.h"
#include "collective/algorithm.h"
#include "collective/schedule.h"
#include <math.h>

enum {
    MOST_WALKED_MESSAGES = 8192, /* A planner costs many shardings. */
};

/** A walk over the devices whose shards under `theirs` overlap this device's under `ours`. */
typedef struct overlap_walk {
    const ts_exchange *exchange;
    const ts_mesh *mesh;
    const ts_sharding *ours, *theirs;
    int32_t position;
    ts_shape shard;
    int64_t shard_start[TS_MAX_RANK];
    uint32_t shared_axes; /* Along which a holder and its receivers lie alike. */
    ts_axes free_axes;    /* Along which receivers want the same box. */
    void (*found)(const struct overlap_walk *walk, int32_t peer);
    void *context;
    ts_shape box; /* The overlap, within this device's shard. */
    int64_t box_start[TS_MAX_RANK];
} overlap_walk;

static bool lies_alike(const overlap_walk *walk, const ts_axes *axes, int32_t peer)
{
    for (int i = 0; i < axes->count; i++)
        if (walk->shared_axes >> axes->axis[i] & 1 &&
            ts_mesh_coordinate(walk->mesh, peer, axes->axis[i]) !=
                ts_mesh_coordinate(walk->mesh, walk->position, axes->axis[i]))
            return false;
    return true;
}

static void walk_from(overlap_walk *walk, int dim, int32_t peer)
{
    const ts_request *request = &walk->exchange->request;
    if (dim == request->shape.rank) {
        for (int32_t i = ts_axes_size(walk->mesh, &walk->free_axes) - 1; i >= 0; i--)
            walk->found(
                walk,
                request->groups->slot_of[ts_axes_move(walk->mesh, &walk->free_axes, peer, i)] %
                    request->groups->size);
        return;
    }
    const ts_axes *axes = &walk->theirs->dims[dim];
    const int64_t length = request->shape.dims[dim] / ts_axes_size(walk->mesh, axes);
    const int64_t start = walk->shard_start[dim];
    const int64_t end = start + walk->shard.dims[dim];
    for (int64_t block = start / length; block * length < end; block++) {
        const int32_t next = ts_axes_move(walk->mesh, axes, peer, (int32_t)block);
        if (!lies_alike(walk, axes, next))
            continue;
        const int64_t first = ts_max(start, block * length);
        walk->box_start[dim] = first - start;
        walk->box.dims[dim] = ts_min(end, (block + 1) * length) - first;
        walk_from(walk, dim + 1, next);
    }
}

/** Calls `found` for each member that this one sends to, or else receives from; itself included. */
static void each_overlap(const ts_exchange *exchange, int32_t member, bool sending,
                         void (*found)(const overlap_walk *, int32_t), void *context)
{
    const ts_request *request = &exchange->request;
    const uint32_t from_axes = ts_sharding_mask(&request->from);
    const uint32_t to_axes = ts_sharding_mask(&request->to);
    overlap_walk walk = {.exchange = exchange,
                         .mesh = &exchange->machine->mesh,
                         .ours = sending ? &request->from : &request->to,
                         .theirs = sending ? &request->to : &request->from,
                         .position = request->groups->positions[member],
                         .shared_axes = ~from_axes,
                         .free_axes = ts_axes_from_mask(sending ? from_axes & ~to_axes : 0),
                         .found = found,
                         .context = context,
                         .box.rank = request->shape.rank};
    walk.shard = ts_shard_shape(walk.mesh, &request->shape, walk.ours);
    ts_shard_start(walk.mesh, &request->shape, walk.ours, walk.position, walk.shard_start);
    if (request->elements > 0)
        walk_from(&walk, 0, walk.position);
}

typedef struct transfers {
    ts_schedule *schedule;
    ts_action_kind kind;
    ts_buffer_kind buffer;
    ts_region kept; /* The overlap with itself. */
} transfers;

static void transfer(const overlap_walk *walk, int32_t peer)
{
    transfers *side = walk->context;
    const ts_region region = ts_region_box(&walk->shard, walk->box_start, &walk->box);
    if (peer == side->schedule->member)
        side->kept = region;
    else
        ts_schedule_message(side->schedule, side->kind, peer, side->buffer, &region,
                            ts_schedule_bytes(side->schedule, ts_shape_elements(&walk->box)));
}

static void build(ts_schedule *schedule)
{
    transfers out = {schedule, TS_ACTION_SEND, TS_BUFFER_DATA, ts_region_range(0, 0)};
    transfers in = {schedule, TS_ACTION_RECEIVE, TS_BUFFER_RESULT, ts_region_range(0, 0)};
    each_overlap(schedule->exchange, schedule->member, true, transfer, &out);
    each_overlap(schedule->exchange, schedule->member, false, transfer, &in);
    /* In a lane of its own, the copy overlaps the transfers. */
    ts_schedule_lane(schedule, 1);
    if (ts_region_elements(&in.kept) > 0)
        ts_schedule_local(schedule, TS_ACTION_COPY, TS_BUFFER_DATA, &out.kept, TS_BUFFER_RESULT,
                          &in.kept);
}

static void tally_box(const overlap_walk *walk, int32_t holder)
{
    const int32_t member = walk->exchange->request.groups->slot_of[walk->position];
    if (holder != member)
        ts_tally_message(walk->context, holder, member, TS_WAY_BALANCED,
                         (double)ts_shape_elements(&walk->box) /
                             (double)walk->exchange->result_elements);
}

static void fetches(ts_tally *tally, const ts_exchange *exchange, int32_t member, int64_t variant)
{
    (void)variant;
    each_overlap(exchange, member, false, tally_box, tally);
}

/** How many elements of its new shard a position already has. */
static int64_t kept_elements(const ts_mesh *mesh, const ts_request *request, const ts_shape *old,
                             const ts_shape *new, int32_t position)
{
    int64_t kept = 1;
    for (int dim = 0; dim < request->shape.rank && kept > 0; dim++) {
        const int64_t from =
            ts_axes_index(mesh, &request->from.dims[dim], position) * old->dims[dim];
        const int64_t to = ts_axes_index(mesh, &request->to.dims[dim], position) * new->dims[dim];
        kept *= ts_max(ts_min(from + old->dims[dim], to + new->dims[dim]) - ts_max(from, to), 0);
    }
    return kept;
}

static ts_price price(const ts_pricer *pricer)
{
    const ts_exchange *exchange = pricer->exchange;
    const ts_request *request = &exchange->request;
    const ts_mesh *mesh = &exchange->machine->mesh;
    const ts_shape old = ts_shard_shape(mesh, &request->shape, &request->from);
    const ts_shape new = ts_shard_shape(mesh, &request->shape, &request->to);
    ts_price price = {.steps = 1, .messages = 1};
    for (int dim = 0; dim < old.rank && request->elements > 0; dim++)
        price.messages *= ts_divide_up(new.dims[dim], old.dims[dim]);
    if (pricer->effort == TS_EFFORT_NONE || request->elements == 0)
        return price;

    const int64_t most_kept = kept_elements(mesh, request, &old, &new, 0);
    int64_t least_kept = most_kept;
    for (int32_t member = 1; member < request->groups->size && least_kept > 0; member++)
        least_kept = ts_min(least_kept, kept_elements(mesh, request, &old, &new,
                                                      request->groups->positions[member]));
    price.received_bytes = ts_dtype_bytes(request->dtype, exchange->result_elements - least_kept);

    const ts_sharding both[] = {request->from, request->to};
    const ts_load load =
        ts_measure(pricer, (ts_round){.messages = fetches,
                                      .variant = (int64_t)ts_hash_bytes(both, sizeof both, 0),
                                      .fan_out = price.messages,
                                      .most_walked = MOST_WALKED_MESSAGES});
    const double shard_bytes = (double)ts_dtype_bytes(request->dtype, exchange->result_elements);
    price.time_ps =
        fmax(load.longest_ps + shard_bytes * load.busiest_ps_per_byte,
             ts_copy_time_ps(exchange->machine, (double)ts_dtype_bytes(request->dtype, most_kept)));
    return price;
}

const ts_algorithm ts_nearest_holder = {
    .name = "nearest_holder",
    .kinds = TS_KIND(TS_REDISTRIBUTE),
    .build = build,
    .price = price,
};
