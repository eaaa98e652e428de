/* Files that people pass by mistake. */
#ifndef PK_LOAD_FOREIGN_H
#define PK_LOAD_FOREIGN_H

#include "base/text.h"

/* What a file that starts with HEAD is, and the way out; NULL if it may be a text profile. */
const char *pk_describe_foreign_file(struct pk_text head);

#endif
