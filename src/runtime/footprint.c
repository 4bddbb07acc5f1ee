#include "runtime/footprint.h"
#include "base/hash.h"
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Devices share an array unless it varies along a mesh axis on which they differ. */
typedef struct tally {
    ts_arena *arena;
    const ts_program *program;
    const ts_tiling *tiling;
    uint32_t all_axes;
    uint32_t *varies_along; /* For each value. */
    double *bytes;
    ts_map *copies_by_axes;
} tally;

static double copies(tally *count, uint32_t mask)
{
    int64_t *known = ts_map_slot(count->copies_by_axes, &mask, sizeof mask);
    if (*known >= 0)
        return (double)*known;
    const ts_mesh *mesh = &count->program->machine->mesh;
    const ts_axes axes = ts_axes_from_mask(mask);
    bool *seen = TS_NEW_ARRAY(count->arena, bool, ts_axes_size(mesh, &axes));
    *known = 0;
    for (int32_t local = 0; local < count->tiling->local_count; local++) {
        bool *shard = &seen[ts_axes_index(mesh, &axes, count->tiling->positions[local])];
        *known += !*shard;
        *shard = true;
    }
    return (double)*known;
}

static double hold(tally *count, int32_t value, uint32_t mask)
{
    const ts_array array = ts_program_array(count->program, value);
    const double before = count->bytes[value];
    count->varies_along[value] |= mask;
    count->bytes[value] =
        copies(count, count->varies_along[value]) * (double)ts_array_host_bytes(&array);
    return count->bytes[value] - before;
}

static uint32_t output_axes(const tally *count, const ts_instruction *instruction, bool shares)
{
    if (instruction->opcode == TS_OP_COLLECTIVE) {
        const ts_request *request = &instruction->collective.exchange->request;
        const bool equal = request->kind == TS_ALL_GATHER || request->kind == TS_BROADCAST;
        return equal && shares && request->groups->along_axes
                   ? count->all_axes & ~ts_axes_mask(&request->groups->axes)
                   : count->all_axes;
    }
    if (!ts_is_local(instruction->opcode) ||
        (instruction->opcode == TS_OP_CONSTANT && instruction->constant.by_position))
        return count->all_axes;
    uint32_t mask =
        instruction->opcode == TS_OP_TAKE_SHARD ? ts_sharding_mask(instruction->sharding) : 0;
    for (int32_t i = 0; i < instruction->input_count; i++)
        mask |= count->varies_along[instruction->inputs[i]];
    return mask;
}

static double working_bytes(tally *count, const ts_instruction *instruction, uint32_t mask,
                            int threads)
{
    const ts_value *values = count->program->values.items;
    if (instruction->opcode == TS_OP_PRODUCT) {
        const ts_value *left = &values[instruction->inputs[0]];
        const ts_product_sizes sizes = ts_product_measure(
            instruction->product, &left->shape, &values[instruction->inputs[1]].shape,
            values[instruction->outputs[0]].shape.rank);
        return (double)ts_mxu_scratch_bytes(sizes, left->dtype, (int32_t)copies(count, mask),
                                            threads);
    }
    if (instruction->opcode != TS_OP_COLLECTIVE)
        return 0;
    /* Its own layout of the data, or the messages on their way. */
    const ts_exchange *exchange = instruction->collective.exchange;
    return copies(count, mask) * (double)ts_dtype_host_bytes(exchange->request.dtype) *
           ((double)exchange->request.elements + (double)exchange->scratch_elements);
}

double ts_footprint_bytes(ts_arena *arena, const ts_program *program, const ts_tiling *tiling,
                          const ts_run_options *options, int threads)
{
    tally count = {arena,
                   program,
                   tiling,
                   (1U << program->machine->mesh.axis_count) - 1,
                   TS_NEW_ARRAY(arena, uint32_t, program->values.count),
                   TS_NEW_ARRAY(arena, double, program->values.count),
                   ts_map_create(arena)};
    const int32_t *last_use = ts_program_last_uses(arena, program);
    double live = 0;
    for (int32_t i = 0; i < program->inputs.count; i++) {
        const ts_tensor *tensor = &program->inputs.items[i].tensor;
        if (last_use[tensor->value] >= 0)
            live += hold(&count, tensor->value, ts_sharding_mask(&tensor->sharding));
    }
    double peak = live;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const uint32_t mask = output_axes(&count, instruction, !options->private_buffers);
        for (int32_t k = 0; k < instruction->output_count; k++)
            live += hold(&count, instruction->outputs[k], mask);
        peak = fmax(peak, live + working_bytes(&count, instruction, mask, threads));
        for (int32_t k = 0; k < instruction->input_count + instruction->output_count; k++) {
            const int32_t value = ts_instruction_value(instruction, k);
            if (last_use[value] == i) {
                live -= count.bytes[value];
                count.bytes[value] = 0;
            }
        }
    }
    return peak;
}

/* What follows `label` at the start of a line of a file; empty if there is none. */
static void read_after(const char *path, const char *label, char text[PATH_MAX])
{
    text[0] = '\0';
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    for (char line[PATH_MAX]; !text[0] && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            snprintf(text, PATH_MAX, "%.*s", (int)strcspn(line + strlen(label), "\n"),
                     line + strlen(label));
    fclose(file);
}

static double limit_in(const char *path, const char *label, double unit_bytes)
{
    char text[PATH_MAX], *end;
    read_after(path, label, text);
    const double limit = strtod(text, &end);
    return end == text ? INFINITY : limit * unit_bytes;
}

double ts_host_free_bytes(void)
{
    double least = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                        limit_in("/proc/meminfo", "MemAvailable:", 1024));
    char group[PATH_MAX], path[PATH_MAX + 32];
    read_after("/proc/self/cgroup", "0::", group);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        least = fmin(least, limit_in(path, "", 1));
    }
    return least;
}
