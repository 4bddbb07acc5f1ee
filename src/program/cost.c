#include "program/cost.h"
#include "base/numbers.h"
#include "base/units.h"
#include <math.h>

enum {
    SOFTMAX_OPERATIONS = 5, /* For each score: maximum, subtract, exp, sum and scale. */
};

/* What an op asks of each unit, before they are overlapped. */
typedef struct demand {
    ts_mxu_work mxu;
    double vector_operations;
    ts_dtype vector_dtype;
    int64_t hbm_bytes;
    bool launches;
} demand;

static double vector_rate(ts_device device, ts_dtype dtype)
{
    const double *rates = device.chip->vector_ops_per_s;
    double rate = rates[dtype] > 0 ? rates[dtype] : rates[TS_F32];
    for (ts_dtype other = 0; other < TS_DTYPE_COUNT && rate == 0; other++)
        rate = rates[other];
    return rate / device.per_chip;
}

static int64_t launched_ps(const ts_chip *chip, bool launches, int64_t ps)
{
    return ts_min(TS_MAX_PS, ps + (launches ? chip->launch_ps : 0));
}

static ts_cost cost_of(ts_device device, demand asked)
{
    const double rate = vector_rate(device, asked.vector_dtype);
    const double vector_s = asked.vector_operations > 0 ? asked.vector_operations / rate : 0;
    const double seconds =
        ts_overlapped_seconds(device, fmax(asked.mxu.seconds, vector_s), asked.hbm_bytes);
    return (ts_cost){
        .time_ps = launched_ps(device.chip, asked.launches, ts_ps_from_seconds(seconds)),
        .mxu_ps = ts_ps_from_seconds(asked.mxu.seconds),
        .vector_ps = ts_ps_from_seconds(vector_s),
        .hbm_ps = ts_ps_from_seconds(ts_hbm_seconds(device, asked.hbm_bytes)),
        .mxu_cycles = asked.mxu.cycles,
        .flops = asked.mxu.flops,
        .padded_flops = asked.mxu.padded_flops,
        .peak_flops_per_s = asked.mxu.peak_flops_per_s,
        .hbm_bytes = asked.hbm_bytes,
    };
}

/* A product with the places of its arrays. */
typedef struct placed_product {
    const ts_product *product;
    ts_product_arrays shapes;
    bool left_fused, right_fused, result_fused;
    bool from_host, to_host;
} placed_product;

static ts_product_sizes sizes_of(const placed_product *placed)
{
    const ts_product_arrays *shapes = &placed->shapes;
    return ts_product_measure(placed->product, &shapes->left.shape, &shapes->right.shape,
                              shapes->result.shape.rank);
}

static ts_pipeline_time run_pipeline(const ts_chip *chip, const placed_product *placed,
                                     ts_arena *arena, ts_stage_spans *spans)
{
    const ts_pipelined_product product = {sizes_of(placed), placed->shapes.left.dtype,
                                          placed->shapes.result.dtype, placed->from_host,
                                          placed->to_host};
    return ts_pipeline_run(chip, &product, arena, spans);
}

static int64_t traffic(const ts_chip *chip, const ts_array *array, bool fused, int64_t times)
{
    return fused
               ? 0
               : ts_multiply_capped(times, ts_chip_padded_bytes(chip, array->dtype, &array->shape));
}

