/* The state of planning a job, and what the lowering of a step may use. */
#pragma once
#include "base/memo.h"
#include "config/read.h"
#include "plan/job.h"

/** Where an instruction came from, for the passes that move or repeat instructions. */
typedef struct ts_origin {
    int32_t serial; /* Counts steps as they are executed. */
    int32_t round;  /* Counts rounds of all loops; 0 outside them. */
    int32_t early;  /* So many steps early it may start. */
    bool remat;
} ts_origin;

typedef struct ts_value_facts {
    const bool *held_by; /* The positions that have written it; null for all. */
    bool written;
    bool kept; /* Never computed again. */
} ts_value_facts;

typedef struct ts_loop {
    const struct ts_loop *outer;
    int32_t times, layer;
} ts_loop;

/** What a step inherits from those around it. */
typedef struct ts_setting {
    const ts_node *node;
    int32_t step;
    const bool *only;
    ts_precision precision;
    int32_t prefetch, round, replicas;
    bool remat, pinned;
    bool per_shard; /* Inside shard_map, where each tensor is a shard and has no sharding. */
    bool fetching;  /* What is emitted brings operands, and so may be prefetched. */
    const ts_loop *loop;
    struct ts_scope *scope;
} ts_setting;

typedef struct ts_planner {
    ts_arena *arena;
    const ts_job *job;
    ts_program *program;
    const ts_mesh *mesh;
    ts_planner_kind kind;
    ts_setting at;
    int32_t serial, rounds;
    const ts_node *last_output;
    TS_LIST(ts_origin) origins;    /* For each instruction. */
    TS_LIST(ts_value_facts) facts; /* For each value. */
    /* So that later rounds of a loop neither read nor choose again. */
    ts_memo steps, masks, peers, layouts, modules, surveyed, sizes;
    ts_memo resharded, block_starts;
} ts_planner;

/** To be asked wherever the planners part ways. */
static inline bool ts_plan_seeks_best(const ts_planner *planner)
{
    planner->program->depends_on_planner = true;
    return planner->kind == TS_PLANNER_BEST;
}

/* Building the program: plan/emit.c. */

/** A tensor with a new value, named after the step, for an instruction to write. */
ts_tensor ts_plan_tensor(ts_planner *planner, ts_dtype dtype, const ts_shape *shape,
                         const ts_sharding *sharding);
ts_dtype ts_plan_dtype(const ts_planner *planner, const ts_tensor *tensor);
ts_shape ts_plan_shard(const ts_planner *planner, const ts_tensor *tensor);
/** Each device's shard as a tensor of its own, and the reverse. */
ts_tensor ts_plan_local(const ts_planner *planner, const ts_tensor *tensor);
ts_tensor ts_plan_global(const ts_planner *planner, const ts_tensor *shard,
                         const ts_sharding *sharding);
ts_value_facts *ts_plan_facts(ts_planner *planner, int32_t value);
/** Says that the rest of the step's work is split along these axes, and repeated along others. */
void ts_plan_split_along(ts_planner *planner, uint32_t axis_mask);
/** Appends an instruction under the current step and `only`. Fails if a device would read a value
 *  that it has not written. */
ts_status ts_plan_emit(ts_planner *planner, ts_instruction instruction, ts_error *err);
/** The same for an instruction with one input and one output. */
ts_status ts_plan_emit_unary(ts_planner *planner, ts_instruction instruction,
                             const ts_tensor *input, const ts_tensor *output, ts_error *err);
/** Does what ts_plan_emit does for instructions that went straight into the program. */
ts_status ts_plan_adopt(ts_planner *planner, ts_error *err);
/** Fails unless every position in `readers` (null for all) has written the value. */
ts_status ts_plan_check_held(ts_planner *planner, int32_t value, const bool *readers,
                             ts_where where, ts_error *err);

/* Sizes and shardings: plan/sizes.c and plan/specs.c. A null node leaves the result as it was. */

/** A number, a name from `sizes`, a mesh axis, or arithmetic on those. */
ts_status ts_read_size(ts_planner *planner, const ts_node *node, const char *what, int64_t least,
                       int64_t most, int64_t *size, ts_error *err);
/** `times` or `layers`. */
ts_status ts_read_rounds(ts_planner *planner, const ts_node *node, const char *what, int64_t least,
                         int32_t *rounds, ts_error *err);
ts_status ts_read_shape(ts_planner *planner, const ts_node *node, ts_shape *shape, ts_error *err);
ts_status ts_check_elements(ts_arena *arena, const ts_shape *shape, ts_where where, ts_error *err);
/** A dimension of a tensor of that rank; -1 is the last. */
ts_status ts_read_dim(const ts_node *node, const char *what, int rank, int *dim, ts_error *err);
/** Mesh axes, through `rules`. */
ts_status ts_read_ruled_axes(ts_planner *planner, const ts_node *node, ts_axes *axes,
                             ts_error *err);
/** Axes of size 1 are left out, with a warning. */
ts_status ts_read_spec(ts_planner *planner, const ts_node *node, int rank, ts_sharding *sharding,
                       ts_error *err);
/** A spec that must divide the shape. */
ts_status ts_read_sharding(ts_planner *planner, const ts_node *node, const ts_shape *shape,
                           ts_sharding *sharding, ts_error *err);

/* Steps: plan/step.c. */

static inline const ts_node *ts_step_key(const ts_planner *planner, const char *key)
{
    return ts_node_get(planner->at.node, key);
}

/** The key's place, or else the step's. */
static inline ts_where ts_step_where(const ts_planner *planner, const char *key)
{
    const ts_node *value = key ? ts_step_key(planner, key) : NULL;
    return (value ? value : planner->at.node)->where;
}

/** Its op and its output: "matmul h". */
const char *ts_step_title(const ts_planner *planner);
ts_status ts_step_required(ts_planner *planner, const char *key, const ts_node **value,
                           ts_error *err);
ts_status ts_plan_steps(ts_planner *planner, const ts_node *steps, ts_error *err);
/** Counts one more step or round as executed, and fails if there are too many. */
ts_status ts_plan_advance(ts_planner *planner, ts_error *err);
/** The step's `inputs`: at least `least` and at most `most`. `count` may be null. */
ts_status ts_step_inputs(ts_planner *planner, int least, int most, ts_tensor *inputs, int *count,
                         ts_error *err);
/** The step's `sharding`; `*given` says whether it has one. */
ts_status ts_step_sharding(ts_planner *planner, const ts_shape *shape, ts_sharding *sharding,
                           bool *given, ts_error *err);
/** The tensor named by `like`, or else one of `shape` and `dtype`, with a new value. */
ts_status ts_step_likeness(ts_planner *planner, ts_tensor *tensor, ts_error *err);
/** Reshards a result to the step's `sharding`, if it has one, and names it by its `output`. */
ts_status ts_step_output(ts_planner *planner, const ts_tensor *result, ts_error *err);
/** Tells a survey, if there is one, of a tensor or step. */
void ts_plan_note_shardable(ts_planner *planner, ts_shardable shardable);
