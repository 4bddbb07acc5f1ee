/* What a search may change in a job on one slice. */
#pragma once
#include "plan/job.h"

/** A tensor, or a step's result. */
typedef struct ts_variable {
    ts_shardable given;
    bool free;
    int32_t twin; /* The first free variable of the same shape and given sharding. */
} ts_variable;

typedef struct ts_space {
    ts_job job; /* As written; its mesh has a spare axis if a search may use one. */
    const ts_machine *machine;
    TS_LIST(ts_variable) variables;
    int32_t longest_loop;
    bool mesh_free, placement_free, algorithms_free;
    uint32_t pinned_axes; /* Their sizes stay, since pinned shardings name them. */
} ts_space;

typedef struct ts_choice {
    ts_sharding sharding;
    int8_t algorithm; /* A ts_product_algorithm, or -1 for the job's own. */
} ts_choice;

typedef struct ts_candidate {
    ts_mesh mesh;
    const ts_choice *choices; /* For each variable. */
} ts_candidate;

/** Fails if the job as written cannot be planned. */
ts_status ts_space_read(ts_arena *arena, const ts_node *document, ts_space *space, ts_error *err);

typedef TS_LIST(ts_mesh) ts_mesh_list;
/** The job's own comes first. */
ts_mesh_list ts_space_meshes(ts_arena *arena, const ts_space *space);

typedef TS_LIST(ts_sharding) ts_sharding_list;
/** Every sharding of a shape, or just the first `most`. */
ts_sharding_list ts_all_shardings(ts_arena *arena, const ts_mesh *mesh, const ts_shape *shape,
                                  int32_t most);

/** Drops axes of size 1, and those that no longer divide. */
ts_sharding ts_fit_sharding(const ts_mesh *mesh, const ts_shape *shape,
                            const ts_sharding *sharding);
/** The job's own choices, fitted to a mesh. */
ts_choice *ts_given_choices(ts_arena *arena, const ts_space *space, const ts_mesh *mesh);
bool ts_mesh_same_sizes(const ts_mesh *a, const ts_mesh *b);

/** The job file that a candidate stands for. */
const ts_node *ts_candidate_document(ts_arena *arena, const ts_space *space,
                                     const ts_candidate *candidate);
