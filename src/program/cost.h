/* The time of local instructions. */
#pragma once
#include "program/program.h"

/** A product on one device, launch included, with its operands and result in HBM. */
ts_cost ts_product_cost(const ts_machine *machine, const ts_product *product,
                        const ts_product_arrays *shapes);

/** Fills in every instruction's cost. */
void ts_program_price(ts_program *program);

/** No plan is faster: the larger of FLOPs over the total peak and compulsory HBM time. */
int64_t ts_program_bound_ps(const ts_program *program);
