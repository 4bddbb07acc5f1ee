/* Which of a pod's cubes make up a slice. Optical switches can join any of them, so a spare takes a
 * failed cube's place and the slice keeps its shape and speed. */
#include "config/read.h"
#include "hardware/document.h"

static bool has_failed(const ts_cubes *cubes, int32_t cube)
{
    for (int32_t i = 0; i < cubes->failed_count; i++)
        if (cubes->failed[i] == cube)
            return true;
    return false;
}

static int32_t cubes_needed(const ts_slice *slice)
{
    return ts_chip_enclosure(slice, ts_chips_per_slice(slice) - 1, TS_TIER_B2B) + 1;
}

int32_t ts_cube_in_pod(const ts_slice *slice, int32_t rack)
{
    if (!has_failed(&slice->cubes, rack))
        return rack;
    int32_t spare = cubes_needed(slice) - 1;
    for (int32_t replaced = 0; replaced <= rack; replaced++)
        if (has_failed(&slice->cubes, replaced))
            while (has_failed(&slice->cubes, ++spare))
                continue;
    return spare;
}

ts_status ts_cube_fail(ts_arena *arena, const ts_node *cube, ts_slice *slice, ts_error *err)
{
    enum {
        MOST_FAILED = 256
    };
    ts_cubes *cubes = &slice->cubes;
    int64_t number = 0;
    if (!cubes->in_pod)
        return ts_bad_input(err, cube->where,
                            "this topology has no optical switches, so no cube can be replaced; "
                            "v4, v5p, tpu7x and 8t have them");
    TS_TRY(ts_read_integer(cube, "a cube of the pod", 0, cubes->in_pod - 1, &number, err));
    if (has_failed(cubes, (int32_t)number))
        return TS_OK;
    if (cubes->failed_count == MOST_FAILED)
        return ts_bad_input(err, cube->where, "at most %d cubes may fail", MOST_FAILED);
    int32_t *failed = TS_NEW_ARRAY(arena, int32_t, cubes->failed_count + 1);
    for (int32_t i = 0; i < cubes->failed_count; i++)
        failed[i] = cubes->failed[i];
    failed[cubes->failed_count++] = (int32_t)number;
    cubes->failed = failed;
    if (cubes->in_pod - cubes->failed_count < cubes_needed(slice))
        return ts_bad_input(err, cube->where,
                            "no spare is left for cube %d: the slice needs %d of the pod's %d "
                            "cubes and %d work; ask for a smaller slice",
                            (int)number, cubes_needed(slice), cubes->in_pod,
                            cubes->in_pod - cubes->failed_count);
    return TS_OK;
}
