/* What the page draws beyond the report's figures. It stays small however large the job is, and
 * lists what it left out. */
#pragma once
#include "report/views.h"

/** The chips and links. `machine` and `timing` may be null. */
void ts_put_slice_scene(json_t *scene, const ts_slice *slice, const ts_machine *machine,
                        const ts_timing *timing);
/** That, with a timeline, HBM over time, and a few collectives step by step. */
void ts_put_program_scene(ts_arena *arena, json_t *scene, const ts_program *program,
                          const ts_timing *timing, const ts_memory *memory);
