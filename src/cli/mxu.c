/* tpuslice mxu */
#include "report/mxu.h"
#include "base/file.h"
#include "base/numbers.h"
#include "cli/command.h"
#include "config/read.h"
#include "tensor/convert.h"
#include "tensor/npy.h"
#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_SIZE = 1 << 20,
    MOST_SIDE = 4096,
    MOST_EXPLAINED_SIDE = 8,
    MOST_EXPLAINED_CYCLES = 400,
    MOST_STEPPED_ELEMENTS = 1 << 24,
    MOST_CELL_CYCLES = 500000000,
};

static ts_status read_problem(const ts_invocation *call, ts_stepping *problem, ts_error *err)
{
    int64_t *sizes[] = {&problem->sizes.m, &problem->sizes.k, &problem->sizes.n};
    int64_t *sides[] = {&problem->array.rows, &problem->array.columns};
    int dataflow = TS_WEIGHT_STATIONARY;
    *problem = (ts_stepping){.array = {128, 128, .overlap = !ts_option_value(call, "no-overlap")},
                             .sizes.batch = 1};
    if (ts_option_value(call, "set"))
        return ts_bad_input(err, TS_NOWHERE,
                            "mxu reads no job or topology, so --set has nothing to change");
    for (int i = 0; i < 3; i++)
        TS_TRY(ts_read_integer(ts_node_scalar(call->arena, call->operands[i], TS_NOWHERE),
                               (char[]){"MKN"[i], '\0'}, 1, MOST_SIZE, sizes[i], err));
    const ts_node *array = ts_option_value(call, "array"),
                  *given = ts_read_sides(call->arena, array);
    if (array && (given->count < 1 || given->count > 2))
        return ts_bad_input(err, array->where, "an array is ROWSxCOLUMNS, such as 128x128");
    for (int i = 0; i < 2 && array; i++)
        TS_TRY(ts_read_integer(given->items[i % given->count], "a side of the array", 1, MOST_SIDE,
                               sides[i], err));
    TS_TRY(ts_read_choice(call->arena, ts_option_value(call, "dataflow"), "dataflow",
                          ts_dataflow_names, TS_DATAFLOW_COUNT, &dataflow, err));
    problem->array.dataflow = (ts_dataflow)dataflow;
    /* Too large an array would show nothing. */
    if (!array && ts_option_value(call, "explain")) {
        const ts_folding fold = ts_systolic_fold(&problem->array, problem->sizes);
        *sides[0] = ts_min(fold.down, MOST_EXPLAINED_SIDE / 2);
        *sides[1] = ts_min(fold.across, MOST_EXPLAINED_SIDE / 2);
    }
    return TS_OK;
}

static ts_status wrong_shape(const ts_node *given, const ts_shape *shape, ts_error *err)
{
    return ts_bad_input(err, given->where,
                        "this matrix must have %" PRId64 " rows of %" PRId64 ", as M, K and N say",
                        shape->dims[0], shape->dims[1]);
}

static ts_status read_typed(ts_arena *arena, const ts_node *given, const ts_shape *shape,
                            double *values, ts_error *err)
{
    const ts_node *rows;
    TS_TRY(ts_value_parse(arena, given->where.file, given->text, &rows, err));
    if (rows->count != shape->dims[0])
        return wrong_shape(given, shape, err);
    for (int32_t row = 0; row < rows->count; row++) {
        const ts_node *line = ts_read_list(arena, rows->items[row]);
        if (line->count != shape->dims[1])
            return wrong_shape(given, shape, err);
        for (int32_t column = 0; column < line->count; column++)
            TS_TRY(ts_read_number(line->items[column], "an element", -FLT_MAX, FLT_MAX, values++,
                                  err));
    }
    return TS_OK;
}

/* A .npy file, rows typed in brackets, or else small counting numbers. */
static ts_status read_matrix(const ts_invocation *call, const char *option, ts_shape shape,
                             const double **matrix, ts_error *err)
{
    const ts_node *given = ts_option_value(call, option);
    const int64_t count = ts_shape_elements(&shape);
    double *values = TS_NEW_ARRAY(call->arena, double, count);
    *matrix = values;
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)(1 + (i + (strcmp(option, "right") == 0 ? 4 : 0)) % 9);
    if (!given || given->text[0] == '[')
        return given ? read_typed(call->arena, given, &shape, values, err) : TS_OK;
    ts_npy npy;
    TS_TRY(ts_npy_open(given->text, given->where, &npy, err));
    if (!ts_shape_equal(&npy.shape, &shape))
        return wrong_shape(given, &shape, err);
    const ts_array box = ts_array_create(call->arena, npy.dtype_known ? npy.dtype : TS_F32, &shape);
    TS_TRY(ts_npy_read(call->arena, &npy, (int64_t[]){0, 0}, &box, err));
    ts_convert_to_f64(values, box.data, box.dtype, count);
    return TS_OK;
}

