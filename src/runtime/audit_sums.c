/* Cuts each piece of a reduction into stretches, and compares their witnesses. */
#include "base/hash.h"
#include "base/parallel.h"
#include "runtime/audit.h"
#include "runtime/host_traffic.h"
#include "runtime/pieces.h"
#include "runtime/witness.h"
#include <stdatomic.h>
#include <string.h>

enum {
    STRETCHES_A_GROUP = 256, /* More of them make a small fault stand out from rounding. */
    LEAST_STRETCHES_A_PIECE = 4,
};

typedef struct ts_reference {
    const ts_audit *audit;
    ts_witness_rule rule;
    int32_t pieces; /* One for all-reduce, and otherwise one a member. */
    int64_t piece_elements, stretch_elements, stretches; /* The last is for each piece. */
    int64_t total;                                       /* Stretches of all groups. */
    ts_witness *witnesses; /* That many for each thread; in the end, the first holds their sums. */
    const char **first_outputs; /* For each group. */
    atomic_int_fast64_t wrong;
} ts_reference;

/* The array is [runs][count][run_elements], and this is a stretch of its piece `piece`. */
static ts_witness witness_of(const ts_reference *reference, const char *data, ts_pieces pieces,
                             int32_t piece, int32_t count, int64_t stretch)
{
    const size_t bytes = ts_dtype_host_bytes(reference->rule.dtype);
    const int64_t begin = stretch * reference->stretch_elements;
    const int64_t end = ts_min(begin + reference->stretch_elements, reference->piece_elements);
    const int64_t sampled = begin + (int64_t)(ts_mix((uint64_t)stretch) % (uint64_t)(end - begin));
    ts_witness total = ts_witness_empty(&reference->rule);
    for (int64_t first = begin, last; first < end; first = last) {
        const int64_t run = first / pieces.run_elements, along = first % pieces.run_elements;
        const int64_t at = (run * count + piece) * pieces.run_elements + along;
        last = ts_min(end, first - along + pieces.run_elements);
        ts_witness_add(
            &reference->rule, &total,
            ts_witness_take(&reference->rule, data + (size_t)at * bytes, first, last, sampled));
    }
    return total;
}

static void add_input(void *context, int64_t index, int thread)
{
    const ts_reference *reference = context;
    const ts_engine *engine = reference->audit->engine;
    const ts_member *member = &reference->audit->members[index];
    const ts_instruction *instruction = member->part.instruction;
    const char *data = ts_engine_slot(engine, instruction->inputs[0], member->part.local).data;
    const ts_pieces pieces = reference->pieces > 1 ? ts_input_pieces(engine->program, instruction)
                                                   : (ts_pieces){1, reference->piece_elements};
    ts_witness *total = reference->witnesses + thread * reference->total +
                        (int64_t)member->group * reference->pieces * reference->stretches;
    for (int32_t piece = 0; piece < reference->pieces; piece++)
        for (int64_t stretch = 0; stretch < reference->stretches; stretch++)
            ts_witness_add(&reference->rule, total++,
                           witness_of(reference, data, pieces, piece, reference->pieces, stretch));
}

static void combine_ranks(const ts_reference *reference)
{
    ts_world *world = reference->audit->engine->world;
    const int64_t words = reference->total * (int64_t)(sizeof(ts_witness) / sizeof(double));
    if (reference->rule.kind == TS_WITNESS_INTEGER_SUM)
        ts_world_sum_u64(world, (uint64_t *)reference->witnesses, words);
    else if (reference->rule.kind == TS_WITNESS_EXTREME)
        ts_world_max_f64(world, (double *)reference->witnesses, words);
    else
        ts_world_sum_f64(world, (double *)reference->witnesses, words);
}

ts_reference *ts_reference_from_inputs(const ts_audit *audit)
{
    ts_arena *arena = audit->engine->wave_arena;
    const ts_request *request = &audit->exchange->request;
    ts_reference *reference = TS_NEW(arena, ts_reference);
    reference->audit = audit;
    reference->rule =
        ts_witness_rule_for(arena, request->dtype, request->reduction, request->groups->size);
    reference->pieces = request->kind == TS_ALL_REDUCE ? 1 : request->groups->size;
    reference->piece_elements = request->elements / reference->pieces;
    const int64_t wanted = ts_max(LEAST_STRETCHES_A_PIECE, STRETCHES_A_GROUP / reference->pieces);
    reference->stretch_elements = ts_max(1, ts_divide_up(reference->piece_elements, wanted));
    reference->stretches = ts_divide_up(reference->piece_elements, reference->stretch_elements);
    reference->total = (int64_t)request->groups->count * reference->pieces * reference->stretches;

    const int64_t all_threads = audit->threads * reference->total;
    ts_witness *witnesses = reference->witnesses = TS_NEW_ARRAY(arena, ts_witness, all_threads);
    for (int64_t i = 0; i < all_threads; i++)
        witnesses[i] = ts_witness_empty(&reference->rule);
    ts_parallel_for(audit->threads, audit->count, add_input, reference);
    for (int64_t i = reference->total; i < all_threads; i++)
        ts_witness_add(&reference->rule, &witnesses[i % reference->total], witnesses[i]);
    combine_ranks(reference);
    return reference;
}

static ts_array output_of(const ts_audit *audit, const ts_member *member)
{
    return ts_engine_array(audit->engine, member->part.instruction->outputs[0], member->part.local);
}

static void check_output(void *context, int64_t index, int thread)
{
    (void)thread;
    ts_reference *reference = context;
    const ts_member *member = &reference->audit->members[index];
    const ts_array output = output_of(reference->audit, member);
    const char *first = reference->first_outputs[member->group];
    if (reference->pieces == 1 && output.data != first &&
        memcmp(output.data, first, ts_array_host_bytes(&output)) == 0)
        return;
    const int64_t piece =
        (int64_t)member->group * reference->pieces + member->index % reference->pieces;
    const ts_witness *inputs = &reference->witnesses[piece * reference->stretches];
    const ts_pieces whole = {1, reference->piece_elements};
    bool right = true;
    for (int64_t stretch = 0; right && stretch < reference->stretches; stretch++)
        right = ts_witness_agrees(&reference->rule, inputs[stretch],
                                  witness_of(reference, output.data, whole, 0, 1, stretch),
                                  reference->stretch_elements);
    reference->wrong += !right;
}

int64_t ts_count_wrong_reductions(const ts_audit *audit)
{
    ts_reference *reference = audit->reference;
    reference->first_outputs = TS_NEW_ARRAY(audit->engine->wave_arena, const char *,
                                            audit->exchange->request.groups->count);
    for (int32_t i = audit->count - 1; i >= 0; i--)
        reference->first_outputs[audit->members[i].group] =
            output_of(audit, &audit->members[i]).data;
    ts_parallel_for(audit->threads, audit->count, check_output, reference);
    return reference->wrong;
}
