#include "hlo/text/scanner.h"
#include "base/numbers.h"
#include "tensor/shape.h"
#include <inttypes.h>
#include <stdio.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '.' || c == '-';
}

ts_where ts_scan_where(const ts_scanner *scan)
{
    const char *line_start = scan->source->text;
    int line = 1;
    for (const char *c = line_start; c < scan->at; c++)
        if (*c == '\n') {
            line++;
            line_start = c + 1;
        }
    return (ts_where){scan->source->path, line, (int)(scan->at - line_start) + 1};
}

void ts_scan_report_expected(ts_scanner *scan, const char *what)
{
    ts_scan_peek(scan);
    int length = 0;
    while (length < 24 && scan->at[length] > ' ' && scan->at[length] <= '~')
        length++;
    const ts_where where = ts_scan_where(scan);
    if (scan->at == scan->source->end)
        ts_error_set(scan->err, TS_ERR_INPUT, where,
                     "expected %s, but the file ends; it may have been cut short", what);
    else if (length == 0)
        ts_error_set(scan->err, TS_ERR_INPUT, where, "expected %s, found byte 0x%02x", what,
                     (unsigned char)*scan->at);
    else
        ts_error_set(scan->err, TS_ERR_INPUT, where, "expected %s, found '%.*s'", what, length,
                     scan->at);
}

void ts_scan_skip_line(ts_scanner *scan)
{
    const char *line_end = memchr(scan->at, '\n', (size_t)(scan->end - scan->at));
    scan->at = line_end ? line_end : scan->end;
}

static void skip_block_comment(ts_scanner *scan)
{
    const char *c = scan->at + 2;
    while (c + 1 < scan->end && (c[0] != '*' || c[1] != '/'))
        c++;
    scan->at = c + 1 < scan->end ? c + 2 : scan->end;
}

char ts_scan_peek(ts_scanner *scan)
{
    while (scan->at < scan->end) {
        const char c = *scan->at;
        if (c == ' ' || c == '\n' || c == '\t' || c == '\r')
            scan->at++;
        else if (c == '/' && scan->at[1] == '*')
            skip_block_comment(scan);
        else if (c == '/' && scan->at[1] == '/')
            ts_scan_skip_line(scan);
        else
            return c;
    }
    return '\0';
}

bool ts_scan_take(ts_scanner *scan, const char *text)
{
    if (ts_scan_peek(scan) != text[0])
        return false;
    const size_t length = text[1] ? strlen(text) : 1;
    if ((size_t)(scan->end - scan->at) < length || memcmp(scan->at, text, length) != 0)
        return false;
    scan->at += length;
    return true;
}

ts_status ts_scan_expect(ts_scanner *scan, const char *text)
{
    if (ts_scan_take(scan, text))
        return TS_OK;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return ts_scan_expected(scan, quoted);
}

ts_status ts_scan_expect_end(ts_scanner *scan)
{
    ts_scan_peek(scan);
    return scan->at == scan->end ? TS_OK : ts_scan_expected(scan, "the end of the value");
}

ts_span ts_scan_name(ts_scanner *scan)
{
    if (ts_scan_peek(scan) == '%')
        scan->at++;
    const char *start = scan->at;
    while (scan->at < scan->end && is_name_char(*scan->at))
        scan->at++;
    return (ts_span){start, (int32_t)(scan->at - start)};
}

ts_status ts_scan_integer(ts_scanner *scan, int64_t least, int64_t most, int64_t *value)
{
    const bool negative = ts_scan_peek(scan) == '-';
    const char *c = scan->at + negative;
    if (c >= scan->end || !is_digit(*c))
        return ts_scan_expected(scan, "a whole number");
    int64_t magnitude = 0;
    for (; c < scan->end && is_digit(*c); c++)
        magnitude = ts_add_capped(ts_multiply_capped(magnitude, 10), *c - '0');
    *value = negative ? -magnitude : magnitude;
    if (*value < least || *value > most) {
        const ts_span digits = {scan->at, (int32_t)(c - scan->at)};
        return ts_scan_fail(scan, "%.*s is outside the range %" PRId64 " to %" PRId64,
                            TS_SHOW_SPAN(digits), least, most);
    }
    scan->at = c;
    return TS_OK;
}

ts_status ts_scan_integers(ts_scanner *scan, const char *brackets, int64_t least, int64_t most,
                           int64_t *values, int *count)
{
    *count = 0;
    TS_TRY(ts_scan_expect(scan, (char[]){brackets[0], '\0'}));
    if (ts_scan_take(scan, brackets + 1))
        return TS_OK;
    do {
        if (*count == TS_MAX_RANK)
            return ts_scan_fail(scan, "more than %d dimensions; merge some with a reshape",
                                TS_MAX_RANK);
        TS_TRY(ts_scan_integer(scan, least, most, &values[(*count)++]));
    } while (ts_scan_take(scan, ","));
    return ts_scan_expect(scan, brackets + 1);
}

/* From an opening quote to its closing one, or to the end. */
static const char *skip_string(const char *c, const char *end)
{
    for (c++; c < end && *c != '"'; c++)
        c += *c == '\\' && c + 1 < end;
    return c;
}

ts_status ts_scan_balanced(ts_scanner *scan, ts_span *span)
{
    ts_scan_peek(scan);
    int64_t depth = 0;
    const char *c = scan->at;
    for (; c < scan->end; c++) {
        if (*c == '"') {
            c = skip_string(c, scan->end);
            if (c == scan->end)
                return ts_scan_fail(scan, "a string in this value never ends; the file may have "
                                          "been cut short");
        } else if (*c == '{' || *c == '(' || *c == '[') {
            depth++;
        } else if (*c == '}' || *c == ')' || *c == ']') {
            if (depth-- == 0)
                break;
        } else if (depth == 0 && (*c == ',' || *c == '\n' || *c == '\r')) {
            break;
        }
    }
    if (depth > 0)
        return ts_scan_fail(scan, "a bracket in this value is never closed; the file may have "
                                  "been cut short");
    *span = (ts_span){scan->at, (int32_t)(c - scan->at)};
    while (span->length > 0 && span->chars[span->length - 1] == ' ')
        span->length--;
    scan->at = c;
    return span->length > 0 ? TS_OK : ts_scan_expected(scan, "a value");
}
