#include "hardware/chip.h"
#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "hardware/chip_formats.h"
#include "hardware/figures.h"
#include "hardware/shipped.h"
#include <math.h>
#include <strings.h>
#include <unistd.h>

const char *const ts_other_format_names[TS_OTHER_FORMATS] = {"tf32", "fp4"};

ts_status ts_read_dtype_rates(ts_arena *arena, const ts_node *document, const char *path,
                              double scale, double rates[TS_DTYPE_COUNT], double *other_rates,
                              ts_error *err)
{
    const ts_node *map = ts_figure_node(document, path);
    bool any = false;
    for (int32_t i = 0; map->kind == TS_NODE_MAP && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        double figure = 0;
        TS_TRY(ts_read_number(map->items[i], ts_format(arena, "%s.%s", path, name), 1e-6, 1e12,
                              &figure, err));
        int other = 0;
        while (other < TS_OTHER_FORMATS && strcasecmp(name, ts_other_format_names[other]) != 0)
            other++;
        if (other < TS_OTHER_FORMATS) {
            if (other_rates)
                other_rates[other] = figure * scale;
            continue;
        }
        any = true;
        if (strcasecmp(name, "fp8") == 0) {
            rates[TS_F8E4M3] = rates[TS_F8E5M2] = figure * scale;
            continue;
        }
        ts_dtype dtype = TS_F32;
        TS_TRY(ts_read_dtype(arena, map->keys[i], &dtype, err));
        rates[dtype] = figure * scale;
    }
    return any ? TS_OK
               : ts_bad_input(err, map->where, "%s must give a figure by dtype, as in {bf16: 128}",
                              path);
}

static ts_status find_document(ts_arena *arena, const ts_node *name, const ts_node **document,
                               ts_error *err)
{
    const char *text = "";
    TS_TRY(ts_read_text(name, "a chip's name", &text, err));
    const bool is_path = ts_looks_like_path(text);
    const char *path = ts_path_beside(arena, name->where.file,
                                      is_path ? text : ts_format(arena, "chips/%s.yaml", text));
    if (is_path || (!ts_is_shipped(name) && access(path, F_OK) == 0))
        return ts_yaml_load(arena, path, name->where, document, err);
    TS_TRY(ts_shipped_load(arena, "chips/", text, document, err));
    if (!*document)
        return ts_bad_input(err, name->where, "unknown chip %s, and there is no file %s; %s",
                            ts_node_label(name).text, path,
                            ts_shipped_suggest(arena, "chips/", text));
    return TS_OK;
}

/* A dtype with no rate of its own goes through the vector unit at its slowest. */
static void fill_vector_rates(ts_chip *chip)
{
    double slowest = INFINITY;
    for (int dtype = 0; dtype < TS_DTYPE_COUNT; dtype++)
        if (chip->vector_ops_per_s[dtype] > 0)
            slowest = fmin(slowest, chip->vector_ops_per_s[dtype]);
    for (int dtype = 0; dtype < TS_DTYPE_COUNT; dtype++)
        if (chip->vector_ops_per_s[dtype] == 0)
            chip->vector_ops_per_s[dtype] = slowest;
}

static ts_status read_shared_figures(const ts_node *document, ts_chip *chip, ts_error *err)
{
    const ts_node *gmem = ts_figure_node(document, "memory.gmem");
    const ts_node *lmem = ts_figure_node(document, "memory.lmem");
    chip->name = ts_node_get(document, "name")->text;
    chip->cores = ts_figure_count(document, "cores.count");
    chip->compute_efficiency = ts_figure(document, "compute_efficiency");
    chip->overlap_rate = ts_figure(document, "compute_dma_overlap_rate");
    chip->hbm_bytes =
        (int64_t)ldexp(ts_figure(gmem, "capacity_gb") - ts_figure(gmem, "reserved_gb"), 30);
    chip->hbm_bytes_per_s = 1e9 * ts_figure(gmem, "bandwidth_gbps");
    const double sram_bytes = 1024 * ts_figure(lmem, "capacity_kb") * chip->cores;
    chip->installed_sram_bytes = (int64_t)ceil(sram_bytes);
    chip->sram_bytes = (int64_t)ceil(sram_bytes * ts_figure(lmem, "utilization"));
    fill_vector_rates(chip);
    if (chip->hbm_bytes <= 0)
        return ts_bad_input(err, gmem->where,
                            "memory.gmem.capacity_gb must be more than reserved_gb, which is %g",
                            ts_figure(gmem, "reserved_gb"));
    return TS_OK;
}

ts_status ts_chip_load(ts_arena *arena, const ts_node *name, const ts_node *changes,
                       const ts_chip **chip, ts_error *err)
{
    const ts_node *document;
    TS_TRY(find_document(arena, name, &document, err));
    const bool is_sheet = ts_node_get(document, "mxu") || ts_node_get(document, "peak_tflops");
    document = ts_node_merge(arena, document, changes);

    ts_chip *loaded = TS_NEW(arena, ts_chip);
    *loaded = (ts_chip){.document = document, .jax_devices = 1};
    TS_TRY(is_sheet ? ts_chip_read_sheet(arena, document, loaded, err)
                    : ts_chip_read_units(arena, document, loaded, err));
    *chip = loaded;
    return read_shared_figures(document, loaded, err);
}

ts_shape ts_chip_padded_shape(const ts_chip *chip, ts_dtype dtype, const ts_shape *shape)
{
    ts_shape padded = *shape;
    const int last = shape->rank - 1;
    if (last >= 0)
        padded.dims[last] = ts_round_up(shape->dims[last], chip->tile_columns[dtype]);
    if (last >= 1)
        padded.dims[last - 1] = ts_round_up(shape->dims[last - 1], chip->tile_rows[dtype]);
    return padded;
}

int64_t ts_chip_padded_bytes(const ts_chip *chip, ts_dtype dtype, const ts_shape *shape)
{
    const ts_shape padded = ts_chip_padded_shape(chip, dtype, shape);
    return ts_dtype_bytes(dtype, ts_shape_elements(&padded));
}
