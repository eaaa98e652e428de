/*
 * A file that takes another's place only once it is complete. Where the file system allows, it has
 * no name until then, so that not even SIGKILL leaves it behind. One exists at a time.
 */
#ifndef PK_BASE_TEMPFILE_H
#define PK_BASE_TEMPFILE_H

#include "base/compiler.h"

/* A descriptor for the file that will replace DESTINATION, or -1 with errno set. */
int pk_tempfile_create(const char *destination);
/* Closes FD and renames the file to DESTINATION. Returns 0 or an errno value. */
int pk_tempfile_commit(int fd, const char *destination);
/* Removes the file if it has a name. Safe in a signal handler. */
void pk_tempfile_abandon(void);

#endif
