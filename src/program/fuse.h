/* Joins local ops into kernels, as a TPU compiler does. */
#pragma once
#include "program/program.h"

/** Marks as fused each result of an elementwise op or product that only the next local op reads,
 *  if that op is elementwise or a reduction. */
void ts_program_fuse(ts_program *program);
