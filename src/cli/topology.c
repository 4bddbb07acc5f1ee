/* tpuslice topology */
#include "report/topology.h"
#include "cli/command.h"
#include "report/scene.h"

static ts_status option_yaml(const ts_invocation *call, const char *name, const ts_node **value,
                             ts_error *err)
{
    const ts_node *given = ts_option_value(call, name);
    *value = NULL;
    return given ? ts_value_parse(call->arena, given->where.file, given->text, value, err) : TS_OK;
}

static ts_status place_mesh(const ts_invocation *call, ts_topology_view *view, ts_error *err)
{
    const ts_node *sizes, *placement;
    ts_mesh mesh;
    TS_TRY(option_yaml(call, "mesh", &sizes, err));
    TS_TRY(option_yaml(call, "placement", &placement, err));
    if (!sizes && !placement)
        return TS_OK;
    TS_TRY(ts_read_mesh(call->arena, sizes, view->slice, &mesh, err));
    return ts_machine_place(call->arena, view->slice, &mesh, placement, &view->machine, err);
}

static ts_status run(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    (void)verdict;
    const ts_node *faults, *ends = ts_option_values(call, "path");
    ts_topology_view view = {.has_path = ends->count > 0};
    TS_TRY(ts_option_slice(call, call->operands[0], &view.slice, err));
    TS_TRY(option_yaml(call, "faults", &faults, err));
    TS_TRY(ts_slice_with_faults(call->arena, view.slice, faults, &view.slice, err));
    for (int end = 0; view.has_path && end < 2; end++)
        TS_TRY(ts_read_chip(view.slice, ends->items[ends->count - 2 + end], &view.path[end], err));
    TS_TRY(place_mesh(call, &view, err));
    ts_report_topology(call->arena, &view, report);
    if (ts_option_value(call, "html"))
        ts_put_slice_scene(ts_put_object(report, "scene"), view.slice, view.machine, NULL);
    return TS_OK;
}

const ts_command ts_topology_command = {
    .name = "topology",
    .operands = "TOPOLOGY",
    .summary = "Draw a slice, with its links, distances and peaks.",
    .options =
        (const ts_option[]){
            {"path", "CHIP CHIP", "the route between two chips, by number or as 1,0,3"},
            {"mesh", "MESH", "show where each position of a logical mesh lies"},
            {"placement", "PLACEMENT",
             "as in a job: jax (the default), best, row_major and others"},
            {"faults", "FAULTS", "as in a job; the path goes around dead links"},
            {"html", "FILE", "write a page that draws it"},
            {NULL, NULL, NULL},
        },
    .examples =
        (const char *const[]){
            "tpuslice topology v4-128",
            "tpuslice topology v4:4x4x8:twisted --path 0,0,0 3,3,7",
            "tpuslice topology v5e-16 --mesh '{data: 2, model: 8}' --placement best",
            NULL,
        },
    .run = run,
    .print = ts_print_topology,
};
