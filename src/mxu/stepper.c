#include "mxu/stepper.h"

typedef struct stepper {
    const ts_stepping *job;
    ts_folding fold;
    ts_sram_accesses *sram;
    ts_array_cell *cells;
    int64_t cycle;
    int64_t *load_cycle, *stream_cycle; /* When each tile began to load, and to stream. */
    int32_t loads, streams;             /* How many have. */
} stepper;

/* An element by its indices along the array's rows, its columns, and the stream. */
typedef struct place {
    int64_t down, across, streamed;
} place;

static place place_of(const stepper *self, int32_t tile, int64_t row, int64_t column, int64_t index)
{
    return (place){tile % self->fold.tiles_down * self->job->array.rows + row,
                   tile / self->fold.tiles_down * self->job->array.columns + column, index};
}

static ts_product_sizes indices_of(const stepper *self, place at)
{
    switch (self->job->array.dataflow) {
    case TS_OUTPUT_STATIONARY:
        return (ts_product_sizes){.m = at.down, .k = at.streamed, .n = at.across};
    case TS_INPUT_STATIONARY:
        return (ts_product_sizes){.m = at.across, .k = at.down, .n = at.streamed};
    default:
        return (ts_product_sizes){.m = at.streamed, .k = at.down, .n = at.across};
    }
}

/* Padding is zeros that are never read. */
static double read_operand(const stepper *self, bool left, place where)
{
    const ts_product_sizes at = indices_of(self, where), sizes = self->job->sizes;
    if (at.k >= sizes.k || (left ? at.m >= sizes.m : at.n >= sizes.n))
        return 0;
    ++*(left ? &self->sram->left_reads : &self->sram->right_reads);
    return left ? self->job->left[at.m * sizes.k + at.k] : self->job->right[at.k * sizes.n + at.n];
}

static void write_sum(const stepper *self, place where, bool adds, double sum)
{
    const ts_product_sizes at = indices_of(self, where), sizes = self->job->sizes;
    if (at.m >= sizes.m || at.n >= sizes.n)
        return;
    self->job->result[at.m * sizes.n + at.n] += sum;
    self->sram->result_reads += adds;
    self->sram->result_writes++;
}

/* What enters an edge cell that is `skew` cycles behind the corner. */
static ts_flow entering(const stepper *self, int64_t skew)
{
    int32_t tile = self->streams - 1;
    while (tile >= 0 && self->stream_cycle[tile] > self->cycle - skew)
        tile--;
    const int64_t index = tile < 0 ? -1 : self->cycle - skew - self->stream_cycle[tile];
    return (ts_flow){index >= 0 && index < self->fold.streamed, tile, (int32_t)index, 0};
}

static void step_cell(const stepper *self, int64_t row, int64_t column)
{
    const ts_systolic_array *array = &self->job->array;
    ts_array_cell *cell = &self->cells[row * array->columns + column];
    ts_flow in = column > 0 ? cell[-1].sideways : entering(self, row);
    ts_flow above = row > 0 ? cell[-array->columns].down : entering(self, column);
    const place where = place_of(self, in.valid ? in.tile : 0, row, column, in.index);
    if (in.valid && column == 0)
        in.value = read_operand(self, array->dataflow != TS_INPUT_STATIONARY, where);
    if (in.valid && array->dataflow == TS_OUTPUT_STATIONARY) {
        if (row == 0)
            above.value = read_operand(self, false, where);
        cell->held = (in.index > 0 ? cell->held : 0) + in.value * above.value;
        if (in.index == self->fold.streamed - 1)
            write_sum(self, where, false, cell->held);
    } else if (in.valid) {
        if (in.index == 0)
            cell->held = cell->next_held;
        above.value += in.value * cell->held;
        if (row == array->rows - 1)
            write_sum(self, where, where.down >= array->rows, above.value);
    }
    cell->sideways = in;
    cell->down = above;
}

/* A row a cycle, into each cell's spare register. Behind a running tile, loads are skewed as its
 * inputs are, so that each comes just after the cell has let go of the last. */
static void load_cells(const stepper *self)
{
    const ts_systolic_array *array = &self->job->array;
    for (int32_t tile = self->loads - 1; tile >= 0; tile--) {
        const int64_t age = self->cycle - self->load_cycle[tile];
        if (age >= array->rows + array->columns)
            return;
        for (int64_t column = 0; column < array->columns; column++) {
            const int64_t row = age - (array->overlap && tile > 0 ? column : 0);
            if (row >= 0 && row < self->fold.load_cycles)
                self->cells[row * array->columns + column].next_held =
                    read_operand(self, array->dataflow == TS_INPUT_STATIONARY,
                                 place_of(self, tile, row, column, 0));
        }
    }
}

static void start_tiles(stepper *self, int32_t finished)
{
    for (int turn = 0; turn < 2; turn++) {
        const int32_t next = self->streams;
        if (next < self->loads && self->cycle >= self->load_cycle[next] + self->fold.load_cycles &&
            (next == 0 || self->cycle >= self->stream_cycle[next - 1] + self->fold.streamed))
            self->stream_cycle[self->streams++] = self->cycle;
        if (self->loads < self->fold.tiles &&
            self->loads == (self->job->array.overlap ? self->streams : finished))
            self->load_cycle[self->loads++] = self->cycle;
    }
}

int64_t ts_systolic_step(ts_arena *scratch, const ts_stepping *stepping, ts_sram_accesses *sram)
{
    const int64_t columns = stepping->array.columns, count = stepping->array.rows * columns;
    stepper self = {.job = stepping,
                    .fold = ts_systolic_fold(&stepping->array, stepping->sizes),
                    .sram = sram,
                    .cells = TS_NEW_ARRAY(scratch, ts_array_cell, count)};
    self.load_cycle = TS_NEW_ARRAY(scratch, int64_t, self.fold.tiles);
    self.stream_cycle = TS_NEW_ARRAY(scratch, int64_t, self.fold.tiles);
    *sram = (ts_sram_accesses){0};
    for (int32_t finished = 0; finished < self.fold.tiles; self.cycle++) {
        start_tiles(&self, finished);
        /* From the far corner back, so that each cell sees its neighbours' last cycle. */
        for (int64_t cell = count - 1; cell >= 0; cell--)
            step_cell(&self, cell / columns, cell % columns);
        load_cells(&self);
        const ts_flow *last = &self.cells[count - 1].sideways;
        finished += last->valid && last->index == self.fold.streamed - 1;
        if (stepping->watch)
            stepping->watch(stepping->context, self.cells);
    }
    return self.cycle;
}
