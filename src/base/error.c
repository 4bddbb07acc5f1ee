#include "base/error.h"
#include <stdarg.h>
#include <stdio.h>

void ts_error_set(ts_error *err, ts_status status, ts_where where, const char *format, ...)
{
    const size_t size = sizeof err->message;
    int used;
    if (!where.file)
        used = snprintf(err->message, size, "error: ");
    else if (where.line == 0)
        used = snprintf(err->message, size, "%.1000s: error: ", where.file);
    else
        used = snprintf(err->message, size, "%.1000s:%d:%d: error: ", where.file, where.line,
                        where.column);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, size - (size_t)used, format, arguments);
    va_end(arguments);
    err->status = status;
}
