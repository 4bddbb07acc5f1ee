/* In round r, each member sends to the one r places on, and waits for the one r places back. */
#include "base/numbers.h"
#include "collective/pairs.h"

enum {
    PRICED_ROUNDS = 7,
};

static void build(ts_schedule *schedule)
{
    ts_pairs_build(schedule, 1);
}

static ts_price price(const ts_pricer *pricer)
{
    const int32_t rounds = pricer->exchange->request.groups->size - 1;
    const int32_t priced = (int32_t)ts_min(rounds, PRICED_ROUNDS);
    double priced_ps = 0;
    for (int32_t i = 0; i < priced; i++) {
        const int32_t distance = 1 + (2 * i + 1) * rounds / (2 * priced);
        priced_ps +=
            ts_rounds_ps(ts_measure_shift(pricer, distance), 1, ts_piece_bytes(pricer->exchange));
    }
    return ts_pairs_price(pricer->exchange, rounds, priced_ps * rounds / priced);
}

const ts_algorithm ts_pairwise = {
    .name = "pairwise",
    .kinds = TS_GATHERING_KINDS | TS_KIND(TS_ALL_TO_ALL),
    .build = build,
    .price = price,
};
