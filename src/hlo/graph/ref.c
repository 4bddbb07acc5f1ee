/* Rearranging and converting an array by changing how it is read. */
#include "base/numbers.h"
#include "hlo/graph/graph.h"
#include "tensor/convert.h"
#include <stdlib.h>

ts_access ts_access_dense(const ts_shape *shape)
{
    ts_access access = {.shape.rank = shape->rank};
    int64_t stride = 1;
    for (int d = shape->rank - 1; d >= 0; d--) {
        access.shape.dims[d] = shape->dims[d];
        access.view.strides[d] = shape->dims[d] == 1 ? 0 : stride;
        stride *= shape->dims[d];
    }
    return access;
}

bool ts_access_equal(const ts_access *a, const ts_access *b)
{
    return a == b ||
           (ts_shape_equal(&a->shape, &b->shape) && a->view.offset == b->view.offset &&
            memcmp(a->view.strides, b->view.strides, (size_t)a->shape.rank * sizeof(int64_t)) == 0);
}

/* Each stride of `outer` is a fixed step in the indices of `inner`. One view does both unless a
 * step can carry from one of those indices into the next. */
bool ts_access_compose(const ts_access *outer, const ts_access *inner, ts_view *composed)
{
    ts_region region = {.rank = inner->shape.rank};
    memcpy(region.counts, inner->shape.dims, sizeof inner->shape.dims);
    memcpy(region.strides, inner->view.strides, sizeof inner->view.strides);
    ts_region_simplify(&region);

    *composed = (ts_view){.offset = inner->view.offset};
    ts_view left = outer->view;
    for (int k = region.rank - 1; k >= 0; k--) {
        const int64_t size = region.counts[k];
        int64_t lowest = left.offset % size, highest = lowest;
        composed->offset += lowest * region.strides[k];
        left.offset /= size;
        for (int d = 0; d < outer->shape.rank; d++) {
            const int64_t step = outer->shape.dims[d] == 1 ? 0 : left.strides[d] % size;
            *(step < 0 ? &lowest : &highest) += step * (outer->shape.dims[d] - 1);
            composed->strides[d] += step * region.strides[k];
            left.strides[d] /= size;
        }
        if (lowest < 0 || highest >= size)
            return false;
    }
    return true;
}

bool ts_ref_is_dense(ts_ref ref)
{
    if (ref.read_as != ref.node->dtype || ref.dtype != ref.read_as)
        return false;
    if (ref.access == &ref.node->whole)
        return true;
    const ts_access dense = ts_access_dense(ts_ref_shape(ref));
    return ts_access_equal(ref.access, &dense) &&
           ts_shape_elements(&dense.shape) == ts_shape_elements(&ref.node->whole.shape);
}

ts_ref ts_graph_dense(ts_graph *graph, ts_ref ref)
{
    if (ts_ref_is_dense(ref))
        return ref;
    ts_graph_node *copy = ts_graph_add(graph, TS_GRAPH_COPY, ref.dtype, ts_ref_shape(ref), &ref, 1);
    ts_graph_evaluate(graph, copy);
    return ts_graph_whole(copy);
}

ts_ref ts_graph_view(ts_graph *graph, ts_ref ref, const ts_shape *shape, const ts_view *view)
{
    if (ts_shape_elements(shape) == 0)
        return ts_graph_filled(graph, ref.dtype, shape, 0);
    const ts_access outer = {*shape, *view};
    ts_access composed = {.shape = *shape};
    if (!ts_access_compose(&outer, ref.access, &composed.view)) {
        /* Copied before it is widened, so that readers still see where it came from. */
        const ts_dtype dtype = ref.dtype;
        ref.dtype = ref.read_as;
        ref = ts_graph_dense(graph, ref);
        ref.dtype = dtype;
        ts_access_compose(&outer, ref.access, &composed.view);
    }
    if (ts_access_equal(&composed, &ref.node->whole))
        ref.access = &ref.node->whole;
    else if (!ts_access_equal(&composed, ref.access))
        ref.access = ts_duplicate(graph->arena, &composed, 1, sizeof composed);
    return ref;
}

ts_ref ts_graph_reshape(ts_graph *graph, ts_ref ref, const ts_shape *shape)
{
    const ts_access dense = ts_access_dense(shape);
    return ts_graph_view(graph, ref, shape, &dense.view);
}

