/* Products on a grid of rows, columns and perhaps layers: SUMMA (van de Geijn and Watts, 1997),
 * Cannon (1969), 2.5D (Solomonik and Demmel, 2011) and 3D (Agarwal et al., 1995). Each layer takes
 * a part of the contraction. */
#include "base/numbers.h"
#include "base/text.h"
#include "plan/local.h"
#include "plan/product/distributed.h"
#include <assert.h>
#include <inttypes.h>

enum {
    ROWS,
    COLUMNS,
    LAYERS
};

typedef struct grid {
    ts_planner *planner;
    const ts_sharded_product *task;
    const char *name;
    ts_axes axes[3];
    int32_t sizes[3];
    int labels[3]; /* m, n and k. */
    ts_tensor blocks[2];
} grid;

static ts_status read_axes(grid *self, int count, ts_error *err)
{
    ts_planner *planner = self->planner;
    const ts_node *given = ts_step_key(planner, "grid");
    ts_axes axes = {0};
    for (int axis = 0; axis < planner->mesh->axis_count && axes.count < count; axis++)
        if (planner->mesh->sizes[axis] > 1)
            ts_axes_append(&axes, axis);
    TS_TRY(ts_read_ruled_axes(planner, given, &axes, err));
    for (int i = 0; i < axes.count && i < count; i++)
        if (planner->mesh->sizes[axes.axis[i]] > 1)
            ts_axes_append(&self->axes[i], axes.axis[i]);
    for (int i = 0; i < 3; i++)
        self->sizes[i] = ts_axes_size(planner->mesh, &self->axes[i]);
    if (axes.count != count)
        return ts_bad_input(err, ts_step_where(planner, given ? "grid" : "algorithm"),
                            "%s needs a grid of %d mesh axes, and has %d; gather and "
                            "reduce_scatter serve any mesh",
                            self->name, count, axes.count);
    return TS_OK;
}

static ts_status find_labels(grid *self, int64_t panels, ts_error *err)
{
    const ts_sharded_product *task = self->task;
    static const ts_side absent_from[] = {TS_RIGHT, TS_LEFT, TS_RESULT};
    const int64_t pieces[] = {self->sizes[ROWS], self->sizes[COLUMNS],
                              panels * self->sizes[LAYERS]};
    for (int i = 0; i < 3; i++) {
        assert(pieces[i] > 0);
        int label = 0;
        while (label < task->label_count &&
               (task->dim_of[absent_from[i]][label] >= 0 || task->sizes[label] % pieces[i] != 0))
            label++;
        if (label == task->label_count)
            return ts_bad_input(err, ts_step_where(self->planner, "algorithm"),
                                "%s on this grid needs %c to be a multiple of %" PRId64
                                "; change it, or use gather",
                                self->name, "mnk"[i], pieces[i]);
        self->labels[i] = label;
    }
    return TS_OK;
}

/* The left operand's contraction lies along the columns, and the right's along the rows. */
static ts_status place_blocks(grid *self, const ts_layout *layout, ts_error *err)
{
    for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
        ts_layout blocked = *layout;
        const ts_axes *across = &self->axes[side == TS_LEFT ? COLUMNS : ROWS];
        if (across->count > 0)
            ts_axes_append(&blocked.of_label[self->labels[LAYERS]], across->axis[0]);
        const ts_sharding wanted = ts_layout_sharding(self->task, &blocked, side);
        TS_TRY(ts_plan_fetch(self->planner, &self->task->sides[side], &wanted, &self->blocks[side],
                             err));
        self->blocks[side] = ts_plan_local(self->planner, &self->blocks[side]);
    }
    return TS_OK;
}

static ts_status broadcast_panel(grid *self, ts_side side, int32_t panel, int32_t panels,
                                 ts_tensor *result, ts_error *err)
{
    ts_planner *planner = self->planner;
    const int along = side == TS_LEFT ? COLUMNS : ROWS;
    const int dim = (uint8_t)self->task->dim_of[side][self->labels[LAYERS]];
    const int32_t each = panels / self->sizes[along];
    ts_tensor own = self->blocks[side];
    if (each > 1) {
        ts_view view = ts_view_dense(&own.shape);
        own.shape.dims[dim] /= each;
        view.offset =
            panel % each * own.shape.dims[dim] * ts_shape_span(&own.shape, dim + 1, own.shape.rank);
        own = ts_plan_tensor(planner, self->task->operand_dtype, &own.shape, NULL);
        TS_TRY(ts_plan_view(planner, &self->blocks[side], view, &own, err));
    }
    *result = own;
    if (self->sizes[along] == 1)
        return TS_OK;
    const ts_request request = {.kind = TS_BROADCAST,
                                .groups =
                                    ts_groups_along(planner->program->catalog, &self->axes[along]),
                                .dtype = self->task->operand_dtype,
                                .elements = ts_shape_elements(&own.shape),
                                .root = panel / each};
    *result = ts_plan_tensor(planner, request.dtype, &own.shape, NULL);
    return ts_plan_collective(planner, &request, (ts_collective){0},
                              side == TS_LEFT ? "a left panel goes along its row"
                                              : "a right panel goes down its column",
                              &own, result, err);
}

