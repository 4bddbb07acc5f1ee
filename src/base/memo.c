#include "base/memo.h"

bool ts_memo_find(const ts_memo *memo, const void *key, size_t key_bytes, const void **item)
{
    const int64_t found = memo->index ? ts_map_find(memo->index, key, key_bytes) : -1;
    *item = found < 0 ? NULL : memo->items.items[found];
    return found >= 0;
}

void ts_memo_add(ts_memo *memo, const void *key, size_t key_bytes, const void *item)
{
    if (!memo->index)
        memo->index = ts_map_create(memo->arena);
    *ts_map_slot(memo->index, key, key_bytes) = memo->items.count;
    TS_PUSH(memo->arena, memo->items) = item;
}
