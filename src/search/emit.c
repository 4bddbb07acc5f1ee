#include "base/file.h"
#include "base/text.h"
#include "search/search.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool names_a_file(const char *key)
{
    return strcmp(key, "file") == 0 || strcmp(key, "topology") == 0 || strcmp(key, "base") == 0 ||
           strcmp(key, "chip") == 0;
}

static const ts_node *with_absolute_paths(ts_arena *arena, const ts_node *node, const char *key)
{
    char resolved[PATH_MAX];
    struct stat about;
    if (node->kind == TS_NODE_SCALAR) {
        const bool found =
            names_a_file(key) &&
            realpath(ts_path_beside(arena, node->where.file, node->text), resolved) &&
            stat(resolved, &about) == 0 && !S_ISDIR(about.st_mode);
        return found ? ts_node_scalar(arena, ts_format(arena, "%s", resolved), node->where) : node;
    }
    ts_node *copy = ts_duplicate(arena, node, 1, sizeof *node);
    copy->items = TS_NEW_ARRAY(arena, const ts_node *, node->count);
    for (int32_t i = 0; i < node->count; i++)
        copy->items[i] = with_absolute_paths(arena, node->items[i],
                                             node->kind == TS_NODE_MAP ? node->keys[i]->text : "");
    return copy;
}

char *ts_job_text(ts_arena *arena, const ts_node *document)
{
    return ts_yaml_text(arena, with_absolute_paths(arena, document, ""));
}
