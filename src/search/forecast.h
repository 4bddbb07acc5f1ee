/* A quick guess at a candidate's time and memory, which decides what the clock gets to judge. */
#pragma once
#include "search/space.h"

typedef struct ts_forecast {
    bool usable;
    double time_ps, peak_bytes;
    double excess_bytes; /* Over HBM's capacity. */
    double least_ps;     /* No placement and no collective algorithm can take less. */
    uint64_t signature;  /* Equal for candidates that plan to the same work. */
} ts_forecast;

/** Forecasts candidates on one mesh. For one thread at a time. */
typedef struct ts_forecaster {
    ts_arena *arena;
    const ts_space *space;
    ts_mesh mesh;
    const ts_machine *machine; /* Null if the mesh cannot be placed. */
    ts_catalog *catalog;
    int64_t work; /* Grows with the host's time, but the same on every run. */
} ts_forecaster;

ts_forecaster ts_forecaster_create(ts_arena *arena, const ts_space *space, const ts_mesh *mesh);
ts_forecast ts_forecast_choices(ts_forecaster *forecaster, const ts_choice *choices);
/** What fits beats what does not; then the faster, or the nearer to fitting. */
bool ts_forecast_beats(const ts_forecast *a, const ts_forecast *b);
