#include "mxu/sharing.h"
#include "base/hash.h"
#include <stdlib.h>

typedef struct pairing {
    uint64_t partners; /* A hash of all the left operands that meet this right one. */
    uintptr_t right, left;
    int32_t index;
} pairing;

static int compare_pairings(const void *first, const void *second)
{
    const pairing *a = first, *b = second;
    if (a->partners != b->partners)
        return a->partners < b->partners ? -1 : 1;
    if (a->right != b->right)
        return a->right < b->right ? -1 : 1;
    if (a->left != b->left)
        return a->left < b->left ? -1 : 1;
    return a->index - b->index;
}

/* How many pairings from `first` have its right operand. */
static int32_t column_length(const pairing *pairings, int32_t first, int32_t count)
{
    int32_t end = first;
    while (end < count && pairings[end].right == pairings[first].right)
        end++;
    return end - first;
}

static int32_t drop_repeats(pairing *pairings, int32_t count, int32_t *same_as)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        const pairing next = pairings[i];
        if (kept == 0 || next.right != pairings[kept - 1].right ||
            next.left != pairings[kept - 1].left)
            pairings[kept++] = next;
        same_as[next.index] = pairings[kept - 1].index;
    }
    return kept;
}

static void hash_partners(pairing *pairings, int32_t count)
{
    for (int32_t first = 0, length; first < count; first += length) {
        length = column_length(pairings, first, count);
        uint64_t hash = 0;
        for (int32_t i = first; i < first + length; i++)
            hash = ts_mix(hash + pairings[i].left);
        for (int32_t i = first; i < first + length; i++)
            pairings[i].partners = hash;
    }
}

static bool same_lefts(const pairing *a, const pairing *b, int32_t length)
{
    for (int32_t i = 0; i < length; i++)
        if (a[i].left != b[i].left)
            return false;
    return true;
}

ts_sharing ts_find_sharing(ts_arena *arena, const ts_product_arrays *arrays, int32_t count,
                           bool swapped)
{
    ts_sharing sharing = {.same_as = TS_NEW_ARRAY(arena, int32_t, count)};
    pairing *pairings = TS_NEW_ARRAY(arena, pairing, count);
    for (int32_t i = 0; i < count; i++) {
        const uintptr_t a = (uintptr_t)arrays[i].left.data, b = (uintptr_t)arrays[i].right.data;
        pairings[i] = (pairing){0, swapped ? a : b, swapped ? b : a, i};
    }
    qsort(pairings, (size_t)count, sizeof *pairings, compare_pairings);
    count = drop_repeats(pairings, count, sharing.same_as);
    /* Sorted again, right operands that meet the same left ones lie together. */
    hash_partners(pairings, count);
    qsort(pairings, (size_t)count, sizeof *pairings, compare_pairings);
    int32_t *cells = TS_NEW_ARRAY(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        cells[i] = pairings[i].index;
    for (int32_t first = 0, length, previous = 0; first < count; first += length) {
        length = column_length(pairings, first, count);
        if (length == previous && same_lefts(pairings + first - length, pairings + first, length))
            sharing.grids.items[sharing.grids.count - 1].rights++;
        else
            TS_PUSH(arena, sharing.grids) = (ts_grid){cells + first, length, 1, length};
        previous = length;
    }
    return sharing;
}
