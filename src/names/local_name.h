/* An instrumentation profile calls a function that is local to its file FILE;NAME or FILE:NAME. */
#ifndef PK_NAMES_LOCAL_NAME_H
#define PK_NAMES_LOCAL_NAME_H

#include "base/text.h"

/* The end of NAME, from after its file. All of it if it has none. */
struct pk_text pk_name_without_file(struct pk_text name);

#endif
