#include "report/json.h"
#include "base/text.h"
#include "report/terminal.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Every picosecond of a quarter of an hour, without the noise of binary fractions. */
    SIGNIFICANT_DIGITS = 15,
};

static void release_json(void *json)
{
    json_decref(json);
}

json_t *ts_json_root(ts_arena *arena)
{
    json_t *root = json_object();
    if (!root)
        ts_out_of_memory();
    ts_arena_defer(arena, release_json, root);
    return root;
}

/* Null if memory is short. */
static json_t *valid_string(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    if (!copy)
        return string;
    for (char *at = copy; *at;) {
        const ts_character character = ts_character_at(at);
        if (!character.valid)
            *at = '?';
        at += character.bytes;
    }
    string = json_string(copy);
    free(copy);
    return string;
}

json_t *ts_put(json_t *parent, const char *key, json_t *value)
{
    json_t *name = key ? valid_string(key) : NULL;
    const int failed = key ? json_object_set_new_nocheck(parent, json_string_value(name), value)
                           : json_array_append_new(parent, value);
    json_decref(name);
    if (failed)
        ts_out_of_memory();
    return value;
}

json_t *ts_put_object(json_t *parent, const char *key)
{
    return ts_put(parent, key, json_object());
}

json_t *ts_put_array(json_t *parent, const char *key)
{
    return ts_put(parent, key, json_array());
}

void ts_put_text(json_t *parent, const char *key, const char *text)
{
    ts_put(parent, key, text ? valid_string(text) : json_null());
}

void ts_put_flag(json_t *parent, const char *key, bool flag)
{
    ts_put(parent, key, json_boolean(flag));
}

void ts_put_integer(json_t *parent, const char *key, int64_t integer)
{
    ts_put(parent, key, json_integer(integer));
}

void ts_put_number(json_t *parent, const char *key, double number)
{
    ts_put(parent, key, isfinite(number) ? json_real(number) : json_null());
}

void ts_put_us(json_t *parent, const char *key, int64_t ps)
{
    ts_put_number(parent, key, ts_us_from_ps(ps));
}

void ts_put_integers(json_t *parent, const char *key, const int32_t *integers, int32_t count)
{
    json_t *array = ts_put_array(parent, key);
    for (int32_t i = 0; i < count; i++)
        ts_put_integer(array, NULL, integers[i]);
}

void ts_put_shape(json_t *parent, const char *key, const ts_shape *shape)
{
    json_t *array = ts_put_array(parent, key);
    for (int dim = 0; dim < shape->rank; dim++)
        ts_put_integer(array, NULL, shape->dims[dim]);
}

void ts_put_axes(json_t *parent, const char *key, const ts_mesh *mesh, const ts_axes *axes)
{
    json_t *array = ts_put_array(parent, key);
    for (int i = 0; i < axes->count; i++)
        ts_put_text(array, NULL, mesh->names[axes->axis[i]]);
}

const json_t *ts_get(const json_t *json, const char *path)
{
    while (json && path && *path) {
        const size_t length = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
        path += length + (path[length] == '.');
    }
    return json_is_null(json) ? NULL : json;
}

const char *ts_get_text(const json_t *json, const char *path)
{
    const char *text = json_string_value(ts_get(json, path));
    return text ? text : "";
}

bool ts_get_flag(const json_t *json, const char *path)
{
    const json_t *flag = ts_get(json, path);
    return json_is_true(flag);
}

int64_t ts_get_integer(const json_t *json, const char *path)
{
    return json_integer_value(ts_get(json, path));
}

double ts_get_number(const json_t *json, const char *path)
{
    return json_number_value(ts_get(json, path));
}

ts_label ts_get_time(const json_t *json, const char *path)
{
    return ts_time_label(llround(ts_get_number(json, path) * (double)TS_PS_PER_US));
}

ts_label ts_get_bytes(const json_t *json, const char *path)
{
    return ts_bytes_label(ts_get_integer(json, path));
}

char *ts_get_joined(ts_arena *arena, const json_t *json, const char *path, const char *separator)
{
    const json_t *array = ts_get(json, path);
    ts_text text = ts_text_in(arena);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        ts_append(&text, "%s%s", i > 0 ? separator : "", ts_get_text(item, NULL));
        if (json_is_integer(item))
            ts_append(&text, "%" PRId64, ts_get_integer(item, NULL));
    }
    return text.chars;
}

char *ts_json_text(ts_arena *arena, const json_t *json, size_t flags)
{
    char *text =
        json_dumps(json, flags | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS) | JSON_ENCODE_ANY);
    if (!text)
        ts_out_of_memory();
    ts_arena_defer(arena, free, text);
    return text;
}

void ts_put_where(ts_arena *arena, json_t *parent, const char *key, ts_where where)
{
    ts_put_text(parent, key,
                where.file && where.line > 0 ? ts_format(arena, "%s:%d", where.file, where.line)
                                             : where.file);
}
