/* A gather or reduce-scatter cut into the steps of a ring, with a part of the product computed
 * while each step travels (Wang et al., ASPLOS 2023). */
#include "plan/local.h"
#include "plan/product/distributed.h"

typedef struct ring {
    ts_planner *planner;
    const ts_sharded_product *task;
    ts_layout layout;
    ts_axes axes;
    int32_t size;
    int label; /* What the ring cuts into blocks. */
} ring;

/* Twice round the ring, so that every step of every layer can point into it. */
static const int64_t *starts_table(ts_planner *planner, int64_t size, int64_t length)
{
    const int64_t key[] = {size, length};
    const void *known;
    if (ts_memo_find(&planner->block_starts, key, sizeof key, &known))
        return known;
    int64_t *table = TS_NEW_ARRAY(planner->arena, int64_t, 2 * size);
    for (int64_t i = 0; i < 2 * size; i++)
        table[i] = i % size * length;
    ts_memo_add(&planner->block_starts, key, sizeof key, table);
    return table;
}

/* The scalar starts of the block `ahead` places after each device's own. */
static ts_status block_starts(const ring *self, int rank, int dim, int64_t length, int32_t ahead,
                              ts_tensor *starts, ts_error *err)
{
    ts_planner *planner = self->planner;
    const ts_constant table = {starts_table(planner, self->size, length) + ahead, true,
                               ts_groups_along(planner->program->catalog, &self->axes)};
    TS_TRY(ts_plan_scalar(planner, TS_INT64, 0, &starts[0], err));
    for (int other = 1; other < rank; other++)
        starts[other] = starts[0];
    starts[dim] = ts_plan_tensor(planner, TS_INT64, &(ts_shape){0}, NULL);
    return ts_plan_emit(planner,
                        (ts_instruction){.opcode = TS_OP_CONSTANT,
                                         .output_count = 1,
                                         .outputs = &starts[dim].value,
                                         .constant = table},
                        err);
}

/* Gives the whole operand if it lacks the ring's label. */
static ts_status cut_block(const ring *self, ts_side side, const ts_tensor *whole, int32_t ahead,
                           ts_tensor *block, ts_error *err)
{
    *block = ts_plan_local(self->planner, whole);
    if (self->task->dim_of[side][self->label] < 0)
        return TS_OK;
    const int dim = (uint8_t)self->task->dim_of[side][self->label];
    ts_tensor inputs[1 + TS_MAX_RANK] = {*block};
    ts_shape shape = block->shape;
    shape.dims[dim] /= self->size;
    TS_TRY(block_starts(self, shape.rank, dim, shape.dims[dim], ahead, inputs + 1, err));
    *block = ts_plan_tensor(self->planner, self->task->operand_dtype, &shape, NULL);
    self->planner->program->values.items[block->value].fused = true;
    return ts_plan_vector(self->planner, (ts_vector_op){.kind = TS_VECTOR_DYNAMIC_SLICE}, inputs,
                          1 + shape.rank, block, err);
}

static ts_status write_block(const ring *self, const ts_tensor operands[2], int32_t ahead,
                             ts_tensor *whole, ts_error *err)
{
    ts_planner *planner = self->planner;
    const int dim = (uint8_t)self->task->dim_of[TS_RESULT][self->label];
    ts_tensor inputs[2 + TS_MAX_RANK] = {*whole};
    TS_TRY(
        ts_plan_local_product(planner, self->task, operands, self->task->dtype, &inputs[1], err));
    planner->program->values.items[inputs[1].value].fused = true;
    const ts_shape *block = &inputs[1].shape;
    TS_TRY(block_starts(self, block->rank, dim, block->dims[dim], ahead, inputs + 2, err));
    *whole = ts_plan_tensor(planner, self->task->dtype, &inputs[0].shape, NULL);
    return ts_plan_vector(planner, (ts_vector_op){.kind = TS_VECTOR_DYNAMIC_UPDATE}, inputs,
                          2 + block->rank, whole, err);
}

