/*
 * A file that replaces its destination only once it is complete. Where the file system allows, the
 * file has no name until then, so that not even SIGKILL leaves it behind. Any number may exist at
 * once, but only one thread at a time creates and ends them.
 */
#ifndef PK_BASE_TEMPFILE_H
#define PK_BASE_TEMPFILE_H

#include "base/compiler.h"

struct pk_tempfile;

/* TMPDIR, or else /tmp. */
const char *pk_temporary_folder(void);

/*
 * Makes the file in FOLDER, or beside DESTINATION if that is NULL. Sets *FD to a descriptor for
 * writing and reading. Returns NULL, with errno set, on failure.
 */
struct pk_tempfile *pk_tempfile_create(const char *destination, const char *folder, int *fd);

/*
 * A file in TMPDIR for another program to read, whose name ends in SUFFIX. It has no destination,
 * so it can only be discarded. *PATH is absolute, and lasts until then.
 */
struct pk_tempfile *pk_tempfile_create_named(const char *suffix, int *fd, const char **path);

/* Each of these closes the descriptor and frees FILE. */

/* Renames the file to its destination. Returns 0, or the errno value of a failure. */
int pk_tempfile_commit(struct pk_tempfile *file);
void pk_tempfile_discard(struct pk_tempfile *file);

/* Removes every temporary file that has a name, before the process dies. Async-signal-safe. */
void pk_tempfile_remove_all(void);

#endif
