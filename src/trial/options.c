/* From the words of a command line to a trial. */
#include "base/numbers.h"
#include "base/text.h"
#include "config/read.h"
#include "trial/trial.h"
#include <string.h>

/* A table of several rows should take seconds, whatever the host could hold. */
static const int64_t table_run_limit_bytes = INT64_C(1) << 29;

static const ts_node *word(ts_arena *arena, const char *option, const char *text)
{
    return text ? ts_node_scalar(arena, text, (ts_where){.file = option}) : NULL;
}

/** YAML whose outer `brackets` may be left off, and in which `=` may stand for a colon. */
static ts_status parse_loosely(ts_arena *arena, const char *option, const char *text,
                               const char *brackets, const ts_node **value, ts_error *err)
{
    *value = NULL;
    if (!text)
        return TS_OK;
    if (text[0] == '{' || text[0] == '[')
        return ts_value_parse(arena, option, text, value, err);
    ts_text yaml = ts_text_in(arena);
    for (; *text; text++)
        ts_append(&yaml, *text == '=' || *text == ':' ? ": " : "%c", *text);
    return ts_value_parse(arena, option,
                          ts_format(arena, "%c%s%c", brackets[0], yaml.chars, brackets[1]), value,
                          err);
}

static ts_status read_request(ts_arena *arena, const ts_trial_options *options, ts_trial *trial,
                              ts_error *err)
{
    ts_request *request = &trial->request;
    int kind = 0, reduction = TS_REDUCE_SUM;
    int64_t root = 0, shift = 1;
    TS_TRY(ts_read_choice(arena, word(arena, NULL, options->kind ? options->kind : ""),
                          "collective", ts_collective_kind_names, TS_BARRIER + 1, &kind, err));
    request->kind = (ts_collective_kind)kind;
    const char *misplaced = options->reduction && !ts_kind_reduces(request->kind) ? "--reduction"
                            : options->root && kind != TS_BROADCAST               ? "--root"
                            : options->shift && kind != TS_PPERMUTE               ? "--shift"
                                                                                  : NULL;
    if (misplaced)
        return ts_bad_input(err, TS_NOWHERE, "%s means nothing to %s; leave it out", misplaced,
                            ts_collective_kind_names[kind]);
    request->dtype = TS_F32;
    TS_TRY(ts_read_dtype(arena, word(arena, "--dtype", options->dtype), &request->dtype, err));
    TS_TRY(ts_read_choice(arena, word(arena, "--reduction", options->reduction), "reduction",
                          ts_reduction_names, TS_REDUCE_MIN + 1, &reduction, err));
    TS_TRY(ts_read_integer(word(arena, "--root", options->root), "the root", 0,
                           trial->group_size - 1, &root, err));
    TS_TRY(ts_read_integer(word(arena, "--shift", options->shift), "the shift", -INT32_MAX,
                           INT32_MAX, &shift, err));
    request->reduction = (ts_reduction)reduction;
    request->root = (int32_t)root;
    if (kind == TS_PPERMUTE) {
        int32_t *target_of = TS_NEW_ARRAY(arena, int32_t, trial->group_size);
        for (int32_t member = 0; member < trial->group_size; member++)
            target_of[member] = ts_wrap(member + shift, trial->group_size);
        request->target_of = target_of;
    }
    return TS_OK;
}

/** Sizes round up to whole elements, and to equal pieces for the kinds that have them. */
static ts_status read_sizes(ts_arena *arena, const ts_trial_options *options, ts_trial *trial,
                            ts_error *err)
{
    const char *text = options->bytes ? options->bytes : "1M";
    const size_t length = strcspn(text, ":");
    int64_t least = 0, most = 0, factor = 2;
    TS_TRY(ts_read_bytes(word(arena, "--bytes", ts_substring(arena, text, length)), "the size",
                         &least, err));
    TS_TRY(ts_read_bytes(word(arena, "--bytes", text[length] ? text + length + 1 : text),
                         "the last size", &most, err));
    TS_TRY(ts_read_integer(word(arena, "--factor", options->factor), "the factor", 2, 1 << 20,
                           &factor, err));
    if (trial->request.kind == TS_BARRIER) {
        TS_PUSH(arena, trial->sizes) = 0;
        return TS_OK;
    }
    if (least < 1 || most < least)
        return ts_bad_input(err, ((ts_where){.file = "--bytes"}),
                            "sizes must be at least 1 and rise, as in 1K:1G, not '%.40s'", text);
    const int64_t multiple = ts_kind_has_pieces(trial->request.kind) ? trial->group_size : 1;
    for (int64_t bytes = least; bytes <= most; bytes = ts_multiply_capped(bytes, factor)) {
        const int64_t elements =
            ts_round_up(ts_divide_up(8 * bytes, ts_dtype_bits(trial->request.dtype)), multiple);
        if (elements > TS_MAX_ELEMENTS)
            return ts_bad_input(err, ((ts_where){.file = "--bytes"}),
                                "'%.40s' is more than 2^50 elements; send less", text);
        if (trial->sizes.count == 0 || trial->sizes.items[trial->sizes.count - 1] < elements)
            TS_PUSH(arena, trial->sizes) = elements;
    }
    return TS_OK;
}

