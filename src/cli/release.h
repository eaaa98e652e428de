/* Which release of LLVM will read the output, as users say it. */
#ifndef PK_CLI_RELEASE_H
#define PK_CLI_RELEASE_H

#include "base/error.h"

enum { PK_OLDEST_LLVM = 10, PK_NEWEST_LLVM = 23 };

/* For a row of options. Takes "19" or "19.1.7", and sets a uint64_t. */
const char *pk_parse_release(const char *value, void *field);

/* If *RELEASE is 0, sets it to what PROFKIT_LLVM_VERSION says, if that says anything. */
PK_MUST_USE struct pk_error *pk_default_release(uint64_t *release);

#endif
