#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal handler can reach drafts only through a global. */
typedef struct open_draft {
    ts_draft draft;
    const char *real_path;
    struct open_draft *volatile next;
} open_draft;

static open_draft *volatile open_drafts;

static ts_status cannot_write(const char *path, ts_error *err)
{
    return ts_host_failed(err, "cannot write %s: %s", path, strerror(errno));
}

static void close_stream(void *stream)
{
    fclose(stream);
}

static ts_status read_stream(ts_arena *arena, FILE *stream, int64_t limit_bytes, char **bytes,
                             size_t *length)
{
    *bytes = NULL;
    *length = 0;
    for (int64_t room = 1 << 16;; room = ts_min(4 * room, limit_bytes + 1)) {
        *bytes = ts_resize(arena, *bytes, room + 1, 1);
        *length += fread(*bytes + *length, 1, (size_t)room - *length, stream);
        (*bytes)[*length] = '\0';
        if ((int64_t)*length < room || room > limit_bytes)
            return ferror(stream) ? TS_ERR_INPUT : TS_OK;
    }
}

ts_status ts_file_read(ts_arena *arena, const char *path, int64_t limit_bytes, ts_where named_at,
                       char **bytes, size_t *length, ts_error *err)
{
    ts_arena *reading = ts_arena_create(arena);
    FILE *stream = fopen(path, "rb");
    if (stream)
        ts_arena_defer(reading, close_stream, stream);
    if (!stream || read_stream(arena, stream, limit_bytes, bytes, length) != TS_OK)
        return ts_bad_input(err, named_at, "cannot read %s: %s", path, strerror(errno));
    ts_arena_destroy(reading);
    if ((int64_t)*length > limit_bytes)
        return ts_bad_input(err, named_at, "%s is over the limit of %s for such a file", path,
                            ts_bytes_label(limit_bytes).text);
    return TS_OK;
}

const char *ts_path_beside(ts_arena *arena, const char *naming_file, const char *path)
{
    const char *slash = naming_file ? strrchr(naming_file, '/') : NULL;
    if (!slash || path[0] == '/')
        return path;
    return ts_format(arena, "%.*s/%s", (int)(slash - naming_file), naming_file, path);
}

ts_status ts_folder_create(ts_arena *arena, const char *path, ts_error *err)
{
    char *prefix = ts_format(arena, "%s/", path);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return ts_host_failed(err, "cannot create the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    return TS_OK;
}

static void discard(void *resource)
{
    open_draft *entry = resource;
    if (entry->draft.descriptor >= 0) {
        close(entry->draft.descriptor);
        unlink(entry->draft.draft_path);
    }
    open_draft *volatile *link = &open_drafts;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
}

ts_status ts_draft_begin(ts_arena *arena, const char *path, ts_draft **draft, ts_error *err)
{
    /* A link is written through, and a file that is replaced keeps its permissions. */
    struct stat earlier;
    const bool replaces = stat(path, &earlier) == 0;
    if (replaces && !S_ISREG(earlier.st_mode))
        return ts_host_failed(err, "cannot write %s: it is not a regular file", path);
    open_draft *entry = TS_NEW(arena, open_draft);
    entry->real_path = replaces ? realpath(path, TS_NEW_ARRAY(arena, char, PATH_MAX)) : path;
    if (!entry->real_path || (replaces && access(path, W_OK) != 0))
        return cannot_write(path, err);
    const char *draft_path = ts_format(arena, "%s.%ld.part", entry->real_path, (long)getpid());
    entry->draft = (ts_draft){.path = path, .draft_path = draft_path, .descriptor = -1};
    entry->next = open_drafts;
    open_drafts = entry;
    ts_arena_defer(arena, discard, entry);
    entry->draft.descriptor = open(draft_path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (entry->draft.descriptor < 0 ||
        (replaces && fchmod(entry->draft.descriptor, earlier.st_mode & 0777) != 0))
        return cannot_write(path, err);
    *draft = &entry->draft;
    return TS_OK;
}

ts_status ts_draft_commit(ts_draft *draft, ts_error *err)
{
    const open_draft *entry = (const open_draft *)draft;
    ts_status status = TS_OK;
    if (close(draft->descriptor) != 0 || rename(draft->draft_path, entry->real_path) != 0) {
        status = cannot_write(draft->path, err);
        unlink(draft->draft_path);
    }
    draft->descriptor = -1;
    return status;
}

ts_status ts_write_at(int descriptor, const void *bytes, size_t length, int64_t offset,
                      const char *path, ts_error *err)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = pwrite(descriptor, (const char *)bytes + done, length - done,
                                       (off_t)offset + (off_t)done);
        if (written < 0)
            return cannot_write(path, err);
        done += (size_t)written;
    }
    return TS_OK;
}

static ts_status write_device(const char *path, const void *bytes, size_t length, ts_error *err)
{
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return cannot_write(path, err);
    const bool whole = fwrite(bytes, 1, length, stream) == length;
    return fclose(stream) == 0 && whole ? TS_OK : cannot_write(path, err);
}

ts_status ts_file_write(ts_arena *arena, const char *path, const void *bytes, size_t length,
                        ts_error *err)
{
    struct stat earlier;
    if (stat(path, &earlier) == 0 && !S_ISREG(earlier.st_mode))
        return write_device(path, bytes, length, err);
    ts_draft *draft;
    TS_TRY(ts_draft_begin(arena, path, &draft, err));
    TS_TRY(ts_write_at(draft->descriptor, bytes, length, 0, path, err));
    return ts_draft_commit(draft, err);
}

void ts_drafts_remove(void)
{
    for (const open_draft *entry = open_drafts; entry; entry = entry->next)
        if (entry->draft.descriptor >= 0)
            unlink(entry->draft.draft_path);
}
