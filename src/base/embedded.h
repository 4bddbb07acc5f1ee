/* Data files compiled into the library; cmake/Embed.cmake writes the table. */
#pragma once
#include <stddef.h>
#include <string.h>

typedef struct ts_embedded_file {
    const char *path; /* From the project's root, such as "topologies/v4.yaml". */
    const char *text;
    size_t bytes;
} ts_embedded_file;

/** Ends with a null path. */
extern const ts_embedded_file ts_embedded_files[];

/** Null if there is none. */
static inline const ts_embedded_file *ts_embedded_find(const char *path)
{
    for (const ts_embedded_file *file = ts_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