static ts_status gather_in_steps(const ring *self, ts_side moving, const ts_sharding *scattered,
                                 ts_tensor *result, ts_error *err)
{
    ts_planner *planner = self->planner;
    const ts_sharded_product *task = self->task;
    const ts_side staying = moving == TS_LEFT ? TS_RIGHT : TS_LEFT;
    const ts_sharding placed = ts_layout_sharding(task, &self->layout, staying);
    const bool contracted = task->dim_of[TS_RESULT][self->label] < 0;
    ts_tensor next, still, operands[2], total = {.value = -1};
    TS_TRY(ts_plan_fetch(planner, &task->sides[moving], scattered, &next, err));
    TS_TRY(ts_plan_fetch(planner, &task->sides[staying], &placed, &still, err));
    if (!contracted) {
        const ts_sharding made = ts_layout_sharding(task, &self->layout, TS_RESULT);
        const ts_shape shard = ts_shard_shape(planner->mesh, &task->sides[TS_RESULT].shape, &made);
        total = ts_plan_tensor(planner, task->dtype, &shard, NULL);
    }
    for (int32_t step = 0; step < self->size; step++) {
        const bool last = step == self->size - 1;
        operands[moving] = next;
        if (!last)
            TS_TRY(ts_plan_pass_back(planner, &self->axes,
                                     "the next block comes during this one's product",
                                     &operands[moving], &next, err));
        if (step == 0 && !contracted)
            TS_TRY(ts_plan_fill(planner, 0, &total, err));
        TS_TRY(cut_block(self, staying, &still, step, &operands[staying], err));
        TS_TRY(contracted ? ts_plan_accumulate(
                                planner, task, operands,
                                last ? task->dtype : ts_sum_dtype(task->operand_dtype), &total, err)
                          : write_block(self, operands, step, &total, err));
    }
    return ts_plan_settle(planner, task, &self->layout, &total, result, err);
}

static ts_status scatter_in_steps(const ring *self, const ts_sharding *scattered, ts_tensor *result,
                                  ts_error *err)
{
    ts_planner *planner = self->planner;
    const ts_sharded_product *task = self->task;
    ts_tensor wholes[2], operands[2], terms[2] = {{.value = -1}};
    TS_TRY(ts_plan_operands(planner, task, &self->layout, wholes, err));
    for (int32_t step = 0; step < self->size; step++) {
        if (step > 0)
            TS_TRY(ts_plan_pass_back(planner, &self->axes,
                                     "a partial sum travels during the next product", &terms[0],
                                     &terms[0], err));
        for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++)
            TS_TRY(cut_block(self, side, &wholes[side], step + 1, &operands[side], err));
        TS_TRY(ts_plan_local_product(planner, task, operands, task->dtype, &terms[step > 0], err));
        if (step == 0)
            continue;
        ts_formula_builder formula = ts_plan_formula(planner, terms, 2);
        const int32_t sum = ts_term_binary(&formula, TS_SCALAR_ADD, 0, 1);
        TS_TRY(ts_plan_map(planner, &formula, sum, terms, 2, terms, &terms[0], err));
    }
    const ts_tensor partial = ts_plan_global(planner, &terms[0], scattered);
    const uint32_t left = ts_layout_partial(task, &self->layout) & ~ts_axes_mask(&self->axes);
    const ts_moves moves = ts_reduction_moves(planner, &partial.shape, scattered, left,
                                              &task->sides[TS_RESULT].sharding, true);
    return ts_plan_moves(planner, &partial, &moves, TS_REDUCE_SUM, result, err);
}

static void adopt(ring *self, ts_side side, const ts_move *move, int dim)
{
    self->axes = move->axes;
    self->size = ts_axes_size(self->planner->mesh, &move->axes);
    while (self->task->dim_of[side][self->label] != dim)
        self->label++;
}

ts_status ts_plan_collective_matmul(ts_planner *planner, const ts_sharded_product *task,
                                    ts_tensor *result, ts_error *err)
{
    ring self = {.planner = planner, .task = task, .layout = ts_xla_layout(planner, task)};
    ts_plan_split_along(planner, ts_layout_mask(&self.layout));
    const ts_tensor *wanted = &task->sides[TS_RESULT];
    const ts_sharding made = ts_layout_sharding(task, &self.layout, TS_RESULT);
    ts_moves moves =
        ts_reduction_moves(planner, &wanted->shape, &made, ts_layout_partial(task, &self.layout),
                           &wanted->sharding, true);
    if (moves.count > 0 && !moves.items[0].local && moves.items[0].kind == TS_REDUCE_SCATTER) {
        adopt(&self, TS_RESULT, &moves.items[0], moves.items[0].split_dim);
        return scatter_in_steps(&self, &moves.items[0].after, result, err);
    }
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
        const ts_sharding laid = ts_layout_sharding(task, &self.layout, side);
        moves = ts_stepwise_moves(planner, &task->sides[side].shape, &task->sides[side].sharding,
                                  &laid);
        const ts_move *last = moves.count > 0 ? &moves.items[moves.count - 1] : NULL;
        if (last && !last->local && last->kind == TS_ALL_GATHER) {
            adopt(&self, side, last, last->concat_dim);
            return gather_in_steps(&self, side, moves.count > 1 ? &last[-1].after : &moves.start,
                                   result, err);
        }
    }
    return ts_bad_input(err, ts_step_where(planner, "algorithm"),
                        "collective_matmul overlaps a gather or a reduce-scatter with the product, "
                        "and these shardings need neither; leave `algorithm` out");
}