/* Row i turns by i places, and column j by j, so that every device holds blocks that match. */
static ts_status skew(grid *self, ts_side side, ts_tensor *result, ts_error *err)
{
    const int32_t size = self->sizes[ROWS];
    ts_axes both = self->axes[ROWS];
    ts_axes_append(&both, self->axes[COLUMNS].axis[0]);
    int32_t *target_of = TS_NEW_ARRAY(self->planner->arena, int32_t, (int64_t)size * size);
    for (int32_t i = 0; i < size; i++)
        for (int32_t j = 0; j < size; j++)
            target_of[i * size + j] =
                side == TS_LEFT ? i * size + ts_wrap(j - i, size) : ts_wrap(i - j, size) * size + j;
    return ts_plan_permute(self->planner, &both, target_of, "Cannon's first skew",
                           &self->blocks[side], result, err);
}

/* Each panel is sent for before the one before it is multiplied, so that the two overlap. */
static ts_status sweep(grid *self, bool shifts, int32_t panels, ts_tensor *sum, ts_error *err)
{
    ts_tensor now[2] = {0}, next[2] = {0};
    for (int32_t panel = 0; panel <= panels; panel++) {
        for (ts_side side = TS_LEFT; side <= TS_RIGHT; side++) {
            now[side] = next[side];
            if (panel == panels)
                continue;
            TS_TRY(!shifts      ? broadcast_panel(self, side, panel, panels, &next[side], err)
                   : panel == 0 ? skew(self, side, &next[side], err)
                                : ts_plan_pass_back(
                                      self->planner, &self->axes[side == TS_LEFT ? COLUMNS : ROWS],
                                      "Cannon's shift", &now[side], &next[side], err));
        }
        const ts_dtype dtype =
            panel == panels ? self->task->dtype : ts_sum_dtype(self->task->operand_dtype);
        if (panel > 0)
            TS_TRY(ts_plan_accumulate(self->planner, self->task, now, dtype, sum, err));
    }
    return TS_OK;
}

ts_status ts_plan_on_grid(ts_planner *planner, const ts_sharded_product *task,
                          ts_product_algorithm algorithm, ts_tensor *result, ts_error *err)
{
    grid self = {.planner = planner, .task = task, .name = ts_product_algorithm_names[algorithm]};
    TS_TRY(read_axes(&self, algorithm >= TS_PRODUCT_2_5D ? 3 : 2, err));
    const int32_t rows = self.sizes[ROWS], columns = self.sizes[COLUMNS];
    if (algorithm == TS_PRODUCT_CANNON && (rows != columns || rows == 1))
        return ts_bad_input(
            err, ts_step_where(planner, "algorithm"),
            "cannon needs a square grid of at least 2x2, not %dx%d; summa serves any", rows,
            columns);
    assert(rows > 0 && columns > 0);
    const int32_t panels = algorithm == TS_PRODUCT_3D
                               ? 1
                               : (int32_t)(rows / ts_max(ts_gcd(rows, columns), 1)) * columns;
    TS_TRY(find_labels(&self, panels, err));
    ts_layout layout = {0};
    for (int i = 0; i < 3; i++)
        layout.of_label[self.labels[i]] = self.axes[i];
    if (algorithm == TS_PRODUCT_3D)
        return ts_plan_laid_out(planner, task, &layout, result, err);
    ts_tensor sum = {.value = -1};
    ts_plan_split_along(planner, ts_layout_mask(&layout));
    TS_TRY(place_blocks(&self, &layout, err));
    TS_TRY(sweep(&self, algorithm == TS_PRODUCT_CANNON, panels, &sum, err));
    return ts_plan_settle(planner, task, &layout, &sum, result, err);
}
