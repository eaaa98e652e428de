/* The files that clang and lld take a layout from are lines of words, with no way to quote one. */
#ifndef PK_LAYOUT_WORDS_H
#define PK_LAYOUT_WORDS_H

#include "base/text.h"

/* Whether such a file can hold NAME. */
static inline bool pk_is_layout_word(struct pk_text name)
{
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.start[i] <= ' ')
            return false;
    return name.length && name.start[0] != '#';
}

#endif
