#include "report/views.h"
#include "report/scene.h"
#include "report/trace.h"

ts_status ts_views_make(ts_arena *arena, json_t *report, ts_views views, const ts_program *program,
                        const ts_timing *timing, const ts_memory *memory, ts_error *err)
{
    if (views.traced_chips && !views.trace_path)
        return ts_bad_input(err, TS_NOWHERE, "--trace-chips needs --trace FILE");
    if (views.page)
        ts_put_program_scene(arena, ts_put_object(report, "scene"), program, timing, memory);
    return views.trace_path
               ? ts_trace_write(arena, report, program, views.traced_chips, views.trace_path, err)
               : TS_OK;
}
