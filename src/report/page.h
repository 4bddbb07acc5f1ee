/* A report as one HTML page that needs no network. */
#pragma once
#include "report/json.h"

/** The page draws whichever views the report has keys for. */
ts_status ts_page_write(ts_arena *arena, const json_t *report, const char *path, ts_error *err);
