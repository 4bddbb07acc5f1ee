/* dot, and convolution through im2col. */
#include "base/numbers.h"
#include "hlo/ops/op.h"

static ts_precision precision_of(const ts_hlo_task *task)
{
    const ts_span given = ts_hlo_text(task, "operand_precision");
    const char *text = ts_substring(task->graph->arena, given.chars, (size_t)given.length);
    const ts_precision own = strstr(text, "highest") ? TS_PRECISION_HIGHEST
                             : strstr(text, "high")  ? TS_PRECISION_HIGH
                                                     : TS_PRECISION_DEFAULT;
    return own > task->lowering->call->precision ? own : task->lowering->call->precision;
}

/* XLA:CPU widens operands that a TPU would multiply as they are. */
static void choose_dtype(const ts_hlo_task *task, ts_ref operands[2])
{
    ts_graph *graph = task->graph;
    ts_dtype common =
        operands[0].dtype == operands[1].dtype ? operands[0].dtype : task->type->dtype;
    for (int i = 0; i < 2; i++)
        operands[i] = ts_graph_convert(graph, operands[i], common == TS_BOOL ? TS_INT8 : common);
    common = ts_graph_narrow_dtype(graph, operands, 2);
    for (int i = 0; i < 2 && graph->program->machine->slice->chip->peak_ops_per_s[common] > 0; i++)
        operands[i] = ts_graph_convert(graph, operands[i], common);
}

static ts_ref multiply(const ts_hlo_task *task, ts_product labels, const ts_ref operands[2],
                       const ts_shape *shape)
{
    ts_graph *graph = task->graph;
    if (ts_shape_elements(ts_ref_shape(operands[0])) == 0 || ts_shape_elements(shape) == 0)
        return ts_graph_filled(graph, task->type->dtype, shape, 0);
    labels.precision = precision_of(task);
    ts_graph_node *node =
        ts_graph_add(graph, TS_GRAPH_PRODUCT, task->type->dtype, shape, operands, 2);
    node->product = ts_duplicate(graph->program->arena, &labels, 1, sizeof labels);
    return ts_graph_whole(node);
}

static ts_status lower_dot(ts_hlo_task *task)
{
    static const char *const keys[2][2] = {{"lhs_batch_dims", "rhs_batch_dims"},
                                           {"lhs_contracting_dims", "rhs_contracting_dims"}};
    const ts_shape *shapes[] = {ts_ref_shape(task->arrays[0]), ts_ref_shape(task->arrays[1])};
    ts_product product = {0};
    int8_t *labels[] = {product.left_labels, product.right_labels}, next = 0;
    uint32_t paired[2] = {0};
    ts_shape shape = {0};
    for (int contracts = 0; contracts < 2; contracts++) {
        ts_dim_list left, right;
        TS_TRY(ts_hlo_dims(task, keys[contracts][0], shapes[0]->rank, &left));
        TS_TRY(ts_hlo_dims(task, keys[contracts][1], shapes[1]->rank, &right));
        if (left.count != right.count || paired[0] & ts_dims_mask(&left) ||
            paired[1] & ts_dims_mask(&right))
            return ts_hlo_misfit(task);
        paired[0] |= ts_dims_mask(&left);
        paired[1] |= ts_dims_mask(&right);
        for (int i = 0; i < left.count; i++, next++) {
            if (shapes[0]->dims[left.dims[i]] != shapes[1]->dims[right.dims[i]])
                return ts_hlo_misfit(task);
            labels[0][left.dims[i]] = labels[1][right.dims[i]] = next;
            if (!contracts) {
                product.result_labels[shape.rank] = next;
                shape.dims[shape.rank++] = shapes[0]->dims[left.dims[i]];
            }
        }
    }
    for (int side = 0; side < 2; side++)
        for (int dim = 0; dim < shapes[side]->rank; dim++) {
            if (paired[side] >> dim & 1)
                continue;
            if (shape.rank == TS_MAX_RANK)
                return ts_hlo_misfit(task);
            product.result_labels[shape.rank] = labels[side][dim] = next++;
            shape.dims[shape.rank++] = shapes[side]->dims[dim];
        }
    if (!ts_shape_equal(&shape, &task->type->shape))
        return ts_hlo_misfit(task);
    ts_ref operands[] = {task->arrays[0], task->arrays[1]};
    choose_dtype(task, operands);
    task->result.array = multiply(task, product, operands, &shape);
    return TS_OK;
}

