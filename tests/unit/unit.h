/* cmocka, with the headers that it expects to come first. */
#ifndef PK_TESTS_UNIT_H
#define PK_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **state PK_UNUSED)

static inline void assert_ok(struct pk_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

#endif
