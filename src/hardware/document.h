/* What the readers of a topology document share. */
#pragma once
#include "hardware/slice.h"

/** The section that holds the shape, for each wiring. */
const char *ts_wiring_section(ts_wiring wiring);

/** By which section is there; never TS_WIRING_TWISTED, which is a setting of the torus. */
ts_wiring ts_document_wiring(const ts_node *document);

/** One to three sides, as a list or as 4x4x8; the rest become 1. `count` may be null. */
ts_status ts_read_box(ts_arena *arena, const ts_node *node, const char *what,
                      int32_t sides[TS_TORUS_AXES], int *count, ts_error *err);

/** A shipped file's document, given the rest of a name such as v4-128 or v4:4x4x8:twisted. */
ts_status ts_document_sized(ts_arena *arena, const ts_node *name, const char *suffix,
                            const ts_node **document, ts_error *err);

/** The wiring, shape, wraparound, blocks, cubes and number of slices. */
ts_status ts_layout_read(ts_arena *arena, const ts_node *document, ts_slice *slice, ts_error *err);

/** What `pods` lists. */
typedef struct ts_hierarchy {
    int32_t counts[TS_TIER_COUNT]; /* From TS_TIER_C2C: chips a board, boards, racks and pods. */
    const ts_node *chip_name;
} ts_hierarchy;

ts_status ts_hierarchy_read(ts_arena *arena, const ts_node *pods, ts_hierarchy *hierarchy,
                            ts_error *err);

/** Blocks as near to cubes as the counts allow, inside the slice's shape if it has one yet. */
ts_status ts_hierarchy_lay_out(const ts_hierarchy *hierarchy, ts_where where, ts_slice *slice,
                               ts_error *err);

/** Takes one more cube out of the pod. Fails if too few are left for the slice. */
ts_status ts_cube_fail(ts_arena *arena, const ts_node *cube, ts_slice *slice, ts_error *err);
