/* Each stretch of data is hashed with where it comes from and where it belongs, once on leaving
 * for each copy that should arrive, and once on each arrival. */
#include "base/hash.h"
#include "base/parallel.h"
#include "runtime/audit.h"
#include "runtime/pieces.h"
#include "tensor/fill.h"
#include <stdatomic.h>

enum {
    EVERYONE = -1,
};

typedef struct hashing {
    const ts_audit *audit;
    bool arriving;
    ts_units units;      /* Members whose arrays must hash alike. */
    uint64_t *copies;    /* For each unit, how many members it has. */
    const bool *targets; /* ppermute: whether a member is sent anything. */
    atomic_uint_fast64_t sum;
} hashing;

static uint64_t journey(const ts_member *member, int32_t from, int32_t to)
{
    return ts_mix(ts_mix((uint64_t)(uint32_t)from << 32 | (uint32_t)to) + (uint64_t)member->group);
}

/* Hashes piece `piece` of `count` in stretches of `stretch` elements, by their place in it. */
static uint64_t hash_piece(const ts_array *array, ts_pieces pieces, int32_t piece, int32_t count,
                           int64_t stretch, uint64_t seed)
{
    const size_t bytes = ts_dtype_host_bytes(array->dtype);
    uint64_t sum = 0;
    for (int64_t run = 0; run < pieces.runs; run++)
        for (int64_t at = 0; at < pieces.run_elements; at += stretch) {
            const int64_t first = (run * count + piece) * pieces.run_elements + at;
            sum += ts_mix(++seed + ts_hash_bytes((const char *)array->data + (size_t)first * bytes,
                                                 (size_t)stretch * bytes, 0));
        }
    return sum;
}

static uint64_t hash_whole(const ts_array *array, uint64_t seed)
{
    return ts_mix(seed + ts_hash_bytes(array->data, ts_array_host_bytes(array), 0));
}

static uint64_t hash_gather(const hashing *work, const ts_member *member, const ts_array *array)
{
    const int32_t size = work->audit->exchange->request.groups->size;
    const ts_pieces pieces =
        ts_output_pieces(work->audit->engine->program, member->part.instruction);
    if (!work->arriving)
        return (uint64_t)size * hash_piece(array, pieces, 0, 1, pieces.run_elements,
                                           journey(member, member->index, EVERYONE));
    uint64_t sum = 0;
    for (int32_t from = 0; from < size; from++)
        sum += hash_piece(array, pieces, from, size, pieces.run_elements,
                          journey(member, from, EVERYONE));
    return sum;
}

static uint64_t hash_all_to_all(const hashing *work, const ts_member *member, const ts_array *array)
{
    const ts_program *program = work->audit->engine->program;
    const int32_t size = work->audit->exchange->request.groups->size;
    const ts_pieces split = ts_input_pieces(program, member->part.instruction);
    const ts_pieces joined = ts_output_pieces(program, member->part.instruction);
    const int64_t stretch = ts_gcd(split.run_elements, joined.run_elements);
    uint64_t sum = 0;
    for (int32_t peer = 0; peer < size; peer++)
        sum += work->arriving ? hash_piece(array, joined, peer, size, stretch,
                                           journey(member, peer, member->index))
                              : hash_piece(array, split, peer, size, stretch,
                                           journey(member, member->index, peer));
    return sum;
}

static uint64_t hash_shard(const hashing *work, const ts_member *member, const ts_array *array)
{
    const ts_request *request = &work->audit->exchange->request;
    const ts_mesh *mesh = &work->audit->exchange->machine->mesh;
    int64_t start[TS_MAX_RANK];
    ts_shard_start(mesh, &request->shape, work->arriving ? &request->to : &request->from,
                   member->part.position, start);
    /* Each side counts the tensor once for each of its replicas, so each takes the other's. */
    const ts_axes replicas =
        ts_sharding_replica_axes(mesh, work->arriving ? &request->from : &request->to);
    return (uint64_t)ts_axes_size(mesh, &replicas) * ts_checksum(array, &request->shape, start);
}

static uint64_t hash_member(const hashing *work, const ts_member *member, const ts_array *array)
{
    const ts_request *request = &work->audit->exchange->request;
    const int32_t self = member->index;
    switch (request->kind) {
    case TS_ALL_GATHER:
        return hash_gather(work, member, array);
    case TS_ALL_TO_ALL:
        return hash_all_to_all(work, member, array);
    case TS_BROADCAST:
        if (!work->arriving && self != request->root)
            return 0;
        return (work->arriving ? 1 : (uint64_t)request->groups->size) *
               hash_whole(array, journey(member, request->root, EVERYONE));
    case TS_PPERMUTE:
        if (work->arriving ? !work->targets[self] : request->target_of[self] < 0)
            return 0;
        return hash_whole(array,
                          journey(member, 0, work->arriving ? self : request->target_of[self]));
    default:
        return hash_shard(work, member, array);
    }
}

static ts_array array_of(const hashing *work, const ts_member *member)
{
    const ts_instruction *instruction = member->part.instruction;
    return ts_engine_array(work->audit->engine,
                           work->arriving ? instruction->outputs[0] : instruction->inputs[0],
                           member->part.local);
}

static void hash_unit(void *context, int64_t unit, int thread)
{
    (void)thread;
    hashing *work = context;
    const ts_member *member = &work->audit->members[work->units.leaders.items[unit]];
    const ts_array array = array_of(work, member);
    work->sum += work->copies[unit] * hash_member(work, member, &array);
}

static uint64_t hash_all(const ts_audit *audit, bool arriving)
{
    ts_arena *arena = audit->engine->wave_arena;
    const ts_request *request = &audit->exchange->request;
    bool *targets = TS_NEW_ARRAY(arena, bool, request->groups->size);
    for (int32_t m = 0; request->kind == TS_PPERMUTE && m < request->groups->size; m++)
        if (request->target_of[m] >= 0)
            targets[request->target_of[m]] = true;
    hashing work = {.audit = audit,
                    .arriving = arriving,
                    .copies = TS_NEW_ARRAY(arena, uint64_t, audit->count),
                    .targets = targets};
    for (int32_t i = 0; i < audit->count; i++) {
        const uintptr_t key =
            arriving ? (uintptr_t)array_of(&work, &audit->members[i]).data : (uintptr_t)i;
        ts_units_add(arena, &work.units, &key, sizeof key);
        work.copies[work.units.unit_of.items[i]]++;
    }
    ts_parallel_for(audit->threads, work.units.leaders.count, hash_unit, &work);
    return work.sum;
}

uint64_t ts_hash_departures(const ts_audit *audit)
{
    return hash_all(audit, false);
}

uint64_t ts_hash_arrivals(const ts_audit *audit)
{
    return hash_all(audit, true);
}