enum {
    MOST_SPATIAL_DIMS = TS_MAX_RANK - 5, /* Beside two of batch, two of features, and the patch. */
};

typedef struct convolution {
    int spatial;
    int orders[3][TS_MAX_RANK]; /* Images as b01f, the filter as 01io, and the result as b01f. */
    ts_ref operands[2];
    int64_t batch_groups, feature_groups;
    ts_window_dim *window; /* Over batch groups, batch, space, feature groups and features. */
} convolution;

/* b01f_01io->b01f */
static ts_status read_labels(const ts_hlo_task *task, convolution *conv)
{
    const ts_span text = ts_hlo_text(task, "dim_labels");
    const int rank = conv->spatial + 2;
    if (text.length != 3 * rank + 3)
        return ts_hlo_misfit(task);
    for (int part = 0; part < 3; part++) {
        const char *letters = text.chars + (ptrdiff_t)part * (rank + 1) + (part == 2);
        for (int i = 0; i < rank; i++) {
            const int letter = part == 1 ? (i < conv->spatial ? '0' + i : "io"[i - conv->spatial])
                               : i == 0  ? 'b'
                                         : (i < rank - 1 ? '0' + i - 1 : 'f');
            const char *found = memchr(letters, letter, (size_t)rank);
            if (!found)
                return ts_hlo_misfit(task);
            conv->orders[part][i] = (int)(found - letters);
        }
    }
    return TS_OK;
}

static ts_status read_convolution(const ts_hlo_task *task, convolution *conv)
{
    const int rank = task->type->shape.rank;
    uint32_t reversed = 0;
    *conv = (convolution){.spatial = rank - 2,
                          .operands = {task->arrays[0], task->arrays[1]},
                          .batch_groups = 1,
                          .feature_groups = 1};
    if (conv->spatial > MOST_SPATIAL_DIMS)
        return ts_hlo_fail(task, "is supported with at most %d spatial dimensions",
                           MOST_SPATIAL_DIMS);
    if (rank < 2 || ts_ref_shape(task->arrays[0])->rank != rank ||
        ts_ref_shape(task->arrays[1])->rank != rank)
        return ts_hlo_misfit(task);
    conv->window = TS_NEW_ARRAY(task->graph->program->arena, ts_window_dim, rank + 2);
    TS_TRY(read_labels(task, conv));
    TS_TRY(ts_hlo_window(task, conv->spatial, conv->window + 2, &reversed));
    TS_TRY(ts_hlo_integer(task, "batch_group_count", 1, INT32_MAX, &conv->batch_groups));
    TS_TRY(ts_hlo_integer(task, "feature_group_count", 1, INT32_MAX, &conv->feature_groups));
    choose_dtype(task, conv->operands);
    for (int i = 0; i < 2; i++)
        conv->operands[i] = ts_graph_transpose(task->graph, conv->operands[i], conv->orders[i]);
    conv->operands[1] = ts_graph_reverse(task->graph, conv->operands[1], reversed);
    const int64_t *images = ts_ref_shape(conv->operands[0])->dims,
                  *filter = ts_ref_shape(conv->operands[1])->dims;
    bool fits = (conv->batch_groups == 1 || conv->feature_groups == 1) &&
                images[0] % conv->batch_groups == 0 &&
                images[rank - 1] == ts_multiply_capped(filter[rank - 2], conv->feature_groups) &&
                filter[rank - 1] % (conv->batch_groups * conv->feature_groups) == 0;
    const int64_t *result = task->type->shape.dims;
    for (int dim = 0; fits && dim < conv->spatial; dim++)
        fits = conv->window[2 + dim].size == filter[dim] &&
               ts_window_count(&conv->window[2 + dim], images[1 + dim]) ==
                   result[conv->orders[2][1 + dim]];
    fits = fits && result[conv->orders[2][0]] == images[0] / conv->batch_groups &&
           result[conv->orders[2][rank - 1]] == filter[rank - 1];
    return fits ? TS_OK : ts_hlo_misfit(task);
}

enum {
    GROUP,
    M,
    K,
    N,
    LABELS,
};

/* Leaves out a lone group, and the lone feature of each of several: tiles would pad them. */
static ts_shape shape_of(const int64_t sizes[LABELS], int8_t labels[TS_MAX_RANK])
{
    const int idle = sizes[GROUP] == 1 ? GROUP : sizes[N] == 1 ? N : LABELS;
    ts_shape shape = {0};
    for (int i = 0; i < 3; i++)
        if (labels[i] != idle) {
            labels[shape.rank] = labels[i];
            shape.dims[shape.rank++] = sizes[labels[i]];
        }
    return shape;
}

