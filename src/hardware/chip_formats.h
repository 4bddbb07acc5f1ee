/* The two forms of a chip file. Each reader checks its own figures and fills in what differs. */
#pragma once
#include "hardware/chip.h"

/** With `mxu`: peaks as a data sheet gives them. */
ts_status ts_chip_read_sheet(ts_arena *arena, const ts_node *document, ts_chip *chip,
                             ts_error *err);

/** With `compute_units`: peaks that follow from cores, lanes and clocks. */
ts_status ts_chip_read_units(ts_arena *arena, const ts_node *document, ts_chip *chip,
                             ts_error *err);

/** A mapping from dtype to a figure, each multiplied by `scale`. fp8 stands for both its kinds.
 * `other_rates`, for formats that no tensor has, may be null. */
ts_status ts_read_dtype_rates(ts_arena *arena, const ts_node *document, const char *path,
                              double scale, double rates[TS_DTYPE_COUNT], double *other_rates,
                              ts_error *err);
