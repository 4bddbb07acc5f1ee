/* The collectives that take a tensor from one sharding to another, worked out but not emitted. */
#pragma once
#include "plan/planner.h"

enum {
    /* Each axis is taken off once and put on once at most, with a few moves to spare. */
    TS_MAX_MOVES = 2 * TS_MAX_MESH_AXES + 4,
};

typedef struct ts_move {
    bool local; /* Each device cuts its new shard out of its old one. */
    ts_collective_kind kind;
    ts_axes axes;
    int split_dim, concat_dim;
    ts_sharding after;
} ts_move;

typedef struct ts_moves {
    ts_sharding start;
    int count;
    ts_move items[TS_MAX_MOVES];
} ts_moves;

bool ts_axes_begin_with(const ts_axes *axes, const ts_axes *prefix);

/** By slices, all-to-alls, permutes and gathers, as XLA's partitioner would. */
ts_moves ts_stepwise_moves(const ts_planner *planner, const ts_shape *shape,
                           const ts_sharding *from, const ts_sharding *to);
/** Reduces partial results across the axes in a mask, and then reshards. With `eager`, it cuts the
 *  tensor up wherever `to` allows before it reduces; XLA does so only for whole dimensions. */
ts_moves ts_reduction_moves(const ts_planner *planner, const ts_shape *shape,
                            const ts_sharding *from, uint32_t across, const ts_sharding *to,
                            bool eager);
/** The fastest that is known by closed form, and its time. `across` may be 0. */
ts_moves ts_fastest_moves(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                          const ts_sharding *from, uint32_t across, const ts_sharding *to,
                          double *time_ps);

ts_request ts_move_request(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                           const ts_moves *moves, int index);
/** Infinite if no algorithm can serve one of them. */
double ts_moves_ps(const ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                   const ts_moves *moves);
