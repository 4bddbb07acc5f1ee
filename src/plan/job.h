/* A job file, and the program that it becomes on a machine. */
#pragma once
#include "config/node.h"
#include "program/program.h"

typedef enum ts_planner_kind {
    TS_PLANNER_XLA_LIKE,
    TS_PLANNER_BEST,
    TS_PLANNER_COUNT,
} ts_planner_kind;

extern const char *const ts_planner_names[TS_PLANNER_COUNT];

/** What the command line changes in a job. */
typedef struct ts_overrides {
    const char *topology; /* Or null. */
    int32_t setting_count;
    const char *const *settings; /* KEY.PATH=YAML_VALUE; `topology.` reaches into a preset too. */
} ts_overrides;

typedef enum ts_shardable_kind {
    TS_SHARDABLE_TENSOR,
    TS_SHARDABLE_PRODUCT,
    TS_SHARDABLE_STEP,
} ts_shardable_kind;

/** A tensor or step of the job file that can take a `sharding`. */
typedef struct ts_shardable {
    ts_shardable_kind kind;
    const ts_node *node;
    ts_tensor tensor;
    bool pinned;
} ts_shardable;

/** What planning a job found out about it, for a search to vary. */
typedef struct ts_survey {
    TS_LIST(ts_shardable) shardables;
    int32_t longest_loop;
    bool sees_shards; /* It has shard_map or HLO steps, whose meaning depends on the shardings. */
} ts_survey;

typedef struct ts_job {
    const ts_node *document; /* With the overrides in it. */
    const ts_slice *slice;   /* With the job's faults. */
    ts_mesh mesh;
    const ts_node *placement; /* Or null. */
    ts_planner_kind planner;
    /* For a search; all may be zero. */
    ts_survey *survey;                 /* To fill in, from the planning arena. */
    ts_catalog *catalog;               /* The machine's, kept from earlier plans. */
    int32_t long_rounds, short_rounds; /* So many `times` or `layers` are planned as so few. */
} ts_job;

/** Sets one dotted key. */
ts_status ts_job_set(ts_arena *arena, const ts_node *document, const char *path,
                     const ts_node *value, const ts_node **changed, ts_error *err);
ts_status ts_overrides_apply(ts_arena *arena, const ts_node *document,
                             const ts_overrides *overrides, const ts_node **changed, ts_error *err);
/** Reads all but the tensors and steps, which are read as they are planned. */
ts_status ts_job_read(ts_arena *arena, const ts_node *document, ts_job *job, ts_error *err);
ts_status ts_job_load(ts_arena *arena, const char *path, const ts_overrides *overrides, ts_job *job,
                      ts_error *err);

/** Gives a priced program. */
ts_status ts_job_plan(ts_arena *arena, const ts_job *job, const ts_machine *machine,
                      ts_planner_kind planner, ts_program **program, ts_error *err);