static void read_algorithms(ts_arena *arena, const char *names, ts_trial *trial)
{
    trial->every_algorithm = names && strcmp(names, "all") == 0;
    if (trial->every_algorithm)
        trial->algorithms = ts_algorithms_for(arena, trial->request.kind);
    else if (!names && !trial->custom)
        TS_PUSH(arena, trial->algorithms) = NULL;
    for (const char *next = names; next && !trial->every_algorithm;) {
        next += strspn(next, " ");
        TS_PUSH(arena, trial->algorithms) = ts_substring(arena, next, strcspn(next, ","));
        next = strchr(next, ',');
        next = next ? next + 1 : NULL;
    }
}

/** By the closed form of the largest size. */
static void place_best(ts_arena *arena, ts_trial *trial)
{
    double traffic[TS_MAX_MESH_AXES] = {0};
    for (int i = 0; i < trial->axes.count; i++)
        traffic[trial->axes.axis[i]] = 1;
    const ts_machine_list candidates =
        ts_placement_candidates(arena, trial->machine->slice, &trial->machine->mesh, traffic);
    int64_t least_ps = INT64_MAX;
    for (int32_t i = 0; i < candidates.count; i++) {
        ts_catalog *catalog = ts_catalog_create(arena, candidates.items[i]);
        ts_request request = trial->request;
        request.groups = ts_groups_along(catalog, &trial->axes);
        request.elements = trial->sizes.items[trial->sizes.count - 1];
        request.algorithm = trial->algorithms.count == 1 ? trial->algorithms.items[0] : NULL;
        const ts_exchange *exchange;
        ts_error unused;
        if (ts_exchange_plan(catalog, &request, TS_NOWHERE, &exchange, &unused) == TS_OK &&
            exchange->cost_ps < least_ps) {
            least_ps = exchange->cost_ps;
            trial->machine = candidates.items[i];
        }
    }
}

static ts_status read_machine(ts_arena *arena, const ts_slice *slice,
                              const ts_trial_options *options, ts_trial *trial, ts_error *err)
{
    const ts_node *faults, *mesh_node, *axes, *placement = NULL;
    TS_TRY(parse_loosely(arena, "--faults", options->faults, "{}", &faults, err));
    if (faults)
        TS_TRY(ts_slice_with_faults(arena, slice, ts_read_list(arena, faults), &slice, err));
    ts_mesh mesh;
    TS_TRY(parse_loosely(arena, "--mesh", options->mesh, "{}", &mesh_node, err));
    TS_TRY(ts_read_mesh(arena, mesh_node, slice, &mesh, err));
    if (options->placement)
        TS_TRY(ts_value_parse(arena, "--placement", options->placement, &placement, err));
    TS_TRY(ts_machine_place(arena, slice, &mesh, placement, &trial->machine, err));
    trial->axes = ts_axes_from_mask((UINT32_C(1) << mesh.axis_count) - 1);
    TS_TRY(parse_loosely(arena, "--axes", options->axes, "[]", &axes, err));
    if (axes)
        TS_TRY(ts_read_axes(arena, axes, &mesh, &trial->axes, err));
    trial->group_size = ts_axes_size(&mesh, &trial->axes);
    return TS_OK;
}

ts_status ts_trial_read(ts_arena *arena, const ts_slice *slice, const ts_trial_options *options,
                        const ts_algorithm *custom, ts_trial *trial, ts_error *err)
{
    *trial = (ts_trial){.custom = custom, .estimate = options->estimate};
    TS_TRY(read_machine(arena, slice, options, trial, err));
    TS_TRY(read_request(arena, options, trial, err));
    TS_TRY(read_sizes(arena, options, trial, err));
    read_algorithms(arena, options->algorithm, trial);
    if (options->placement && strcmp(options->placement, "best") == 0)
        place_best(arena, trial);
    if (options->explain && ts_trial_row_count(trial) > 1)
        return ts_bad_input(err, TS_NOWHERE,
                            "--explain follows one algorithm at one size; name just one of each");
    trial->run_limit_bytes = ts_trial_row_count(trial) > 1 ? table_run_limit_bytes : INT64_MAX;
    return ts_read_bytes(word(arena, "--run-limit", options->run_limit), "the limit",
                         &trial->run_limit_bytes, err);
}
