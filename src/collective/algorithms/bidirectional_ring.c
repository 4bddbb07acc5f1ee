/* Both ways round the members in their logical order, each chunk going half-way. */
#include "collective/phased.h"

/* Where a ring closes back along its own line, the long messages queue at every hop. */
static ts_price price(const ts_pricer *pricer)
{
    const ts_load load = ts_measure_ring_step(pricer, 1, false);
    ts_price phased = ts_phased_price(pricer);
    phased.time_ps *= load.longest_ps > 3 * load.mean_ps ? 1.25 : 1;
    return phased;
}

const ts_algorithm ts_bidirectional_ring = {
    .name = "bidirectional_ring",
    .kinds = TS_PHASED_KINDS,
    .geometry = ts_geometry_flat,
    .build = ts_phased_build,
    .price = price,
};
