/* Which algorithm serves an exchange. Each function fills in the algorithm, its geometry, its
 * scratch space and its closed forms. */
#pragma once
#include "collective/algorithm.h"

/** The one that the request names, the topology's default, or the fastest. */
ts_status ts_choose_algorithm(ts_catalog *catalog, ts_exchange *exchange, ts_where where,
                              ts_error *err);

/** The request's `custom`. Fails unless its schedules keep the rules of tpuslice/schedule.h. */
ts_status ts_adopt_custom(ts_catalog *catalog, ts_exchange *exchange, ts_where where,
                          ts_error *err);

void ts_exchange_set_price(ts_exchange *exchange, ts_price price);
