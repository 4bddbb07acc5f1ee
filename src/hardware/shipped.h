/* The files under topologies/, which are compiled in. A `folder` is "" or "chips/". */
#pragma once
#include "config/node.h"

/** Ignores case and a leading "tpu". Gives a null document if there is no such file. */
ts_status ts_shipped_load(ts_arena *arena, const char *folder, const char *name,
                          const ts_node **document, ts_error *err);

/** The remedy for a name that no file has. */
char *ts_shipped_suggest(ts_arena *arena, const char *folder, const char *name);

/** Whether a value was written in a shipped file, which never refers to a user's. */
bool ts_is_shipped(const ts_node *node);

/** Whether a name can only mean a file: it has a folder or a suffix. */
bool ts_looks_like_path(const char *name);
