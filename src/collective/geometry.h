/* A group seen as a box of rings and lines. One geometry serves all the groups of an exchange.
 *
 * A member's number is the sum of one offset from each dimension. Every such sum is a mixed-radix
 * number whose digits are shared out among the dimensions (de Bruijn, "On number systems", 1956),
 * which is why the pieces along any dimensions form one strided region. */
#pragma once
#include "collective/catalog.h"

enum {
    TS_MAX_DIMENSIONS = 16, /* Each has two members or more. */
    TS_PLACE_AXES = TS_TORUS_AXES + 2,
};

typedef enum ts_direction {
    TS_FORWARD,
    TS_BACKWARD,
    TS_DIRECTION_COUNT,
} ts_direction;

static inline int ts_direction_sign(int direction)
{
    return direction == TS_FORWARD ? 1 : -1;
}

typedef struct ts_dimension {
    int32_t size;
    const int32_t *offsets; /* For each coordinate, in the order of the ring. */
    bool rotates;           /* It has links of its own, which a lane may begin with. */
    /* Filled in by ts_geometry_create. */
    int32_t origin; /* The coordinate whose offset is 0. */
    bool closed;    /* The last member reaches the first without retracing the line. */
    ts_way ways[TS_DIRECTION_COUNT];
    double hop_ps, ps_per_byte; /* Between neighbours, roughly: enough to share data out by. */
} ts_dimension;

typedef struct ts_digit {
    int32_t stride, count;
    int dimension;
} ts_digit;

typedef struct ts_geometry {
    int32_t size; /* It covers the members below this. */
    int rank;
    ts_dimension dimensions[TS_MAX_DIMENSIONS]; /* In the order in which to reduce. */
    int digit_count;
    ts_digit digits[TS_MAX_DIMENSIONS]; /* The least significant first. */
    const int32_t *coordinate_at;       /* For each offset but 0. */
    bool physical;                      /* Its dimensions lie along the slice's own axes. */
} ts_geometry;

/** Null if the groups cannot be seen that way. */
typedef ts_geometry *ts_geometry_maker(ts_catalog *catalog, const ts_groups *groups);

/** Calls `make` once for each set of groups. */
const ts_geometry *ts_geometry_of(ts_catalog *catalog, const ts_groups *groups,
                                  ts_geometry_maker *make);

/** Drops dimensions of one member. Null unless each member is one sum of offsets. */
ts_geometry *ts_geometry_create(ts_catalog *catalog, const ts_groups *groups,
                                const ts_dimension *dimensions, int count);

/** Members `stride` apart, in their logical order. */
ts_dimension ts_dimension_strided(ts_arena *arena, int32_t size, int32_t stride);

/** One ring, in the members' logical order. */
ts_geometry *ts_geometry_flat(ts_catalog *catalog, const ts_groups *groups);

/** Along the slice's axes where each group is a box there, and otherwise along the mesh's. */
ts_geometry *ts_geometry_axes(ts_catalog *catalog, const ts_groups *groups);

/** Cores, then the chips of a board, the boards of a rack, the racks of a pod, and pods. */
ts_geometry *ts_geometry_tiers(ts_catalog *catalog, const ts_groups *groups);

int32_t ts_geometry_offset(const ts_geometry *geometry, int dimension, int32_t member);
int32_t ts_geometry_coordinate(const ts_geometry *geometry, int dimension, int32_t member);

/** The member at `coordinate` on this one's ring. */
int32_t ts_geometry_move(const ts_geometry *geometry, int dimension, int32_t member,
                         int32_t coordinate);
