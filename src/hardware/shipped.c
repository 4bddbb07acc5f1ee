#include "hardware/shipped.h"
#include "base/embedded.h"
#include "base/text.h"
#include <strings.h>

static const char ORIGIN[] = "(built in) ";

/* A file's name without folder and suffix, or null if it lies elsewhere. */
static const char *name_in(ts_arena *arena, const ts_embedded_file *file, const char *folder)
{
    const char *prefix = ts_format(arena, "topologies/%s", folder);
    if (strncmp(file->path, prefix, strlen(prefix)) != 0)
        return NULL;
    const char *name = file->path + strlen(prefix);
    return strchr(name, '/') ? NULL : ts_substring(arena, name, strcspn(name, "."));
}

static const char *without_tpu(const char *name)
{
    return strncasecmp(name, "tpu", 3) == 0 ? name + 3 + strspn(name + 3, "-_ ") : name;
}

ts_status ts_shipped_load(ts_arena *arena, const char *folder, const char *name,
                          const ts_node **document, ts_error *err)
{
    *document = NULL;
    for (const ts_embedded_file *file = ts_embedded_files; file->path; file++) {
        const char *known = name_in(arena, file, folder);
        if (known && strcasecmp(without_tpu(known), without_tpu(name)) == 0)
            return ts_yaml_parse(arena, file->text, file->bytes,
                                 ts_format(arena, "%s%s", ORIGIN, file->path), document, err);
    }
    return TS_OK;
}

char *ts_shipped_suggest(ts_arena *arena, const char *folder, const char *name)
{
    TS_LIST(const char *) names = {0};
    for (const ts_embedded_file *file = ts_embedded_files; file->path; file++) {
        const char *known = name_in(arena, file, folder);
        if (known)
            TS_PUSH(arena, names) = known;
    }
    char *nearest = ts_suggest(arena, name, names.items, names.count);
    return strchr(nearest, '?')
               ? nearest
               : ts_format(arena, "use %s", ts_join(arena, names.items, names.count, "or"));
}

bool ts_is_shipped(const ts_node *node)
{
    return node->where.file && strncmp(node->where.file, ORIGIN, strlen(ORIGIN)) == 0;
}

bool ts_looks_like_path(const char *name)
{
    return strpbrk(name, "/.") != NULL;
}
