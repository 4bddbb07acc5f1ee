/* The fused graph as instructions of the program. */
#include "base/numbers.h"
#include "base/text.h"
#include "hlo/graph/graph.h"

typedef struct emitter {
    ts_graph *graph;
    ts_program *program;
    ts_error *err;
    /* Of the instruction being written. */
    int32_t step;
    TS_LIST(int32_t) inputs, outputs;
    TS_LIST(ts_view) views;
    TS_LIST(int32_t) input_terms, result_terms;
} emitter;

static int32_t step_of(ts_program *program, ts_site *site)
{
    if (site->step < 0) {
        const char *name = ts_format(program->arena, "%s%s%.*s", site->scope ? site->scope : "",
                                     site->scope ? "/" : "", site->name.length, site->name.chars);
        site->step = ts_program_add_step(program, site->op, name, site->where);
    }
    return site->step;
}

static int32_t add_value(emitter *e, ts_dtype dtype, const ts_shape *shape, bool fused)
{
    const int32_t value =
        ts_program_add_value(e->program, e->program->steps.items[e->step].name, dtype, shape);
    e->program->values.items[value].fused = fused;
    return value;
}

/* A constant enters the program where it is first read. */
static ts_status stored_value(emitter *e, ts_graph_node *node, int32_t *value)
{
    if (node->kind == TS_GRAPH_CONSTANT && node->value < 0) {
        const ts_array array = {node->dtype, node->whole.shape, NULL};
        const int32_t copies = node->constant.by_position ? e->program->machine->device_count : 1;
        node->value = add_value(e, node->dtype, &array.shape, false);
        ts_instruction constant = {.opcode = TS_OP_CONSTANT,
                                   .step = e->step,
                                   .output_count = 1,
                                   .outputs = &node->value,
                                   .constant = node->constant};
        constant.constant.data = ts_duplicate(e->program->arena, node->constant.data,
                                              copies * (int64_t)ts_array_host_bytes(&array), 1);
        TS_TRY(ts_program_add(e->program, &constant, e->err));
    }
    *value = node->value;
    return TS_OK;
}

/* The value of a dense reference, in its own shape. */
static ts_status shaped_value(emitter *e, ts_ref ref, const bool *only, int32_t *value)
{
    TS_TRY(stored_value(e, ref.node, value));
    const ts_value *stored = &e->program->values.items[*value];
    if (ts_shape_equal(&stored->shape, ts_ref_shape(ref)))
        return TS_OK;
    const int32_t input = *value;
    *value = add_value(e, stored->dtype, ts_ref_shape(ref), stored->fused);
    const ts_instruction alias = {.opcode = TS_OP_ALIAS,
                                  .step = e->step,
                                  .only = only,
                                  .input_count = 1,
                                  .output_count = 1,
                                  .inputs = &input,
                                  .outputs = value};
    return ts_program_add(e->program, &alias, e->err);
}

static void add_output(emitter *e, ts_graph_node *node, const ts_shape *shape)
{
    ts_graph_node *holder = node->merge ? node->merge : node;
    if (holder->value < 0)
        holder->value = add_value(e, node->dtype, shape, node->fusion && node->fusion->on_chip);
    TS_PUSH(e->graph->arena, e->outputs) = holder->value;
}

/* Makes a stored node an input of the formula, once for each way in which it is read. */
static ts_status read_input(emitter *e, ts_formula_builder *builder, ts_graph_node *node,
                            const ts_view *view)
{
    int32_t value;
    TS_TRY(stored_value(e, node, &value));
    for (int32_t i = 0; i < e->inputs.count; i++)
        if (e->inputs.items[i] == value && memcmp(&e->views.items[i], view, sizeof *view) == 0) {
            node->term_number = e->input_terms.items[i];
            return TS_OK;
        }
    node->term_number = ts_term_input(builder, e->inputs.count, node->dtype);
    TS_PUSH(e->graph->arena, e->inputs) = value;
    TS_PUSH(e->graph->arena, e->views) = *view;
    TS_PUSH(e->graph->arena, e->input_terms) = node->term_number;
    return TS_OK;
}

static ts_status add_member(emitter *e, ts_formula_builder *builder, const ts_graph_node *root,
                            ts_graph_node *member)
{
    int32_t terms[3] = {0};
    for (int32_t i = 0; i < member->operand_count; i++) {
        const ts_ref ref = member->operands[i];
        const ts_fusion *fusion = ref.node->fusion;
        if (!ts_ref_is_splat(ref) && !(fusion && fusion->inlined && fusion->reader == root))
            TS_TRY(read_input(e, builder, ref.node, &member->fusion->views[i]));
        terms[i] = ts_ref_term(builder, ref);
    }
    member->term_number = ts_graph_node_term(builder, member, terms);
    if (member == root || member->fusion->read_elsewhere) {
        add_output(e, member, &root->whole.shape);
        TS_PUSH(e->graph->arena, e->result_terms) = member->term_number;
    }
    return TS_OK;
}

