/* From a job to a priced program. */
#include "base/text.h"
#include "plan/passes.h"
#include "plan/scope.h"
#include "plan/tensors.h"
#include "program/cost.h"
#include "program/fuse.h"

static ts_status check_map(const ts_node *document, const char *key, ts_error *err)
{
    const ts_node *map = ts_node_get(document, key);
    if (ts_node_is_null(map) || map->kind == TS_NODE_MAP)
        return TS_OK;
    return ts_bad_input(err, map->where, "`%s` must be a mapping from names, not %s", key,
                        ts_node_label(map).text);
}

static ts_status read_defaults(ts_planner *planner, ts_error *err)
{
    const ts_node *document = planner->job->document;
    TS_TRY(check_map(document, "sizes", err));
    TS_TRY(check_map(document, "rules", err));
    TS_TRY(check_map(document, "tensors", err));
    int precision = TS_PRECISION_DEFAULT;
    int64_t prefetch = 0;
    TS_TRY(ts_read_choice(planner->arena, ts_node_get(document, "precision"), "precision",
                          ts_precision_names, TS_PRECISION_COUNT, &precision, err));
    TS_TRY(ts_read_size(planner, ts_node_get(document, "prefetch"), "prefetch", 0,
                        TS_MAX_INSTRUCTIONS, &prefetch, err));
    planner->at.precision = (ts_precision)precision;
    planner->at.prefetch = (int32_t)prefetch;
    return TS_OK;
}

/* Every product is checked here, wherever it came from. */
static ts_status check_products(ts_program *program, ts_error *err)
{
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode != TS_OP_PRODUCT && instruction->opcode != TS_OP_ATTENTION)
            continue;
        const ts_dtype dtype = program->values.items[instruction->inputs[0]].dtype;
        const ts_where where = program->steps.items[instruction->step].where;
        const ts_precision precision = instruction->opcode == TS_OP_PRODUCT
                                           ? instruction->product->precision
                                           : instruction->attention->precision;
        TS_TRY(ts_mxu_accepts(program->arena, program->machine->slice->chip, dtype, where, err));
        if (dtype == TS_F32 && precision == TS_PRECISION_DEFAULT)
            ts_program_note(program, false, where,
                            "f32 operands are rounded to bf16, as on a TPU; `precision: highest` "
                            "keeps all their bits, in six passes");
    }
    return TS_OK;
}

ts_status ts_job_plan(ts_arena *arena, const ts_job *job, const ts_machine *machine,
                      ts_planner_kind planner, ts_program **program, ts_error *err)
{
    *program = ts_program_create(arena, machine);
    if (job->catalog)
        (*program)->catalog = job->catalog;
    const ts_memo empty = {.arena = arena};
    ts_planner state = {.arena = arena,
                        .job = job,
                        .program = *program,
                        .mesh = &machine->mesh,
                        .kind = planner,
                        .at = {.node = job->document, .scope = ts_scope_create(arena)}};
    state.steps = state.masks = state.peers = state.layouts = state.modules = state.surveyed =
        state.sizes = state.resharded = state.block_starts = empty;
    TS_TRY(read_defaults(&state, err));
    TS_TRY(ts_plan_inputs(&state, err));
    TS_TRY(ts_plan_steps(&state, ts_node_get(job->document, "steps"), err));
    TS_TRY(ts_plan_outputs(&state, err));
    TS_TRY(check_products(*program, err));
    TS_TRY(ts_rematerialize(&state, err));
    ts_prefetch(&state);
    ts_program_fuse(*program);
    ts_program_price(*program);
    return TS_OK;
}
