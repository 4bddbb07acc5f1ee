/* Every axis and both directions at once. The data is cut into one lane for each axis, and each
 * lane takes the axes in another rotation: x y z, y z x, z x y. */
#include "collective/phased.h"

const ts_algorithm ts_multiport = {
    .name = "multiport",
    .kinds = TS_PHASED_KINDS | TS_KIND(TS_ALL_TO_ALL),
    .geometry = ts_geometry_axes,
    .build = ts_phased_build,
    .price = ts_phased_price,
    .rotated = true,
};