static ts_status write_formula(emitter *e, ts_graph_node *root, ts_instruction *instruction)
{
    ts_arena *arena = e->program->arena;
    ts_formula_builder builder = {.arena = arena};
    e->views.count = e->input_terms.count = e->result_terms.count = 0;
    for (ts_graph_node *member = root->fusion->next_member; member;
         member = member->fusion->next_member)
        TS_TRY(add_member(e, &builder, root, member));
    TS_TRY(add_member(e, &builder, root, root));
    ts_vector_op *op = TS_NEW(arena, ts_vector_op);
    op->kind = TS_VECTOR_MAP;
    op->formula = ts_formula_finish(&builder, e->result_terms.items, e->result_terms.count);
    op->views = ts_duplicate(arena, e->views.items, e->views.count, sizeof(ts_view));
    instruction->opcode = TS_OP_VECTOR;
    instruction->vector = op;
    return TS_OK;
}

static ts_status write_collective(emitter *e, const ts_graph_node *node,
                                  ts_instruction *instruction)
{
    ts_request request = node->collective->request;
    request.dtype = node->dtype;
    request.elements = ts_max(ts_shape_elements(&node->whole.shape),
                              ts_shape_elements(ts_ref_shape(node->operands[0])));
    instruction->opcode = TS_OP_COLLECTIVE;
    instruction->collective.split_dim = instruction->collective.concat_dim = node->collective->dim;
    if (strcmp(node->site->op, "all-reduce") == 0 && request.kind == TS_REDUCE_SCATTER)
        instruction->reason = "each device keeps only its own slice of this all-reduce";
    return ts_exchange_plan(e->program->catalog, &request, node->site->where,
                            &instruction->collective.exchange, e->err);
}

static ts_status write_plain(emitter *e, ts_graph_node *node, ts_instruction *instruction)
{
    for (int32_t i = 0; i < node->operand_count; i++) {
        int32_t value;
        TS_TRY(shaped_value(e, node->operands[i], node->only, &value));
        TS_PUSH(e->graph->arena, e->inputs) = value;
    }
    if (node->kind != TS_GRAPH_COST || node->cost.has_result)
        for (ts_graph_node *result = node; result; result = result->next_result)
            add_output(e, result, &result->whole.shape);
    switch (node->kind) {
    case TS_GRAPH_VECTOR:
        instruction->opcode = TS_OP_VECTOR;
        instruction->vector =
            ts_duplicate(e->program->arena, node->vector, 1, sizeof(ts_vector_op));
        return TS_OK;
    case TS_GRAPH_PRODUCT:
        instruction->opcode = TS_OP_PRODUCT;
        instruction->product = node->product;
        return TS_OK;
    case TS_GRAPH_COST:
        instruction->opcode = TS_OP_COST;
        instruction->cost = (ts_cost){.flops = node->cost.flops, .hbm_bytes = node->cost.bytes};
        return TS_OK;
    case TS_GRAPH_COLLECTIVE:
        return write_collective(e, node, instruction);
    default:
        instruction->opcode = TS_OP_ALIAS;
        return TS_OK;
    }
}

/* A copy bears the name of the op that needed it; arithmetic inside it says more. */
static ts_site *naming_site(const ts_graph_node *node)
{
    ts_site *site = node->site;
    if (node->kind == TS_GRAPH_COPY)
        for (const ts_graph_node *member = node->fusion->next_member; member;
             member = member->fusion->next_member)
            if (member->kind == TS_GRAPH_SCALAR)
                site = member->site;
    return site;
}

static ts_status emit_node(emitter *e, ts_graph_node *node)
{
    e->step = step_of(e->program, naming_site(node));
    e->inputs.count = e->outputs.count = 0;
    ts_instruction instruction = {.step = e->step, .only = node->only};
    TS_TRY(ts_graph_is_elementwise(node) ? write_formula(e, node, &instruction)
                                         : write_plain(e, node, &instruction));
    instruction.input_count = e->inputs.count;
    instruction.inputs = e->inputs.items;
    instruction.output_count = e->outputs.count;
    instruction.outputs = e->outputs.items;
    return ts_program_add(e->program, &instruction, e->err);
}

ts_status ts_graph_emit(ts_graph *graph, int32_t *values, ts_error *err)
{
    emitter e = {.graph = graph, .program = graph->program, .err = err};
    for (int32_t n = 0; n < graph->nodes.count; n++)
        TS_TRY(emit_node(&e, graph->nodes.items[n]));
    for (int32_t i = 0; i < graph->outputs.count; i++) {
        const ts_ref output = graph->outputs.items[i];
        const ts_graph_node *node = output.node;
        if (node->value < 0 ||
            !ts_shape_equal(&e.program->values.items[node->value].shape, ts_ref_shape(output)))
            e.step = step_of(e.program, node->site);
        TS_TRY(shaped_value(&e, output, graph->only, &values[i]));
    }
    return TS_OK;
}
