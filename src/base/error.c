#include "base/error.h"

#include "base/buffer.h"
#include "base/memory.h"

struct pk_error *pk_error_newv(enum pk_status status, const char *format, va_list args)
{
    struct pk_buffer message = {0};
    pk_put_formatv(&message, format, args);
    struct pk_error *error = pk_alloc(1, sizeof *error);
    *error = (struct pk_error){.status = status, .message = pk_buffer_string(&message)};
    return error;
}

struct pk_error *pk_error_new(enum pk_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct pk_error *error = pk_error_newv(status, format, args);
    va_end(args);
    return error;
}

struct pk_error *pk_error_at(struct pk_error *error, const char *place_format, ...)
{
    if (!error)
        return NULL;
    struct pk_buffer message = {0};
    va_list args;
    va_start(args, place_format);
    pk_put_formatv(&message, place_format, args);
    va_end(args);
    pk_put_format(&message, ": %s", error->message);
    free(error->message);
    error->message = pk_buffer_string(&message);
    return error;
}

void pk_error_free(struct pk_error *error)
{
    if (error)
        free(error->message);
    free(error);
}

struct pk_error *pk_first_error(struct pk_error *earlier, struct pk_error *later)
{
    if (!earlier)
        return later;
    pk_error_free(later);
    return earlier;
}
