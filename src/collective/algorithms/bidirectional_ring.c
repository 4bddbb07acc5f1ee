/* Both ways round the members in their logical order, each chunk going half-way. */
#include "collective/phased.h"

const ts_algorithm ts_bidirectional_ring = {
    .name = "bidirectional_ring",
    .kinds = TS_PHASED_KINDS,
    .geometry = ts_geometry_flat,
    .build = ts_phased_build,
    .price = ts_phased_price,
};
