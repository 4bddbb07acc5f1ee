/* For a mesh: uses no wraparound link. It runs both ways round a ring laid through the group's box
 * where there is one, which takes two dimensions and an even side, and otherwise along a snake. */
#include "collective/phased.h"

typedef struct path {
    int32_t length;
    const int32_t *offsets;
    bool closed;
} path;

/** Snakes along the rows. With an even number of them, it keeps the first column for the way
 *  back. */
static path weave(ts_arena *arena, path columns, path rows)
{
    int32_t *offsets = TS_NEW_ARRAY(arena, int32_t, (int64_t)columns.length * rows.length);
    const bool closes = rows.length % 2 == 0 && columns.length > 1;
    const int32_t first = closes ? 1 : 0;
    int32_t length = 0;
    for (int32_t row = 0; row < rows.length; row++)
        for (int32_t i = first; i < columns.length; i++) {
            const int32_t column = row % 2 == 0 ? i : columns.length - 1 - i + first;
            offsets[length++] = rows.offsets[row] + columns.offsets[column];
        }
    for (int32_t row = rows.length - 1; closes && row >= 0; row--)
        offsets[length++] = rows.offsets[row] + columns.offsets[0];
    return (path){length, offsets, closes};
}

static ts_geometry *embed(ts_catalog *catalog, const ts_groups *groups)
{
    static const int32_t origin = 0;
    const ts_geometry *box = ts_geometry_of(catalog, groups, ts_geometry_axes);
    path so_far = {1, &origin, false};
    for (int d = 0; d < box->rank; d++) {
        const path next = {box->dimensions[d].size, box->dimensions[d].offsets, false};
        so_far = next.length % 2 == 0 ? weave(catalog->arena, so_far, next)
                                      : weave(catalog->arena, next, so_far);
    }
    const ts_dimension line = {.size = so_far.length, .offsets = so_far.offsets};
    ts_geometry *geometry = ts_geometry_create(catalog, groups, &line, 1);
    geometry->dimensions[0].closed = so_far.closed;
    return geometry;
}

const ts_algorithm ts_line = {
    .name = "line",
    .kinds = TS_PHASED_KINDS,
    .geometry = embed,
    .build = ts_phased_build,
    .price = ts_phased_price,
};
