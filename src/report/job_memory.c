#include "base/numbers.h"
#include "base/text.h"
#include "report/job.h"
#include <inttypes.h>

static const double near_miss = 0.9;

static void put_tensor(json_t *entry, const ts_program *program, const ts_tensor *tensor)
{
    const ts_value *shard = &program->values.items[tensor->value];
    ts_put_text(entry, "dtype", ts_dtype_name(shard->dtype));
    ts_put_shape(entry, "shape", &tensor->shape);
    json_t *sharding = ts_put_array(entry, "sharding");
    for (int dim = 0; dim < tensor->shape.rank; dim++)
        ts_put_axes(sharding, NULL, &program->machine->mesh, &tensor->sharding.dims[dim]);
    ts_put_shape(entry, "shard_shape", &shard->shape);
    ts_put_integer(entry, "shard_bytes",
                   ts_dtype_bytes(shard->dtype, ts_shape_elements(&shard->shape)));
    ts_put_integer(
        entry, "padded_shard_bytes",
        ts_chip_padded_bytes(program->machine->slice->chip, shard->dtype, &shard->shape));
    if (tensor->layers > 0)
        ts_put_integer(entry, "layers", tensor->layers);
}

static void put_buffer(ts_arena *arena, json_t *report, json_t *entry, const ts_estimate *estimate,
                       const ts_live_buffer *buffer)
{
    const ts_value *value =
        buffer->value < 0 ? NULL : &estimate->program->values.items[buffer->value];
    ts_put_text(entry, "name", value ? value->name : "a collective's buffers");
    ts_put_integer(entry, "count", buffer->count);
    ts_put_integer(entry, "bytes", buffer->bytes);
    ts_put_integer(entry, "padded_bytes", buffer->padded_bytes);
    if (!value)
        return;
    ts_put_text(entry, "dtype", ts_dtype_name(value->dtype));
    ts_put_shape(entry, "shape", &value->shape);
    if (buffer->inflated_dim < 0)
        return;
    ts_put_integer(entry, "inflated_dim", buffer->inflated_dim);
    const double wasted_bytes = (double)(buffer->padded_bytes - buffer->bytes) * buffer->count;
    if (buffer->padded_bytes / 2 >= buffer->bytes &&
        wasted_bytes * 1000 >= (double)estimate->memory.capacity_bytes) {
        const char *text =
            ts_format(arena,
                      "padding to tiles grows %s %s %.3g times, from %s to %s, through dimension "
                      "%d of size %" PRId64 "; put a larger dimension there, or shard it less",
                      value->name, ts_shape_text(arena, &value->shape),
                      (double)buffer->padded_bytes / (double)buffer->bytes,
                      ts_bytes_label(buffer->bytes).text, ts_bytes_label(buffer->padded_bytes).text,
                      buffer->inflated_dim, value->shape.dims[buffer->inflated_dim]);
        ts_report_note(arena, report, (ts_note){.warning = true, .text = text});
    }
}

void ts_report_memory(ts_arena *arena, json_t *report, const ts_estimate *estimate)
{
    const ts_program *program = estimate->program;
    const ts_memory *memory = &estimate->memory;
    json_t *hbm = ts_put_object(report, "hbm");
    ts_put_integer(hbm, "peak_bytes", memory->peak_bytes);
    ts_put_integer(hbm, "capacity_bytes", memory->capacity_bytes);
    ts_put_text(hbm, "peak_step",
                memory->peak_instruction < 0
                    ? "the start"
                    : ts_instruction_title(arena, program, memory->peak_instruction));
    if (memory->peak_instruction >= 0)
        ts_put_where(
            arena, hbm, "peak_where",
            program->steps.items[program->instructions.items[memory->peak_instruction].step].where);
    json_t *largest = ts_put_array(hbm, "largest");
    for (int32_t i = 0; i < memory->largest.count; i++)
        put_buffer(arena, report, ts_put_object(largest, NULL), estimate,
                   &memory->largest.items[i]);
    if (memory->peak_bytes > memory->capacity_bytes)
        ts_put_text(json_object_get(report, "advice"), NULL,
                    "shard the largest buffers over more axes, or use `donate` and `remat`; "
                    "`tpuslice search` finds what fits");
    else if ((double)memory->peak_bytes >= near_miss * (double)memory->capacity_bytes)
        ts_report_note(arena, report,
                       (ts_note){.warning = true,
                                 .text = "HBM is within 10% of its capacity; XLA's own fusion and "
                                         "fragmentation may take it over"});
    json_t *tensors = ts_put_object(report, "tensors");
    for (int32_t i = 0; i < program->tensors.count; i++)
        put_tensor(ts_put_object(tensors, program->tensors.items[i].name), program,
                   &program->tensors.items[i]);
}