static ts_status write_result(ts_arena *arena, const char *path, const ts_stepping *problem,
                              ts_error *err)
{
    const ts_array result =
        ts_array_create(arena, TS_F32, &(ts_shape){2, {problem->sizes.m, problem->sizes.n}});
    ts_draft *draft;
    ts_convert_from_f64(result.data, TS_F32, problem->result, ts_shape_elements(&result.shape));
    TS_TRY(ts_draft_begin(arena, path, &draft, err));
    TS_TRY(ts_npy_write_header(draft->descriptor, path, TS_F32, &result.shape, err));
    TS_TRY(ts_npy_write(arena, draft->descriptor, path, &result.shape, (int64_t[]){0, 0}, &result,
                        err));
    return ts_draft_commit(draft, err);
}

static ts_status run(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    (void)verdict;
    ts_stepping problem;
    TS_TRY(read_problem(call, &problem, err));
    const ts_product_sizes sizes = problem.sizes;
    ts_report_mxu(report, &problem.array, sizes);
    const int64_t cycles = ts_get_integer(report, "cycles");
    const bool showable =
        ts_max(problem.array.rows, problem.array.columns) <= MOST_EXPLAINED_SIDE &&
        cycles <= MOST_EXPLAINED_CYCLES;
    const bool explains = ts_option_value(call, "explain"),
               films = showable && ts_option_value(call, "html");
    const char *output = ts_option_text(call, "output");
    if (explains && !showable)
        return ts_bad_input(
            err, TS_NOWHERE,
            "--explain shows arrays of up to 8x8 for up to %d cycles, and this takes %" PRId64
            "; try tpuslice mxu 3 4 4 --array 4x4 --explain",
            MOST_EXPLAINED_CYCLES, cycles);
    if (!explains && !films && !output && !ts_option_value(call, "left") &&
        !ts_option_value(call, "right"))
        return TS_OK;
    if (ts_multiply_capped(cycles, problem.array.rows * problem.array.columns) > MOST_CELL_CYCLES ||
        sizes.m * sizes.k + sizes.k * sizes.n + sizes.m * sizes.n > MOST_STEPPED_ELEMENTS)
        return ts_bad_input(err, TS_NOWHERE,
                            "this product is too large to step cell by cell; multiply it in a job, "
                            "with tpuslice run");
    TS_TRY(read_matrix(call, "left", (ts_shape){2, {sizes.m, sizes.k}}, &problem.left, err));
    TS_TRY(read_matrix(call, "right", (ts_shape){2, {sizes.k, sizes.n}}, &problem.right, err));
    problem.result = TS_NEW_ARRAY(call->arena, double, sizes.m *sizes.n);
    ts_report_stepping(call->arena, report, problem,
                       explains ? ts_put_array(report, "frames")
                       : films  ? ts_put_array(ts_put_object(report, "scene"), "frames")
                                : NULL);
    return output ? write_result(call->arena, output, &problem, err) : TS_OK;
}

const ts_command ts_mxu_command = {
    .name = "mxu",
    .operands = "M K N",
    .summary = "Count the cycles of C[M, N] = A[M, K] B[K, N] on one systolic array, or step "
               "through them.",
    .options =
        (const ts_option[]){
            {"array", "ROWSxCOLUMNS", "128x128 by default, or with --explain up to 4x4"},
            {"dataflow", "ws|os|is", "weight- (the default), output- or input-stationary"},
            {"no-overlap", NULL, "empty the array between tiles, as SCALE-Sim does"},
            {"explain", NULL, "print every cell in every cycle"},
            {"left", "MATRIX", "your own A: a .npy file, or rows such as [[1, 2], [3, 4]]"},
            {"right", "MATRIX", "your own B"},
            {"output", "FILE", "write the stepped C as a .npy file"},
            {"html", "FILE", "write a page that plays the wavefront"},
            {NULL, NULL, NULL},
        },
    .examples =
        (const char *const[]){"tpuslice mxu 2 2 2 --array 2x2 --explain",
                              "tpuslice mxu 1000 600 600 --array 256x256 --dataflow os", NULL},
    .run = run,
    .print = ts_print_mxu,
};