static ts_cost product_cost(ts_device device, const placed_product *placed)
{
    const ts_chip *chip = device.chip;
    const ts_product_arrays *shapes = &placed->shapes;
    const ts_product_sizes sizes = sizes_of(placed);
    const ts_dtype dtype = shapes->left.dtype;
    const ts_tiling tiling = ts_tile_product(device, sizes, dtype, placed->product->tile);
    const int64_t read =
        ts_add_capped(traffic(chip, &shapes->left, placed->left_fused, tiling.left_reads),
                      traffic(chip, &shapes->right, placed->right_fused, tiling.right_reads));
    const demand asked = {
        .mxu = ts_mxu_work_of(device, sizes, dtype, placed->product->precision),
        .hbm_bytes = ts_add_capped(read, traffic(chip, &shapes->result, placed->result_fused, 1)),
        .launches = !placed->result_fused,
    };
    ts_cost cost = cost_of(device, asked);
    if (ts_has_weight_fifo(chip) && cost.flops > 0) {
        const ts_pipeline_time time = run_pipeline(chip, placed, NULL, NULL);
        cost.time_ps = launched_ps(chip, asked.launches, time.time_ps);
        cost.mxu_ps = time.busy_ps[TS_STAGE_MULTIPLY];
        cost.vector_ps = time.busy_ps[TS_STAGE_ACTIVATE];
        cost.hbm_ps = time.busy_ps[TS_STAGE_READ_WEIGHTS];
        cost.hbm_bytes = time.weight_bytes;
        cost.from_host = placed->from_host;
        cost.to_host = placed->to_host;
    }
    return cost;
}

ts_cost ts_product_cost(const ts_machine *machine, const ts_product *product,
                        const ts_product_arrays *shapes)
{
    return product_cost(ts_device_of(machine),
                        &(placed_product){.product = product, .shapes = *shapes});
}

static placed_product place_product(const ts_program *program, const ts_instruction *instruction)
{
    const ts_value *values = program->values.items;
    const int32_t left = instruction->inputs[0], right = instruction->inputs[1];
    const int32_t result = instruction->outputs[0];
    return (placed_product){
        .product = instruction->product,
        .shapes = {ts_program_array(program, left), ts_program_array(program, right),
                   ts_program_array(program, result)},
        .left_fused = values[left].fused,
        .right_fused = values[right].fused,
        .result_fused = values[result].fused,
        .from_host = instruction->cost.from_host,
        .to_host = instruction->cost.to_host,
    };
}

ts_stage_spans ts_instruction_stages(ts_arena *arena, const ts_program *program,
                                     const ts_instruction *instruction)
{
    const ts_chip *chip = program->machine->slice->chip;
    ts_stage_spans spans = {0};
    if (!ts_has_weight_fifo(chip) || instruction->opcode != TS_OP_PRODUCT ||
        instruction->cost.flops == 0)
        return spans;
    const placed_product placed = place_product(program, instruction);
    const int64_t launch_ps =
        instruction->cost.time_ps - run_pipeline(chip, &placed, arena, &spans).time_ps;
    for (int32_t s = 0; s < spans.count; s++) {
        spans.items[s].start_ps += launch_ps;
        spans.items[s].end_ps += launch_ps;
    }
    return spans;
}

/* One walk over a program. */
typedef struct pricing {
    ts_program *program;
    ts_device device;
    ts_arena *scratch;
    TS_LIST(ts_array) arrays;
} pricing;

static int64_t value_elements(const pricing *walk, int32_t value)
{
    return ts_shape_elements(&walk->program->values.items[value].shape);
}

/* The HBM bytes of reading or writing up to `most` elements of a value. */
static int64_t value_traffic(const pricing *walk, int32_t id, int64_t most)
{
    const ts_value *value = &walk->program->values.items[id];
    /* With a weight FIFO, everything but weights lives in the unified buffer. */
    if (value->fused || ts_has_weight_fifo(walk->device.chip))
        return 0;
    return most < ts_shape_elements(&value->shape)
               ? ts_dtype_bytes(value->dtype, most)
               : ts_chip_padded_bytes(walk->device.chip, value->dtype, &value->shape);
}

