/* "Did you mean ...?" for a mistyped command or option. */
#ifndef PK_CLI_SUGGESTION_H
#define PK_CLI_SUGGESTION_H

#include "base/text.h"

/* Keeps the closest of several words to the one that was typed. Starts zeroed but for TYPED. */
struct pk_suggestion {
    struct pk_text typed;
    const char *best; /* NULL if none is close */
    size_t distance;
};

void pk_suggestion_consider(struct pk_suggestion *suggestion, const char *word);

#endif
