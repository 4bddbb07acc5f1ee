/* Building and reading reports. Build from the root down, so that the root owns all at any time.
 * A failed allocation unwinds as an arena's does. */
#pragma once
#include "base/error.h"
#include "base/units.h"
#include "tensor/sharding.h"
#include <jansson.h>

/** An empty object that dies with the arena. */
json_t *ts_json_root(ts_arena *arena);

/* Each of these sets `key` in an object or, with a null key, appends to an array. Bytes that are
 * not UTF-8 become '?'; null text and numbers that are not finite become null. */

/** Takes over the reference to `value`, and returns it. */
json_t *ts_put(json_t *parent, const char *key, json_t *value);
json_t *ts_put_object(json_t *parent, const char *key);
json_t *ts_put_array(json_t *parent, const char *key);
void ts_put_text(json_t *parent, const char *key, const char *text);
void ts_put_flag(json_t *parent, const char *key, bool flag);
void ts_put_integer(json_t *parent, const char *key, int64_t integer);
void ts_put_number(json_t *parent, const char *key, double number);
void ts_put_us(json_t *parent, const char *key, int64_t ps);
void ts_put_integers(json_t *parent, const char *key, const int32_t *integers, int32_t count);
void ts_put_shape(json_t *parent, const char *key, const ts_shape *shape);
void ts_put_axes(json_t *parent, const char *key, const ts_mesh *mesh, const ts_axes *axes);

/** "job.yaml:12", or null for nowhere. */
void ts_put_where(ts_arena *arena, json_t *parent, const char *key, ts_where where);

/* These read at a dotted path such as "hbm.peak_bytes" or "rows.0"; a null path is the value
 * itself. What is missing reads as null, "", false or 0. */

const json_t *ts_get(const json_t *json, const char *path);
const char *ts_get_text(const json_t *json, const char *path);
bool ts_get_flag(const json_t *json, const char *path);
int64_t ts_get_integer(const json_t *json, const char *path);
double ts_get_number(const json_t *json, const char *path);
ts_label ts_get_time(const json_t *json, const char *path); /* Of a number of microseconds. */
ts_label ts_get_bytes(const json_t *json, const char *path);

/** An array's strings or integers, with `separator` between them: "4x4x8". */
char *ts_get_joined(ts_arena *arena, const json_t *json, const char *path, const char *separator);

/** `flags` are Jansson's, such as JSON_COMPACT. */
char *ts_json_text(ts_arena *arena, const json_t *json, size_t flags);
