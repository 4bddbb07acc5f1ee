/* The time of local instructions. */
#pragma once
#include "mxu/pipeline.h"
#include "program/program.h"

static inline ts_device ts_device_of(const ts_machine *machine)
{
    return (ts_device){machine->slice->chip, machine->devices_per_chip};
}

/** A product on one device, launch included, with its operands and result in HBM. */
ts_cost ts_product_cost(const ts_machine *machine, const ts_product *product,
                        const ts_product_arrays *shapes);

/** Fills in every instruction's cost. */
void ts_program_price(ts_program *program);

/** No plan is faster: the larger of FLOPs over the total peak and compulsory HBM time. */
int64_t ts_program_bound_ps(const ts_program *program);

/** What each unit of a chip with a weight FIFO does during a priced product, in times from the
 *  instruction's start. Empty for other chips and instructions. */
ts_stage_spans ts_instruction_stages(ts_arena *arena, const ts_program *program,
                                     const ts_instruction *instruction);
