/* Within each board, then across a rack's boards, a pod's racks, and pods, so that the slower a
 * link is, the less of a reduction or a gather it carries. */
#include "collective/phased.h"

const ts_algorithm ts_hierarchical = {
    .name = "hierarchical",
    .kinds = TS_PHASED_KINDS | TS_KIND(TS_ALL_TO_ALL),
    .geometry = ts_geometry_tiers,
    .needs = "the same chips of each board, boards of each rack and racks of each pod, numbered "
             "alike",
    .build = ts_phased_build,
    .price = ts_phased_price,
};