ts_ref ts_graph_transpose(ts_graph *graph, ts_ref ref, const int *order)
{
    const ts_access dense = ts_access_dense(ts_ref_shape(ref));
    ts_access turned = dense;
    for (int d = 0; d < dense.shape.rank; d++) {
        turned.shape.dims[d] = dense.shape.dims[order[d]];
        turned.view.strides[d] = dense.view.strides[order[d]];
    }
    return ts_graph_view(graph, ref, &turned.shape, &turned.view);
}

ts_ref ts_graph_broadcast(ts_graph *graph, ts_ref ref, const ts_shape *shape, const int *dims)
{
    const ts_access dense = ts_access_dense(ts_ref_shape(ref));
    ts_access spread = {.shape = *shape};
    for (int d = 0; dims && d < dense.shape.rank; d++)
        spread.view.strides[dims[d]] = dense.view.strides[d];
    return ts_access_equal(&spread, &dense) ? ref : ts_graph_view(graph, ref, shape, &spread.view);
}

ts_ref ts_graph_slice(ts_graph *graph, ts_ref ref, const int64_t *start, const ts_shape *shape)
{
    ts_view view = ts_access_dense(ts_ref_shape(ref)).view;
    for (int d = 0; d < shape->rank; d++)
        view.offset += start[d] * view.strides[d];
    return ts_graph_view(graph, ref, shape, &view);
}

ts_ref ts_graph_reverse(ts_graph *graph, ts_ref ref, uint32_t dim_mask)
{
    const ts_shape *shape = ts_ref_shape(ref);
    ts_view view = ts_access_dense(shape).view;
    for (int d = 0; d < shape->rank; d++)
        if (dim_mask >> d & 1) {
            view.offset += (shape->dims[d] - 1) * view.strides[d];
            view.strides[d] = -view.strides[d];
        }
    return ts_graph_view(graph, ref, shape, &view);
}

/* Whether converting keeps every value, and changes the result of no later convert. */
static bool widens(ts_dtype from, ts_dtype to)
{
    if (from == to)
        return true;
    return from != TS_BOOL && to != TS_BOOL && ts_dtype_bits(from) < ts_dtype_bits(to) &&
           ts_dtype_is_float(from) == ts_dtype_is_float(to) &&
           (ts_dtype_is_signed(to) || !ts_dtype_is_signed(from));
}

ts_ref ts_graph_convert(ts_graph *graph, ts_ref ref, ts_dtype dtype)
{
    if (!widens(ref.read_as, dtype)) {
        if (ref.read_as != ref.node->dtype) {
            ref.dtype = ref.read_as;
            ref = ts_graph_dense(graph, ref);
        }
        ref.read_as = dtype;
    }
    ref.dtype = dtype;
    return ref;
}

static bool constant_fits(ts_graph *graph, const ts_graph_node *node, ts_dtype narrow)
{
    if (node->kind != TS_GRAPH_CONSTANT || node->constant.by_position)
        return false;
    const int64_t count = ts_shape_elements(&node->whole.shape);
    const ts_array narrowed = ts_array_create(graph->arena, narrow, &node->whole.shape);
    const ts_array restored = ts_array_create(graph->arena, node->dtype, &node->whole.shape);
    ts_convert(narrowed.data, narrow, node->constant.data, node->dtype, count);
    ts_convert(restored.data, node->dtype, narrowed.data, narrow, count);
    const bool fits =
        memcmp(restored.data, node->constant.data, ts_array_host_bytes(&restored)) == 0;
    ts_free(narrowed.data);
    ts_free(restored.data);
    return fits;
}

static bool fits(ts_graph *graph, ts_ref ref, ts_dtype narrow)
{
    if (widens(ref.read_as, narrow))
        return true;
    if (ref.read_as != ref.node->dtype)
        return narrow == TS_BF16 && ref.read_as == TS_F32 && ts_dtype_bits(ref.node->dtype) <= 8;
    return constant_fits(graph, ref.node, narrow);
}

ts_dtype ts_graph_narrow_dtype(ts_graph *graph, const ts_ref *refs, int32_t count)
{
    ts_dtype narrow = refs[0].dtype;
    for (int32_t i = 0; i < count; i++)
        if (refs[i].read_as != refs[i].dtype &&
            (narrow == refs[0].dtype || widens(narrow, refs[i].read_as)))
            narrow = refs[i].read_as;
    for (int32_t i = 0; i < count && narrow != refs[0].dtype; i++)
        if (!fits(graph, refs[i], narrow))
            return refs[0].dtype;
    return narrow;
}
