/* Hill climbing. Changing one tensor alone seldom helps, since its neighbours must then reshard it,
 * so the first moves change every dimension of one size at once. */
#include "base/numbers.h"
#include "search/explore.h"
#include <string.h>

enum {
    MOST_SHARDINGS = 200,
};

typedef struct climber {
    ts_explorer *explorer;
    const ts_space *space;
    const ts_mesh *mesh;
    int64_t most_work;
    ts_choice *choices;
    bool improved;
} climber;

static bool is_spent(const climber *self)
{
    return self->explorer->forecaster.work >= self->most_work || *self->explorer->interrupted;
}

static size_t choices_bytes(const climber *self)
{
    return (size_t)self->space->variables.count * sizeof *self->choices;
}

static const ts_choice *best_choices(const climber *self)
{
    return self->explorer->prospects.items[self->explorer->best].candidate.choices;
}

/* Tries the changed choices, and goes on from the best so far. */
static void attempt(climber *self)
{
    if (!is_spent(self) && memcmp(self->choices, best_choices(self), choices_bytes(self)) != 0)
        self->improved |= ts_explorer_try(self->explorer, self->choices);
    memcpy(self->choices, best_choices(self), choices_bytes(self));
}

static ts_axes without(const ts_axes *axes, uint32_t mask)
{
    ts_axes kept = {0};
    for (int i = 0; i < axes->count; i++)
        if (!(mask >> axes->axis[i] & 1))
            ts_axes_append(&kept, axes->axis[i]);
    return kept;
}

/* Gives axes to the first dimension of this size in every variable of the kinds in a mask. */
static void shard_size(climber *self, int64_t size, const ts_axes *axes, unsigned kinds)
{
    for (int32_t i = 0; i < self->space->variables.count; i++) {
        const ts_variable *variable = &self->space->variables.items[i];
        const ts_shape *shape = &variable->given.tensor.shape;
        ts_sharding *sharding = &self->choices[i].sharding;
        int target = 0;
        while (target < shape->rank && shape->dims[target] != size)
            target++;
        if (!variable->free || !(kinds >> variable->given.kind & 1) || target == shape->rank)
            continue;
        for (int dim = 0; dim < shape->rank; dim++)
            sharding->dims[dim] =
                dim == target ? *axes : without(&sharding->dims[dim], ts_axes_mask(axes));
    }
    attempt(self);
}

static bool in_mesh_order(const ts_axes *axes)
{
    const ts_axes ordered = ts_axes_from_mask(ts_axes_mask(axes));
    return ts_axes_equal(axes, &ordered);
}

static void move_sizes(climber *self, ts_arena *scratch)
{
    static const unsigned scopes[] = {~0U, 1U << TS_SHARDABLE_TENSOR, ~(1U << TS_SHARDABLE_TENSOR)};
    TS_LIST(int64_t) sizes = {0};
    for (int32_t i = 0; i < self->space->variables.count; i++) {
        const ts_shape *shape = &self->space->variables.items[i].given.tensor.shape;
        for (int dim = 0; dim < shape->rank; dim++) {
            int32_t known = 0;
            while (known < sizes.count && sizes.items[known] != shape->dims[dim])
                known++;
            if (known == sizes.count)
                TS_PUSH(scratch, sizes) = shape->dims[dim];
        }
    }
    for (int scope = 0; scope < TS_COUNT_OF(scopes); scope++)
        for (int32_t s = 0; s < sizes.count && !is_spent(self); s++) {
            const ts_sharding_list ways = ts_all_shardings(
                scratch, self->mesh, &(ts_shape){1, {sizes.items[s]}}, MOST_SHARDINGS);
            for (int32_t way = 0; way < ways.count; way++)
                if (in_mesh_order(ways.items[way].dims))
                    shard_size(self, sizes.items[s], ways.items[way].dims, scopes[scope]);
        }
}

static void move_variables(climber *self, ts_arena *scratch, bool with_twins)
{
    const ts_variable *variables = self->space->variables.items;
    const int32_t count = self->space->variables.count;
    for (int32_t i = 0; i < count && !is_spent(self); i++) {
        if (!variables[i].free || (with_twins && variables[i].twin != i))
            continue;
        const ts_sharding_list ways =
            ts_all_shardings(scratch, self->mesh, &variables[i].given.tensor.shape, MOST_SHARDINGS);
        for (int32_t way = 0; way < ways.count; way++) {
            for (int32_t other = i; other < (with_twins ? count : i + 1); other++)
                if (other == i || (variables[other].free && variables[other].twin == i))
                    self->choices[other].sharding = ways.items[way];
            attempt(self);
        }
    }
}

static void move_algorithms(climber *self)
{
    for (int32_t i = 0; i < self->space->variables.count; i++) {
        const int count = ts_algorithm_count(self->space, &self->space->variables.items[i]);
        for (int algorithm = 0; count > 1 && algorithm < count; algorithm++) {
            self->choices[i].algorithm = (int8_t)algorithm;
            attempt(self);
        }
    }
}

void ts_climb(ts_explorer *explorer, int64_t most_work)
{
    if (explorer->best < 0)
        return;
    ts_arena *scratch = ts_arena_create(explorer->forecaster.arena);
    climber self = {
        explorer, explorer->forecaster.space, &explorer->forecaster.mesh, most_work, NULL, true};
    self.choices = ts_duplicate(scratch, best_choices(&self), self.space->variables.count,
                                sizeof *self.choices);
    while (self.improved && !is_spent(&self)) {
        self.improved = false;
        move_sizes(&self, scratch);
        if (self.improved)
            continue;
        move_variables(&self, scratch, true);
        move_algorithms(&self);
        if (!self.improved)
            move_variables(&self, scratch, false);
    }
    ts_arena_destroy(scratch);
}
