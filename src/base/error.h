/* Errors are returned, and NULL is success. Whoever receives one passes it on or frees it. */
#ifndef PK_BASE_ERROR_H
#define PK_BASE_ERROR_H

#include <stdarg.h>
#include <string.h>

#include "base/compiler.h"

/* The process's exit status. */
enum pk_status {
    PK_BAD_INPUT = 1,
    PK_BAD_USAGE = 2,
    PK_THRESHOLD_MISSED = 3,
    PK_PIPE_CLOSED = 141, /* what a shell reports for SIGPIPE; never printed */
};

struct pk_error {
    enum pk_status status;
    char *message; /* "FILE:LINE: cause", without the program's name or a newline */
};

PK_NOT_NULL struct pk_error *pk_error_new(enum pk_status status, const char *format, ...)
    PK_PRINTF(2, 3);
PK_NOT_NULL struct pk_error *pk_error_newv(enum pk_status status, const char *format, va_list args)
    PK_PRINTF(2, 0);
/* Puts "PLACE: " before the message. NULL passes through. */
struct pk_error *pk_error_at(struct pk_error *error, const char *place_format, ...) PK_PRINTF(2, 3);
void pk_error_free(struct pk_error *error);
/* Returns EARLIER and frees LATER, unless EARLIER is NULL. */
struct pk_error *pk_first_error(struct pk_error *earlier, struct pk_error *later);

/* clang's analyzer does not heed PK_NOT_NULL, and would take a new error for success. */
static inline struct pk_error *pk_certain_error(struct pk_error *error)
{
    assert(error);
    return error;
}

#define pk_fail(...) pk_certain_error(pk_error_new(PK_BAD_INPUT, __VA_ARGS__))
#define pk_usage_error(...) pk_certain_error(pk_error_new(PK_BAD_USAGE, __VA_ARGS__))

/* "PATH: No such file or directory", for the errno value NUMBER. */
static inline struct pk_error *pk_error_system(const char *path, int number)
{
    return pk_fail("%s: %s", path, strerror(number));
}

/* For functions that hold no resources. */
#define PK_TRY(call)                                                                               \
    do {                                                                                           \
        struct pk_error *pk_try_error = (call);                                                    \
        if (PK_UNLIKELY(pk_try_error))                                                             \
            return pk_try_error;                                                                   \
    } while (0)

#endif
