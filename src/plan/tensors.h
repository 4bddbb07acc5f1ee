/* A job's `tensors` and `outputs`: what is in HBM at the start, and what is kept at the end. */
#pragma once
#include "plan/planner.h"

ts_status ts_plan_inputs(ts_planner *planner, ts_error *err);
/** Also lists every name's last meaning. */
ts_status ts_plan_outputs(ts_planner *planner, ts_error *err);