/* Patches times the filter. The result's elements go by patch, then group, then feature. */
static ts_ref multiply_groups(const ts_hlo_task *task, const convolution *conv, ts_ref operands[2],
                              int64_t patch_count, int64_t patch_elements)
{
    const int64_t groups = conv->batch_groups * conv->feature_groups;
    const int64_t features = ts_ref_shape(operands[1])->dims[conv->spatial + 1] / groups;
    const int64_t sizes[LABELS] = {groups, patch_count, patch_elements, features};
    const bool by_batch = conv->feature_groups == 1;
    ts_product labels = {.left_labels = {by_batch ? GROUP : M, by_batch ? M : GROUP, K},
                         .right_labels = {K, GROUP, N},
                         .result_labels = {M, GROUP, N}};
    /* A group's few features must not be the last dimension. */
    const bool transposed = groups > 1 && features > 1 && features < patch_count;
    if (transposed)
        memcpy(labels.result_labels, (int8_t[]){GROUP, N, M}, 3);
    for (int i = 0; i < 2; i++) {
        const ts_shape shape = shape_of(sizes, i == 0 ? labels.left_labels : labels.right_labels);
        operands[i] = ts_graph_reshape(task->graph, operands[i], &shape);
    }
    const ts_shape shape = shape_of(sizes, labels.result_labels);
    const ts_ref result = multiply(task, labels, operands, &shape);
    return transposed ? ts_graph_transpose(task->graph, result, (int[]){2, 0, 1}) : result;
}

static ts_status lower_convolution(ts_hlo_task *task)
{
    ts_graph *graph = task->graph;
    convolution conv;
    TS_TRY(read_convolution(task, &conv));
    const int rank = conv.spatial + 2;
    const ts_shape *images = ts_ref_shape(conv.operands[0]),
                   *filter = ts_ref_shape(conv.operands[1]);
    if (ts_shape_elements(images) == 0 || ts_shape_elements(&task->type->shape) == 0) {
        task->result.array = ts_graph_filled(graph, task->type->dtype, &task->type->shape, 0);
        return TS_OK;
    }
    ts_shape grouped = {rank + 2, {conv.batch_groups, images->dims[0] / conv.batch_groups}},
             made = {.rank = rank};
    for (int dim = 0; dim < conv.spatial; dim++)
        grouped.dims[2 + dim] = images->dims[1 + dim];
    grouped.dims[rank] = conv.feature_groups;
    grouped.dims[rank + 1] = filter->dims[rank - 2];
    conv.window[0] = conv.window[1] = conv.window[rank] = conv.window[rank + 1] =
        (ts_window_dim){1, 1, 0, 0, 1, 1};
    conv.window[rank + 1].size = grouped.dims[rank + 1];
    ts_array patches = {conv.operands[0].dtype, {.rank = rank + 3}, NULL};
    for (int dim = 0; dim < rank + 2; dim++)
        patches.shape.dims[dim] = ts_window_count(&conv.window[dim], grouped.dims[dim]);
    const int64_t k = patches.shape.dims[rank + 2] = ts_shape_span(filter, 0, rank - 1);
    if (ts_shape_elements(&patches.shape) > TS_MAX_ELEMENTS)
        return ts_hlo_fail(task, "has more than 2^50 elements after im2col");
    const ts_ref input = ts_graph_reshape(graph, conv.operands[0], &grouped);
    ts_ref operands[2];
    ts_graph_vector(graph, &(ts_vector_op){.kind = TS_VECTOR_PATCHES, .window = conv.window},
                    &input, 1, &patches, 1, operands);

    operands[1] = conv.operands[1];
    const ts_ref result =
        multiply_groups(task, &conv, operands, ts_shape_span(&patches.shape, 1, rank), k);
    int order[TS_MAX_RANK];
    for (int dim = 0; dim < rank; dim++) {
        made.dims[dim] = task->type->shape.dims[conv.orders[2][dim]];
        order[conv.orders[2][dim]] = dim;
    }
    task->result.array = ts_graph_transpose(graph, ts_graph_reshape(graph, result, &made), order);
    return TS_OK;
}

const ts_hlo_kind ts_hlo_product_ops[] = {
    {"dot", lower_dot, TS_ARRAYS_TO_ARRAY, 2, 2, 0},
    {"convolution", lower_convolution, TS_ARRAYS_TO_ARRAY, 2, 2, 0},
    {0},
};
