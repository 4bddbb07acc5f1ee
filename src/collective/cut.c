/* The chunks of a phase, as regions. */
#include "base/numbers.h"
#include "collective/phase.h"

/** Fills in the dimensions outside the run, merging digits that lie side by side. */
static void span_region(const ts_geometry *geometry, uint32_t spans, int64_t piece,
                        ts_region *region)
{
    int rank = 0;
    bool merging = false;
    for (int i = geometry->digit_count - 1; i >= 0; i--) {
        const ts_digit *digit = &geometry->digits[i];
        const bool spanned = spans >> digit->dimension & 1;
        if (spanned) {
            if (!merging)
                region->counts[rank++] = 1;
            region->counts[rank - 1] *= digit->count;
            region->strides[rank - 1] = digit->stride * piece;
        }
        merging = spanned;
    }
    region->strides[rank] = 1;
    region->rank = rank + 1;
}

void ts_cut_begin(ts_cut *cut, ts_schedule *schedule, ts_part part, int dimension)
{
    const ts_exchange *exchange = schedule->exchange;
    const ts_geometry *geometry = exchange->geometry;
    const ts_dimension *along = &geometry->dimensions[dimension];
    cut->schedule = schedule;
    cut->dimension = along;
    cut->here = ts_geometry_coordinate(geometry, dimension, schedule->member);
    cut->ring_start = schedule->member - along->offsets[cut->here];
    cut->first = part;
    if (part.spans) {
        cut->first.spans &= ~(UINT32_C(1) << dimension);
        cut->piece = exchange->request.elements / schedule->size;
        cut->extra = 0;
    } else {
        cut->first.count = part.count / along->size;
        cut->first.timed_count = ts_divide_up(part.timed_count, along->size);
        cut->piece = -1;
        cut->extra = part.count % along->size;
    }
    span_region(geometry, cut->first.spans, cut->piece, &cut->region);
    int64_t runs = 1;
    for (int d = 0; d < cut->region.rank - 1; d++)
        runs *= cut->region.counts[d];
    const int64_t run = cut->first.timed_count;
    cut->timed_bytes[TS_WHOLE] = ts_schedule_bytes(schedule, runs * run);
    cut->timed_bytes[TS_FIRST_HALF] = ts_schedule_bytes(schedule, runs * (run - run / 2));
    cut->timed_bytes[TS_SECOND_HALF] = ts_schedule_bytes(schedule, runs * (run / 2));
}

ts_part ts_cut_chunk(const ts_cut *cut, int32_t coordinate)
{
    ts_part chunk = cut->first;
    if (cut->piece >= 0) {
        chunk.offset += cut->dimension->offsets[coordinate] * cut->piece;
    } else {
        chunk.offset += coordinate * chunk.count + ts_min(coordinate, cut->extra);
        chunk.count += coordinate < cut->extra;
    }
    return chunk;
}

const ts_region *ts_cut_region(ts_cut *cut, int32_t coordinate, ts_portion portion)
{
    const ts_part chunk = ts_cut_chunk(cut, coordinate);
    const int64_t half = ts_min(chunk.count, chunk.timed_count - chunk.timed_count / 2);
    const int64_t start = portion == TS_SECOND_HALF ? half : 0;
    const int64_t end = portion == TS_FIRST_HALF ? half : chunk.count;
    cut->region.offset = chunk.offset + start;
    cut->region.counts[cut->region.rank - 1] = end - start;
    return &cut->region;
}

void ts_cut_message(ts_cut *cut, ts_action_kind kind, int32_t peer, ts_buffer_kind buffer,
                    int32_t chunk, ts_portion portion)
{
    if (portion == TS_SECOND_HALF && cut->timed_bytes[portion] == 0)
        return;
    ts_schedule_message(cut->schedule, kind, cut->ring_start + cut->dimension->offsets[peer],
                        buffer, ts_cut_region(cut, chunk, portion), cut->timed_bytes[portion]);
}
