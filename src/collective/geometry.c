#include "collective/geometry.h"
#include "base/numbers.h"

const ts_geometry *ts_geometry_of(ts_catalog *catalog, const ts_groups *groups,
                                  ts_geometry_maker *make)
{
    const uintptr_t key[] = {(uintptr_t)groups, (uintptr_t)make};
    const void *geometry;
    if (!ts_memo_find(&catalog->geometries, key, sizeof key, &geometry)) {
        geometry = make(catalog, groups);
        ts_memo_add(&catalog->geometries, key, sizeof key, geometry);
    }
    return geometry;
}

/** `owner` gives, for each offset, its dimension plus 1, or 0. */
static bool find_digits(ts_geometry *geometry, const int8_t *owner)
{
    int32_t sizes[TS_MAX_DIMENSIONS];
    for (int d = 0; d < geometry->rank; d++)
        sizes[d] = geometry->dimensions[d].size;
    for (int32_t stride = 1; stride < geometry->size;) {
        const int dimension = owner[stride] - 1;
        int32_t count = 2;
        while (count * stride < geometry->size && owner[(int64_t)count * stride] == dimension + 1)
            count++;
        if (dimension < 0 || sizes[dimension] % count != 0)
            return false;
        sizes[dimension] /= count;
        geometry->digits[geometry->digit_count++] = (ts_digit){stride, count, dimension};
        stride *= count;
    }
    return true;
}

static bool index_offsets(ts_arena *arena, ts_geometry *geometry)
{
    int32_t *coordinate_at = TS_NEW_ARRAY(arena, int32_t, geometry->size);
    int8_t *owner = TS_NEW_ARRAY(arena, int8_t, geometry->size);
    bool inside = true;
    for (int d = 0; d < geometry->rank; d++) {
        ts_dimension *dimension = &geometry->dimensions[d];
        for (int32_t c = 0; c < dimension->size && inside; c++) {
            const int32_t offset = dimension->offsets[c];
            inside = offset < geometry->size;
            if (offset == 0) {
                dimension->origin = c;
            } else if (inside) {
                coordinate_at[offset] = c;
                owner[offset] = (int8_t)(d + 1);
            }
        }
    }
    geometry->coordinate_at = coordinate_at;
    const bool found = inside && find_digits(geometry, owner);
    ts_free(owner);
    return found;
}

/** Two members close a ring only where the two ways between them take different links. */
static bool pair_has_two_links(const ts_machine *machine, int32_t from, int32_t to)
{
    const int32_t source = ts_machine_chip(machine, from);
    const int32_t target = ts_machine_chip(machine, to);
    return source != target &&
           ts_route_next(machine->slice, source, target, TS_WAY_PLUS, source) !=
               ts_route_next(machine->slice, source, target, TS_WAY_MINUS, source);
}

/** Walks the ring through the first member of the first group. */
static void survey(const ts_machine *machine, const int32_t *positions, ts_dimension *dimension)
{
    const int32_t last = dimension->size - 1;
    const int32_t *offsets = dimension->offsets;
    int64_t line_hops = 0;
    for (int32_t c = 0; c < last; c++) {
        const ts_route_summary route = ts_machine_route(machine, positions[offsets[c]],
                                                        positions[offsets[c + 1]], TS_WAY_PLUS);
        line_hops += route.hops;
        dimension->hop_ps += (double)route.latency_ps / last;
        /* A message that passes other chips shares its links with theirs. */
        dimension->ps_per_byte +=
            1e12 * (double)ts_max(route.hops, 1) / route.slowest_bytes_per_s / last;
    }
    const int32_t end = positions[offsets[last]];
    const int32_t start = positions[offsets[0]];
    dimension->closed = last == 1
                            ? pair_has_two_links(machine, start, end)
                            : ts_machine_route(machine, end, start, TS_WAY_PLUS).hops < line_hops;
    dimension->ways[TS_FORWARD] = TS_WAY_PLUS;
    dimension->ways[TS_BACKWARD] = TS_WAY_MINUS;
}

ts_geometry *ts_geometry_create(ts_catalog *catalog, const ts_groups *groups,
                                const ts_dimension *dimensions, int count)
{
    ts_geometry *geometry = TS_NEW(catalog->arena, ts_geometry);
    geometry->size = 1;
    for (int d = 0; d < count; d++) {
        if ((int64_t)geometry->size * dimensions[d].size > groups->size)
            return NULL;
        geometry->size *= dimensions[d].size;
        if (dimensions[d].size > 1)
            geometry->dimensions[geometry->rank++] = dimensions[d];
    }
    if (!index_offsets(catalog->arena, geometry))
        return NULL;
    for (int d = 0; d < geometry->rank; d++)
        survey(&catalog->pristine, groups->positions, &geometry->dimensions[d]);
    return geometry;
}

ts_dimension ts_dimension_strided(ts_arena *arena, int32_t size, int32_t stride)
{
    int32_t *offsets = TS_NEW_ARRAY(arena, int32_t, size);
    for (int32_t c = 0; c < size; c++)
        offsets[c] = c * stride;
    return (ts_dimension){.size = size, .offsets = offsets, .rotates = true};
}

ts_geometry *ts_geometry_flat(ts_catalog *catalog, const ts_groups *groups)
{
    const ts_dimension ring = ts_dimension_strided(catalog->arena, groups->size, 1);
    ts_geometry *geometry = ts_geometry_create(catalog, groups, &ring, 1);
    geometry->dimensions[0].closed = true;
    return geometry;
}

int32_t ts_geometry_offset(const ts_geometry *geometry, int dimension, int32_t member)
{
    int32_t offset = 0;
    for (int i = 0; i < geometry->digit_count; i++) {
        const ts_digit *digit = &geometry->digits[i];
        if (digit->dimension == dimension)
            offset += member / digit->stride % digit->count * digit->stride;
    }
    return offset;
}

int32_t ts_geometry_coordinate(const ts_geometry *geometry, int dimension, int32_t member)
{
    const int32_t offset = ts_geometry_offset(geometry, dimension, member);
    return offset == 0 ? geometry->dimensions[dimension].origin : geometry->coordinate_at[offset];
}

int32_t ts_geometry_move(const ts_geometry *geometry, int dimension, int32_t member,
                         int32_t coordinate)
{
    return member - ts_geometry_offset(geometry, dimension, member) +
           geometry->dimensions[dimension].offsets[coordinate];
}
