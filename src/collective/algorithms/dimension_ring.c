/* One way round x, then y, then z, so that one link of each chip is in use at a time. */
#include "collective/phased.h"

const ts_algorithm ts_dimension_ring = {
    .name = "dimension_ring",
    .kinds = TS_PHASED_KINDS,
    .geometry = ts_geometry_axes,
    .build = ts_phased_build,
    .price = ts_phased_price,
    .one_way = true,
};
