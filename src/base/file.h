/* Reading whole files, and writing them whole or not at all. */
#pragma once
#include "base/arena.h"

/** The file's bytes with a null after them. A file that is missing, unreadable or over
 *  `limit_bytes` is bad input, reported at `named_at`. */
ts_status ts_file_read(ts_arena *arena, const char *path, int64_t limit_bytes, ts_where named_at,
                       char **bytes, size_t *length, ts_error *err);

/** `path` as meant by a file that names it: relative to that file's folder. */
const char *ts_path_beside(ts_arena *arena, const char *naming_file, const char *path);

/** Creates a folder and its parents. */
ts_status ts_folder_create(ts_arena *arena, const char *path, ts_error *err);

/** A file that takes its name only once it is whole. Until then it is removed if the arena dies
 *  or a signal ends the process, and an earlier file of that name is untouched. */
typedef struct ts_draft {
    const char *path;
    const char *draft_path;
    int descriptor;
} ts_draft;

ts_status ts_draft_begin(ts_arena *arena, const char *path, ts_draft **draft, ts_error *err);
ts_status ts_draft_commit(ts_draft *draft, ts_error *err);

/** Writes all the bytes at an offset. `path` is for the message. */
ts_status ts_write_at(int descriptor, const void *bytes, size_t length, int64_t offset,
                      const char *path, ts_error *err);

/** A draft, written and committed. A device or pipe, such as /dev/stdout, is written directly. */
ts_status ts_file_write(ts_arena *arena, const char *path, const void *bytes, size_t length,
                        ts_error *err);

/** Removes every uncommitted draft. Safe in a signal handler. */
void ts_drafts_remove(void);
