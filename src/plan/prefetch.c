#include "base/numbers.h"
#include "plan/passes.h"
#include <stdlib.h>

/* Slot 2s comes just before step s, and slot 2s + 1 is the step itself. */
typedef struct place {
    int32_t slot, index;
} place;

static int compare_places(const void *first, const void *second)
{
    const place *a = first, *b = second;
    return a->slot != b->slot ? a->slot - b->slot : a->index - b->index;
}

void ts_prefetch(ts_planner *planner)
{
    ts_program *program = planner->program;
    const int32_t count = program->instructions.count;
    ts_arena *scratch = ts_arena_create(planner->arena);
    int32_t *ready_slot = TS_NEW_ARRAY(scratch, int32_t, program->values.count);
    place *places = TS_NEW_ARRAY(scratch, place, count);
    bool moved = false;
    for (int32_t i = 0; i < count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        const ts_origin origin = planner->origins.items[i];
        int64_t slot = 2 * origin.serial + 1;
        if (origin.early > 0) {
            slot = 2 * ts_max(origin.serial - origin.early, 0);
            for (int32_t k = 0; k < instruction->input_count; k++)
                slot = ts_max(slot, ready_slot[instruction->inputs[k]]);
            moved = true;
        }
        for (int32_t k = 0; k < instruction->output_count; k++)
            ready_slot[instruction->outputs[k]] = (int32_t)slot;
        places[i] = (place){(int32_t)slot, i};
    }
    if (moved) {
        qsort(places, (size_t)count, sizeof *places, compare_places);
        const ts_instruction *before =
            ts_duplicate(scratch, program->instructions.items, count, sizeof *before);
        for (int32_t i = 0; i < count; i++)
            program->instructions.items[i] = before[places[i].index];
    }
    ts_arena_destroy(scratch);
}
