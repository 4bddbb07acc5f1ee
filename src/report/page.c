#include "report/page.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

static const char folder[] = "src/report/page/";

static void append_files(ts_text *page, const char *extension)
{
    for (const ts_embedded_file *file = ts_embedded_files; file->path; file++)
        if (strncmp(file->path, folder, strlen(folder)) == 0 &&
            strcmp(strrchr(file->path, '.'), extension) == 0)
            ts_append(page, "%s", file->text);
}

/* With no '<' in it, no name can end the script element that holds the data. */
static void append_data(ts_text *page, const json_t *report)
{
    const char *data = ts_json_text(page->arena, report, JSON_COMPACT | JSON_REAL_PRECISION(9));
    while (*data) {
        const size_t length = strcspn(data, "<");
        ts_append(page, "%.*s%s", (int)length, data, data[length] ? "\\u003c" : "");
        data += length + (data[length] != '\0');
    }
}

ts_status ts_page_write(ts_arena *arena, const json_t *report, const char *path, ts_error *err)
{
    ts_text page = ts_text_in(arena);
    const char *rest = ts_embedded_find(ts_format(arena, "%sindex.html", folder))->text;
    for (const char *mark; (mark = strstr(rest, "/*")); rest = strstr(mark, "*/") + 2) {
        ts_append(&page, "%.*s", (int)(mark - rest), rest);
        if (strncmp(mark, "/*data", 6) == 0)
            append_data(&page, report);
        else
            append_files(&page, strncmp(mark, "/*css", 5) == 0 ? ".css" : ".js");
    }
    ts_append(&page, "%s", rest);
    return ts_file_write(arena, path, page.chars, page.length, err);
}
