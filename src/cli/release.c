#include "cli/release.h"

#include <stdlib.h>

#include "base/text.h"

#define VARIABLE "PROFKIT_LLVM_VERSION"

const char *pk_parse_release(const char *value, void *field)
{
    struct pk_text text = pk_text_trim(pk_text_of(value));
    const char *at = text.start, *end = pk_text_end(text);
    uint64_t release;
    if (!pk_scan_decimal(&at, end, &release) || (at < end && *at != '.') ||
        release < PK_OLDEST_LLVM)
        return "a release of LLVM from 10 on, such as 19";
    *(uint64_t *)field = release;
    return NULL;
}

struct pk_error *pk_default_release(uint64_t *release)
{
    const char *value = getenv(VARIABLE);
    const char *expected = *release || !value || !*value ? NULL : pk_parse_release(value, release);
    return expected ? pk_usage_error(VARIABLE " takes %s, not '%s'", expected, value) : NULL;
}
