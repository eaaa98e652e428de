/* Symbolic links, followed one at a time. */
#ifndef PK_BASE_LINKS_H
#define PK_BASE_LINKS_H

#include "base/buffer.h"

/* As many as Linux follows. */
enum { PK_MAX_LINKS = 40 };

/* Replaces PATH by what it links to. False if it is no link. */
bool pk_follow_link(struct pk_buffer *path);

#endif