/* Reads up to `most_read` elements of each input and writes up to `most_written` of each output. */
static demand moving(const pricing *walk, const ts_instruction *instruction, int64_t most_read,
                     int64_t most_written)
{
    demand asked = {0};
    for (int32_t i = 0; i < instruction->input_count; i++)
        asked.hbm_bytes =
            ts_add_capped(asked.hbm_bytes, value_traffic(walk, instruction->inputs[i], most_read));
    for (int32_t o = 0; o < instruction->output_count; o++) {
        const int32_t output = instruction->outputs[o];
        asked.hbm_bytes = ts_add_capped(asked.hbm_bytes, value_traffic(walk, output, most_written));
        asked.launches |= !walk->program->values.items[output].fused;
    }
    return asked;
}

static demand vector_demand(pricing *walk, const ts_instruction *instruction)
{
    const ts_vector_kind kind = instruction->vector->kind;
    int64_t most_read = INT64_MAX, most_written = INT64_MAX;
    if (kind == TS_VECTOR_MAP || kind == TS_VECTOR_DYNAMIC_SLICE || kind == TS_VECTOR_GATHER)
        most_read = value_elements(walk, instruction->outputs[0]);
    if (kind == TS_VECTOR_DYNAMIC_UPDATE) /* XLA updates in place. */
        most_read = most_written = value_elements(walk, instruction->inputs[1]);
    demand asked = moving(walk, instruction, most_read, most_written);
    walk->arrays.count = 0;
    for (int32_t i = 0; i < instruction->input_count; i++)
        TS_PUSH(walk->scratch, walk->arrays) =
            ts_program_array(walk->program, instruction->inputs[i]);
    for (int32_t o = 0; o < instruction->output_count; o++)
        TS_PUSH(walk->scratch, walk->arrays) =
            ts_program_array(walk->program, instruction->outputs[o]);
    const ts_vector_arrays arrays = {instruction->input_count, instruction->output_count,
                                     walk->arrays.items,
                                     walk->arrays.items + instruction->input_count};
    asked.vector_operations = ts_vector_operations(instruction->vector, &arrays);
    asked.vector_dtype = walk->program->values.items[instruction->outputs[0]].dtype;
    return asked;
}

/* The share of scores that a causal mask keeps, when the last query sees every key. */
static double visible_share(double queries, double keys)
{
    const double seeing = fmin(queries, keys);
    return seeing * (keys - (seeing - 1) / 2) / (queries * keys);
}

static demand attention_demand(const pricing *walk, const ts_instruction *instruction)
{
    const ts_value *values = walk->program->values.items;
    const ts_value *query = &values[instruction->inputs[0]];
    const int64_t *q = query->shape.dims, *k = values[instruction->inputs[1]].shape.dims;
    const int64_t value_depth = values[instruction->inputs[2]].shape.dims[3];
    demand asked = moving(walk, instruction, INT64_MAX, INT64_MAX);
    if (ts_shape_elements(&query->shape) == 0 || k[1] == 0)
        return asked;
    /* Heads that share keys go through the same weight tiles. */
    const int64_t batch = q[0] * k[2], rows = q[1] * (q[2] / k[2]);
    const ts_precision precision = instruction->attention->precision;
    const ts_mxu_work scores = ts_mxu_work_of(
        walk->device, (ts_product_sizes){batch, rows, q[3], k[1]}, query->dtype, precision);
    const ts_mxu_work mixing = ts_mxu_work_of(
        walk->device, (ts_product_sizes){batch, rows, k[1], value_depth}, query->dtype, precision);
    const double share =
        instruction->attention->causal ? visible_share((double)q[1], (double)k[1]) : 1;
    asked.mxu = (ts_mxu_work){
        .flops = share * (scores.flops + mixing.flops),
        .padded_flops = share * (scores.padded_flops + mixing.padded_flops),
        .peak_flops_per_s = scores.peak_flops_per_s,
        .cycles = (int64_t)fmin(share * ((double)scores.cycles + (double)mixing.cycles), 0x1p62),
        .seconds = share * (scores.seconds + mixing.seconds),
    };
    asked.vector_operations =
        SOFTMAX_OPERATIONS * share * (double)batch * (double)rows * (double)k[1];
    asked.vector_dtype = TS_F32;
    return asked;
}

