/* How far a program must be moved round the torus to look the same. */
#pragma once
#include "clock/cell.h"
#include "clock/script.h"
#include "program/program.h"

/** For each axis, the least shift that maps links, routes, groups, schedules, `only` sets and
 *  peers onto themselves; the whole side if none does. `scripts` has one for each exchange in use,
 *  by its number. */
ts_sides ts_program_period(ts_arena *scratch, const ts_program *program, ts_script *const *scripts);
