/* Chips and the links between them. Chips are numbered with x varying fastest, then by slice. */
#pragma once
#include "hardware/chip.h"

enum {
    TS_TORUS_AXES = 3,
    TS_MAX_CHIPS = 65536,
};

typedef enum ts_tier {
    TS_TIER_CORE, /* Between the two devices of a chip. */
    TS_TIER_C2C,
    TS_TIER_B2B,
    TS_TIER_R2R,
    TS_TIER_P2P,
    TS_TIER_COUNT,
} ts_tier;

extern const char *const ts_tier_names[TS_TIER_COUNT];

typedef enum ts_wiring {
    TS_WIRING_TORUS, /* Or a mesh: all that a Cartesian communicator describes. */
    TS_WIRING_TWISTED,
    TS_WIRING_BOARDFLY,
    TS_WIRING_SWITCHED,
} ts_wiring;

/** One direction of a link. Nodes below chip_count are chips, and the rest are packet switches. */
typedef struct ts_link {
    int32_t from;
    int32_t to;
    ts_tier tier;
    int8_t axis; /* -1 off the torus. */
    int8_t step; /* +1 or -1 along the axis. */
    bool wraps;
    bool dead;
    int16_t port;       /* Its number among those that leave `from`; alike on every torus chip. */
    int64_t latency_ps; /* At least 1; includes cable and switch. */
    double bytes_per_s; /* After efficiencies, DMA limits and faults. */
} ts_link;

/** Finite buffers. With no channels, buffers never fill. */
typedef struct ts_router {
    int32_t virtual_channels;
    int64_t buffer_bytes;
} ts_router;

/** Sides of nested boxes of chips. Those at the slice's far edges may be cut short. */
typedef struct ts_blocks {
    int32_t of_tier[TS_TIER_COUNT][TS_TORUS_AXES]; /* Chip, board, rack, pod and slice. */
    int32_t host[TS_TORUS_AXES];
} ts_blocks;

/** A pod whose racks are cubes, which optical switches join into any shape. */
typedef struct ts_cubes {
    int32_t in_pod; /* 0 where there are no optical switches. */
    int32_t failed_count;
    const int32_t *failed; /* Numbers in the pod. */
} ts_cubes;

typedef struct ts_slice {
    const char *name;
    const ts_node *document; /* With its base merged in. */
    const ts_chip *chip;
    ts_wiring wiring;
    int axis_count;
    int32_t shape[TS_TORUS_AXES]; /* Of one slice; 1 past axis_count. */
    bool wrap[TS_TORUS_AXES];
    int32_t slice_count;
    int32_t chip_count; /* In all slices. */
    int32_t node_count;
    ts_blocks blocks;
    ts_cubes cubes;
    int32_t switch_ports; /* Of each switch in a fat tree. */

    int32_t link_count;
    const ts_link *links;      /* Ordered by `from`, then port. */
    const int32_t *first_link; /* Of each node, and one more entry for the end. */
    const struct ts_routing *routing;

    int64_t message_latency_ps; /* Memory read, NoC, die to die and memory write. */
    int64_t sync_latency_ps;
    bool overlap; /* enable_compute_comm_overlap */
    ts_router router;
    const ts_node *comm_params; /* For the KIND_algorithm keys. */

    /* Faults. */
    const double *chip_slowdown; /* For each chip, or null. */
    double jitter;               /* An op or hop takes up to this share longer. */
    uint64_t jitter_seed;
    bool faulty;                     /* Any fault at all. */
    const struct ts_slice *pristine; /* With no faults, for ranking plans; itself if unfaulted. */
} ts_slice;

/** The whole document that a name, path or mapping stands for, with its base merged in. */
ts_status ts_topology_expand(ts_arena *arena, const ts_node *topology, const ts_node **document,
                             ts_error *err);

/** From a name, a path (relative to the node's file) or a mapping. */
ts_status ts_slice_load(ts_arena *arena, const ts_node *topology, const ts_slice **slice,
                        ts_error *err);

/** A copy with a job's `faults` list applied. Fails if dead links cut the slice in two. */
ts_status ts_slice_with_faults(ts_arena *arena, const ts_slice *slice, const ts_node *faults,
                               const ts_slice **faulted, ts_error *err);

/** A chip by number, as "1,0,3", or as a list of coordinates. */
ts_status ts_read_chip(const ts_slice *slice, const ts_node *node, int32_t *chip, ts_error *err);

void ts_chip_coordinates(const ts_slice *slice, int32_t chip, int32_t coordinates[TS_TORUS_AXES]);
int32_t ts_chip_at(const ts_slice *slice, int32_t slice_index,
                   const int32_t coordinates[TS_TORUS_AXES]);
int32_t ts_chip_host(const ts_slice *slice, int32_t chip);

static inline int32_t ts_volume(const int32_t sides[TS_TORUS_AXES])
{
    return sides[0] * sides[1] * sides[2];
}

static inline int32_t ts_chips_per_slice(const ts_slice *slice)
{
    return ts_volume(slice->shape);
}

/** Twisted or not, wrapped or not. */
static inline bool ts_is_torus(const ts_slice *slice)
{
    return slice->wiring == TS_WIRING_TORUS || slice->wiring == TS_WIRING_TWISTED;
}

/** "4x4x8" */
char *ts_sides_text(ts_arena *arena, const int32_t *sides, int count);

/** "1,0,3", as ts_read_chip takes it; the slice's number comes last if there are several. */
ts_label ts_chip_label(const ts_slice *slice, int32_t chip);

/** The tier of the smallest enclosure that holds both chips, from TS_TIER_C2C up. */
ts_tier ts_tier_between(const ts_slice *slice, int32_t a, int32_t b);

/** Which of the pod's cubes serves as one of a slice's racks: failed cubes are passed over. */
int32_t ts_cube_in_pod(const ts_slice *slice, int32_t rack);

/** The number of the board (TS_TIER_C2C), rack (B2B) or pod (R2R) that holds a chip. */
int32_t ts_chip_enclosure(const ts_slice *slice, int32_t chip, ts_tier tier);
