/* A collective, planned: who takes part, with how much, by which algorithm. What each kind does
 * with its buffers is in tpuslice/schedule.h. */
#pragma once
#include "hardware/machine.h"
#include "tensor/combine.h"
#include "tensor/region.h"
#include "tpuslice/schedule.h"

enum {
    /* Over all groups. `auto` keeps far below it wherever it can. */
    TS_MAX_EXCHANGE_MESSAGES = 10000000,
};

extern const char *const ts_collective_kind_names[TS_COLLECTIVE_KIND_COUNT];

/** Equal, disjoint, ordered groups of positions. Equal groups have one address. */
typedef struct ts_groups {
    int32_t count;
    int32_t size;
    const int32_t *positions; /* Member m of group g is at g * size + m. */
    const int32_t *slot_of;   /* For each position, its index in `positions`, or -1. */
    ts_axes axes;             /* The mesh axes that vary inside a group. */
    bool along_axes;          /* Whether the groups are exactly those of `axes`, in its order. */
} ts_groups;

typedef struct ts_algorithm ts_algorithm;

typedef struct ts_request {
    ts_collective_kind kind;
    const ts_groups *groups; /* Null for redistribute, which finds its own. */
    ts_dtype dtype;
    int64_t elements; /* A multiple of the group's size where there are pieces. */
    ts_reduction reduction;
    int32_t root;
    const int32_t *target_of; /* ppermute: for each member, the member that it sends to, or -1. */
    ts_shape shape;           /* redistribute: the global shape, and both shardings. */
    ts_sharding from, to;
    const char *algorithm;      /* Null for the topology's default, or else `auto`. */
    const ts_algorithm *custom; /* A user's own, instead. */
    bool neighbors_only;        /* Its messages are not forwarded: one that needs it never lands. */
} ts_request;

/** Equal requests give the same exchange, so that its address and number identify it. */
typedef struct ts_exchange {
    int32_t number;
    ts_request request; /* With its groups filled in. */
    const ts_machine *machine;
    const ts_algorithm *algorithm;
    const char *algorithm_name;
    const struct ts_geometry *geometry; /* How a group lies on the slice; private to this folder. */
    const int32_t *source_of;           /* ppermute: the inverse of `target_of`. */
    int64_t result_elements;            /* The sizes of RESULT and SCRATCH. */
    int64_t scratch_elements;
    bool in_place;   /* Every element lands at the offset that it left, and only DATA is used. */
    int64_t bytes;   /* The larger of a member's input and output. */
    int64_t cost_ps; /* Closed form, alone on a slice with no faults. */
    int64_t received_bytes; /* Closed form, for the member that gets most. */
    int32_t steps;          /* Rounds of the algorithm. */
    int64_t message_count;  /* Roughly, over all groups. */
} ts_exchange;

/** Interns one machine's groups and exchanges. For one thread at a time; catalogs share nothing
 *  but the machine, which they only read, so each thread may have its own. */
typedef struct ts_catalog ts_catalog;

ts_catalog *ts_catalog_create(ts_arena *arena, const ts_machine *machine);
int32_t ts_catalog_exchange_count(const ts_catalog *catalog);

const ts_groups *ts_groups_along(ts_catalog *catalog, const ts_axes *axes);

/** Fails if a position is out of range or appears twice. Recognises groups along mesh axes. */
ts_status ts_groups_listed(ts_catalog *catalog, const int32_t *positions, int32_t count,
                           int32_t size, ts_where where, const ts_groups **groups, ts_error *err);

/** Chooses the algorithm and costs it; quick enough to call for every candidate plan. Fails if the
 *  named algorithm cannot serve these groups, saying why and which can. */
ts_status ts_exchange_plan(ts_catalog *catalog, const ts_request *request, ts_where where,
                           const ts_exchange **exchange, ts_error *err);

/** A user's own algorithm, for a request's `custom`. Planning checks its schedules. */
const ts_algorithm *ts_algorithm_create(ts_arena *arena, const char *name,
                                        ts_schedule_builder *build);

typedef TS_LIST(const char *) ts_name_list;

/** The names of the built-in algorithms for a kind, whatever the groups. */
ts_name_list ts_algorithms_for(ts_arena *arena, ts_collective_kind kind);

/** Whether the kind's buffer is cut into one piece for each member. */
static inline bool ts_kind_has_pieces(ts_collective_kind kind)
{
    return kind == TS_ALL_GATHER || kind == TS_REDUCE_SCATTER || kind == TS_ALL_TO_ALL;
}

static inline bool ts_kind_reduces(ts_collective_kind kind)
{
    return kind == TS_REDUCE_SCATTER || kind == TS_ALL_REDUCE;
}

static inline bool ts_kind_has_result(ts_collective_kind kind)
{
    return kind == TS_ALL_TO_ALL || kind == TS_PPERMUTE || kind == TS_REDISTRIBUTE;
}

/** No algorithm is faster: the largest of the port, cut and latency bounds. */
int64_t ts_exchange_bound_ps(ts_arena *scratch, const ts_exchange *exchange);

/** How long a device takes to add in, or copy, so many bytes inside a collective. */
int64_t ts_combine_ps(const ts_machine *machine, int64_t bytes);
int64_t ts_copy_ps(const ts_machine *machine, int64_t bytes);