/* Its FLOPs run at the sustained bf16 rate, or at int8's on a chip with no bf16. */
static demand given_demand(ts_device device, ts_cost given)
{
    const ts_dtype dtype = device.chip->peak_ops_per_s[TS_BF16] > 0 ? TS_BF16 : TS_INT8;
    const double peak = ts_mxu_peak(device, dtype, TS_PRECISION_DEFAULT);
    const double seconds =
        given.flops > 0 ? given.flops / (peak * device.chip->compute_efficiency) : 0;
    return (demand){.mxu = {given.flops, given.flops, peak, 0, seconds},
                    .hbm_bytes = given.hbm_bytes,
                    .launches = true};
}

static ts_cost feed_cost(const pricing *walk, const ts_instruction *instruction)
{
    const int32_t id = instruction->inputs[0];
    const ts_value *value = &walk->program->values.items[id];
    const ts_chip *chip = walk->device.chip;
    ts_cost cost = cost_of(walk->device, (demand){.hbm_bytes = value_traffic(walk, id, INT64_MAX)});
    const double bytes = (double)ts_dtype_bytes(value->dtype, value_elements(walk, id));
    const double pcie_s = bytes * walk->device.per_chip / chip->pcie_bytes_per_s;
    cost.time_ps = launched_ps(chip, true, ts_max(cost.time_ps, ts_ps_from_seconds(pcie_s)));
    return cost;
}

static ts_cost local_cost(pricing *walk, const ts_instruction *instruction)
{
    switch (instruction->opcode) {
    case TS_OP_PRODUCT: {
        const placed_product placed = place_product(walk->program, instruction);
        return product_cost(walk->device, &placed);
    }
    case TS_OP_VECTOR:
        return cost_of(walk->device, vector_demand(walk, instruction));
    case TS_OP_ATTENTION:
        return cost_of(walk->device, attention_demand(walk, instruction));
    case TS_OP_TAKE_SHARD:
        return cost_of(
            walk->device,
            moving(walk, instruction, value_elements(walk, instruction->outputs[0]), INT64_MAX));
    case TS_OP_COST:
        return cost_of(walk->device, given_demand(walk->device, instruction->cost));
    case TS_OP_INFEED:
    case TS_OP_OUTFEED:
        /* One that a product has taken into its pipeline costs nothing more. */
        return instruction->cost.from_host || instruction->cost.to_host
                   ? instruction->cost
                   : feed_cost(walk, instruction);
    default:
        return (ts_cost){0};
    }
}

static bool feeds(const ts_instruction *first, ts_opcode from, const ts_instruction *second,
                  ts_opcode to)
{
    return first->opcode == from && second->opcode == to && first->only == second->only &&
           first->outputs[0] == second->inputs[0];
}

/* TPU v1 overlaps a product with an infeed just before it, and with an outfeed just after. */
static void join_feeds(ts_program *program)
{
    for (int32_t i = 1; i < program->instructions.count; i++) {
        ts_instruction *second = &program->instructions.items[i], *first = second - 1;
        if (feeds(first, TS_OP_INFEED, second, TS_OP_PRODUCT))
            first->cost.from_host = second->cost.from_host = true;
        if (feeds(first, TS_OP_PRODUCT, second, TS_OP_OUTFEED))
            first->cost.to_host = second->cost.to_host = true;
    }
}

void ts_program_price(ts_program *program)
{
    pricing walk = {.program = program,
                    .device = ts_device_of(program->machine),
                    .scratch = ts_arena_create(program->arena)};
    if (ts_has_weight_fifo(walk.device.chip))
        join_feeds(program);
    for (int32_t i = 0; i < program->instructions.count; i++) {
        ts_instruction *instruction = &program->instructions.items[i];
        instruction->cost = local_cost(&walk, instruction);
    }
    ts_arena_destroy(walk.scratch);
}
