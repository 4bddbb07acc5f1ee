/* From an einsum and its dtypes to matrices and a kernel. */
#include "base/numbers.h"
#include "mxu/block.h"

/* An array with the labels of its dimensions. */
typedef struct labelled {
    const int8_t *labels;
    const ts_shape *shape;
} labelled;

static int find_label(const int8_t *labels, int rank, int8_t label)
{
    for (int d = 0; d < rank; d++)
        if (labels[d] == label)
            return d;
    return -1;
}

static bool has_label(labelled array, int8_t label)
{
    return find_label(array.labels, array.shape->rank, label) >= 0;
}

ts_product_sizes ts_product_measure(const ts_product *product, const ts_shape *left,
                                    const ts_shape *right, int result_rank)
{
    ts_product_sizes sizes = {1, 1, 1, 1};
    for (int d = 0; d < left->rank; d++) {
        const int8_t label = product->left_labels[d];
        const bool kept = find_label(product->result_labels, result_rank, label) >= 0;
        const bool shared = find_label(product->right_labels, right->rank, label) >= 0;
        int64_t *size = !kept ? &sizes.k : shared ? &sizes.batch : &sizes.m;
        *size = ts_multiply_capped(*size, left->dims[d]);
    }
    for (int d = 0; d < right->rank; d++)
        if (find_label(product->left_labels, left->rank, product->right_labels[d]) < 0)
            sizes.n = ts_multiply_capped(sizes.n, right->dims[d]);
    return sizes;
}

/* Where `array` keeps the labels that `order` and `second` share, in that order: those that
 * `third` has too if `on_all`, and otherwise the rest. */
static ts_region role_in(labelled array, labelled order, labelled second, labelled third,
                         bool on_all)
{
    int64_t strides[TS_MAX_RANK];
    ts_shape_strides(array.shape, strides);
    ts_region region = {0};
    for (int d = 0; d < order.shape->rank; d++) {
        const int8_t label = order.labels[d];
        if (!has_label(second, label) || has_label(third, label) != on_all)
            continue;
        region.counts[region.rank] = order.shape->dims[d];
        region.strides[region.rank++] = strides[find_label(array.labels, array.shape->rank, label)];
    }
    ts_region_simplify(&region);
    return region;
}

static void lay_out(ts_recipe *recipe, const ts_product *product, const ts_product_arrays *shapes)
{
    const labelled a = {product->left_labels, &shapes->left.shape};
    const labelled b = {product->right_labels, &shapes->right.shape};
    const labelled c = {product->result_labels, &shapes->result.shape};
    recipe->left.batch = role_in(a, c, a, b, true);
    recipe->right.batch = role_in(b, c, a, b, true);
    recipe->result.batch = role_in(c, c, a, b, true);
    recipe->left.rows = role_in(a, c, a, b, false);
    recipe->result.rows = role_in(c, c, a, b, false);
    recipe->right.columns = role_in(b, c, b, a, false);
    recipe->result.columns = role_in(c, c, b, a, false);
    recipe->left.columns = role_in(a, a, b, c, false);
    recipe->right.rows = role_in(b, a, b, c, false);
}

static ts_matrix transposed(ts_matrix matrix)
{
    return (ts_matrix){matrix.stored, matrix.used, matrix.batch, matrix.columns, matrix.rows};
}

/* (A B)' is B' A', to the bit. */
static void swap_operands(ts_recipe *recipe)
{
    const ts_recipe before = *recipe;
    recipe->swapped = true;
    recipe->sizes.m = before.sizes.n;
    recipe->sizes.n = before.sizes.m;
    recipe->left = transposed(before.right);
    recipe->right = transposed(before.left);
    recipe->result = transposed(before.result);
    for (int t = 0; t < recipe->term_count; t++)
        recipe->terms[t] = (ts_term_pair){before.terms[t].right, before.terms[t].left};
}

static bool has_dense_columns(const ts_matrix *matrix)
{
    return matrix->rows.strides[matrix->rows.rank - 1] == 1;
}

/* Swapping spares the transposition of a result, or of a large operand that meets a few rows. */
static bool is_faster_swapped(const ts_recipe *recipe)
{
    const ts_product_sizes sizes = recipe->sizes;
    const int64_t few = recipe->dots ? recipe->dots->most_columns : TS_STRIP_ROWS;
    if (sizes.k > 1 && sizes.m <= few && sizes.n > sizes.m && has_dense_columns(&recipe->right))
        return true;
    if (sizes.k > 1 && sizes.n <= few && sizes.m > sizes.n)
        return has_dense_columns(&recipe->left);
    return sizes.m > 1 && sizes.n > 1 && has_dense_columns(&recipe->result);
}

static ts_kernel kernel_for(const ts_recipe *recipe, ts_precision precision)
{
    const ts_kernel_set *kernels = recipe->kernels;
    const ts_dtype operand = recipe->left.stored, result = recipe->result.stored;
    if (operand == TS_F16 || (operand == TS_F32 && precision == TS_PRECISION_HIGHEST))
        return kernels->f32;
    if (ts_dtype_is_float(operand)) /* A pair must not straddle two passes. */
        return recipe->depth % 2 == 0
                   ? kernels->bf16
                   : (ts_kernel){kernels->f32.multiply, &ts_pack_bf16_widened, NULL};
    if ((operand == TS_INT8 || operand == TS_BOOL) && ts_dtype_bits(result) <= 32)
        return kernels->int8;
    return (ts_kernel){ts_strip_int64, &ts_pack_int64, NULL};
}

static ts_dtype host_dtype(ts_dtype operand)
{
    return operand == TS_INT4 ? TS_INT8 : operand;
}

ts_recipe ts_recipe_for(const ts_product *product, const ts_product_arrays *shapes,
                        const ts_kernel_set *kernels, int64_t depth)
{
    ts_recipe recipe = {
        .sizes = ts_product_measure(product, &shapes->left.shape, &shapes->right.shape,
                                    shapes->result.shape.rank),
        .left.stored = host_dtype(shapes->left.dtype),
        .right.stored = host_dtype(shapes->right.dtype),
        .result.stored = shapes->result.dtype,
        .kernels = kernels,
        .depth = depth,
        .term_count = 1,
    };
    recipe.kernel = kernel_for(&recipe, product->precision);
    recipe.left.used = recipe.right.used = recipe.kernel.packing->operand;
    recipe.result.used = recipe.kernel.packing->sum;
    recipe.dots = recipe.result.used == TS_F32     ? kernels->float_dots
                  : recipe.result.used == TS_INT32 ? kernels->int8_dots
                                                   : NULL;
    if (shapes->left.dtype == TS_F32 && product->precision == TS_PRECISION_HIGH) {
        recipe.term_count = 3; /* The small terms first. */
        recipe.terms[0] = (ts_term_pair){TS_PART_FINITE_HEAD, TS_PART_TAIL};
        recipe.terms[1] = (ts_term_pair){TS_PART_TAIL, TS_PART_FINITE_HEAD};
    }
    lay_out(&recipe, product, shapes);
    if (is_faster_swapped(&recipe))
        swap_operands(&recipe);
    return recipe;
}
