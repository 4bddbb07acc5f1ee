#include "runtime/audit.h"
#include "base/units.h"

ts_audit *ts_audit_inputs(ts_engine *engine, const ts_exchange *exchange, const ts_member *members,
                          int32_t count)
{
    if (!engine->options->verify)
        return NULL;
    const double start_s = ts_host_seconds();
    ts_audit *audit = TS_NEW(engine->wave_arena, ts_audit);
    *audit = (ts_audit){engine,
                        exchange,
                        members,
                        count,
                        ts_engine_threads_for(engine, (size_t)(exchange->bytes * count)),
                        NULL};
    if (exchange->request.kind == TS_ALL_REDUCE || exchange->request.kind == TS_REDUCE_SCATTER)
        audit->reference = ts_reference_from_inputs(audit);
    else
        engine->imbalances[engine->wave] += ts_hash_departures(audit);
    engine->verify_s += ts_host_seconds() - start_s;
    return audit;
}

void ts_audit_outputs(ts_audit *audit)
{
    if (!audit)
        return;
    ts_engine *engine = audit->engine;
    const double start_s = ts_host_seconds();
    if (audit->reference)
        engine->failures[engine->wave] += (uint64_t)ts_count_wrong_reductions(audit);
    else
        engine->imbalances[engine->wave] -= ts_hash_arrivals(audit);
    engine->verify_s += ts_host_seconds() - start_s;
}
