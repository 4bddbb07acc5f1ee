#include "collective/exchange.h"
#include "base/numbers.h"
#include "collective/choose.h"
#include <assert.h>
#include <string.h>

const char *const ts_collective_kind_names[TS_COLLECTIVE_KIND_COUNT] = {
    [TS_ALL_GATHER] = "all_gather", [TS_REDUCE_SCATTER] = "reduce_scatter",
    [TS_ALL_REDUCE] = "all_reduce", [TS_ALL_TO_ALL] = "all_to_all",
    [TS_BROADCAST] = "broadcast",   [TS_PPERMUTE] = "ppermute",
    [TS_BARRIER] = "barrier",       [TS_REDISTRIBUTE] = "redistribute",
};

/** Keeps one copy of each permutation, with its inverse after it. */
static ts_status intern_permutation(ts_catalog *catalog, const ts_request *request, ts_where where,
                                    ts_exchange *exchange, ts_error *err)
{
    const int32_t size = request->groups->size;
    const size_t bytes = (size_t)size * sizeof(int32_t);
    const void *known;
    if (!ts_memo_find(&catalog->permutations, request->target_of, bytes, &known)) {
        int32_t *target_of = TS_NEW_ARRAY(catalog->arena, int32_t, 2 * (int64_t)size);
        int32_t *source_of = memset(target_of + size, -1, bytes);
        for (int32_t member = 0; member < size; member++) {
            const int32_t target = target_of[member] = request->target_of[member];
            if (target < -1 || target >= size)
                return ts_bad_input(err, where, "ppermute sends to member %d; use 0 to %d", target,
                                    size - 1);
            if (target >= 0 && source_of[target] >= 0)
                return ts_bad_input(err, where,
                                    "members %d and %d both send to member %d; in a ppermute, "
                                    "name each target once",
                                    source_of[target], member, target);
            if (target >= 0)
                source_of[target] = member;
        }
        ts_memo_add(&catalog->permutations, target_of, bytes, target_of);
        known = target_of;
    }
    exchange->request.target_of = known;
    exchange->source_of = exchange->request.target_of + size;
    return TS_OK;
}

static void copy_sharding(const ts_sharding *from, int rank, ts_sharding *to)
{
    for (int dim = 0; dim < rank; dim++)
        for (int i = 0; i < from->dims[dim].count; i++)
            ts_axes_append(&to->dims[dim], from->dims[dim].axis[i]);
}

static void describe_redistribution(ts_catalog *catalog, const ts_request *request,
                                    ts_exchange *exchange)
{
    ts_request *own = &exchange->request;
    const int rank = own->shape.rank = request->shape.rank;
    memcpy(own->shape.dims, request->shape.dims, (size_t)rank * sizeof(int64_t));
    copy_sharding(&request->from, rank, &own->from);
    copy_sharding(&request->to, rank, &own->to);
    const ts_axes axes =
        ts_axes_from_mask(ts_sharding_mask(&own->from) | ts_sharding_mask(&own->to));
    const ts_shape old = ts_shard_shape(&catalog->machine->mesh, &own->shape, &own->from);
    const ts_shape new = ts_shard_shape(&catalog->machine->mesh, &own->shape, &own->to);
    own->groups = ts_groups_along(catalog, &axes);
    own->elements = ts_shape_elements(&old);
    exchange->result_elements = ts_shape_elements(&new);
}

/** Fills in all that comes before the algorithm. The request keeps only what its kind reads, and
 *  is zero elsewhere, padding included, so that it can be a key. */
static ts_status describe(ts_catalog *catalog, const ts_request *request, ts_where where,
                          ts_exchange *exchange, ts_error *err)
{
    const ts_collective_kind kind = request->kind;
    ts_request *own = &exchange->request;
    memset(exchange, 0, sizeof *exchange);
    exchange->machine = catalog->machine;
    own->kind = kind;
    own->groups = request->groups;
    own->dtype = kind == TS_BARRIER ? TS_F32 : request->dtype;
    own->elements = kind == TS_BARRIER ? 0 : request->elements;
    own->reduction = ts_kind_reduces(kind) ? request->reduction : TS_REDUCE_SUM;
    own->root = kind == TS_BROADCAST ? request->root : 0;
    own->custom = request->custom;
    own->neighbors_only = request->neighbors_only;
    if (kind == TS_REDISTRIBUTE)
        describe_redistribution(catalog, request, exchange);
    else if (ts_kind_has_result(kind))
        exchange->result_elements = own->elements;
    if (kind == TS_PPERMUTE)
        TS_TRY(intern_permutation(catalog, request, where, exchange, err));

    assert(!ts_kind_has_pieces(kind) || own->elements % own->groups->size == 0);
    if (own->root < 0 || own->root >= own->groups->size)
        return ts_bad_input(err, where, "the root is member %d; use 0 to %d", own->root,
                            own->groups->size - 1);
    const int64_t largest = ts_max(own->elements, exchange->result_elements);
    if (largest > TS_MAX_ELEMENTS)
        return ts_bad_input(err, where, "a %s of more than 2^50 elements is too large; send less",
                            ts_collective_kind_names[kind]);
    exchange->bytes = ts_dtype_bytes(own->dtype, largest);
    exchange->in_place = !own->custom && (kind == TS_ALL_GATHER || kind == TS_BROADCAST);
    return TS_OK;
}

ts_status ts_exchange_plan(ts_catalog *catalog, const ts_request *request, ts_where where,
                           const ts_exchange **exchange, ts_error *err)
{
    ts_exchange draft;
    TS_TRY(describe(catalog, request, where, &draft, err));
    const char *name = request->algorithm;
    const uint64_t key[] = {ts_hash_bytes(&draft.request, sizeof draft.request, 1),
                            ts_hash_bytes(&draft.request, sizeof draft.request, 2),
                            name ? ts_hash_bytes(name, strlen(name), 0) : 0};
    const void *known;
    if (!ts_memo_find(&catalog->exchanges, key, sizeof key, &known)) {
        if (name)
            draft.request.algorithm =
                ts_duplicate(catalog->arena, name, (int64_t)strlen(name) + 1, 1);
        TS_TRY(request->custom ? ts_adopt_custom(catalog, &draft, where, err)
                               : ts_choose_algorithm(catalog, &draft, where, err));
        draft.number = ts_catalog_exchange_count(catalog);
        known = ts_duplicate(catalog->arena, &draft, 1, sizeof draft);
        ts_memo_add(&catalog->exchanges, key, sizeof key, known);
    }
    *exchange = known;
    return TS_OK;
}
