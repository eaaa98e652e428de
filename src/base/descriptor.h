/* Reading and writing any descriptor, even one that its owner has told not to block. */
#ifndef PK_BASE_DESCRIPTOR_H
#define PK_BASE_DESCRIPTOR_H

#include <sys/types.h>

/* As read(2), but waits for data. */
ssize_t pk_read_some(int fd, void *into, size_t size);

/* Enlarges FD if it is a pipe, and the system allows it. */
void pk_widen_pipe(int fd);

/* These return 0, or the errno value of a failure. */

int pk_write_all(int fd, const char *bytes, size_t size);
/* Gives the regular file INTO the contents of FROM. A full disk is found before INTO changes. */
int pk_overwrite(int into, int from);

#endif
