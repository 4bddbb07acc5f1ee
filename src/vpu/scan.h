/* Running totals, such as cumsum. HLO writes them as windows, which would take quadratic time. */
#pragma once
#include "vpu/kinds.h"

/** Whether windows along a dimension of this length hold all that lies to one side. */
bool ts_window_is_scan(const ts_window_dim *window, int64_t length);

/** Runs a reduce-window if it is a running total; false if it is not. */
bool ts_try_scan(const ts_vector_call *call);
