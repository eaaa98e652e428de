#include "base/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 100, NEW_FILE_MODE = 0666 };

/* Global so that a signal handler can find it. */
static char temporary_path[PATH_MAX + 64];
static atomic_bool may_be_named;

static int directory_length(const char *destination)
{
    const char *slash = strrchr(destination, '/');
    return slash ? (int)(slash - destination) + 1 : 0;
}

/* Names the unnamed file FD, or creates a file if FD is -1. Returns the descriptor, or -1. */
static int take_name(int fd, const char *destination)
{
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(temporary_path, sizeof temporary_path, "%.*s.profkit-%ld-%d",
                 directory_length(destination), destination, (long)getpid(), attempt);
        may_be_named = true;
        int result = fd < 0 ? open(temporary_path, O_WRONLY | O_CREAT | O_EXCL, NEW_FILE_MODE)
                            : linkat(AT_FDCWD, source, AT_FDCWD, temporary_path, AT_SYMLINK_FOLLOW);
        if (result >= 0)
            return fd < 0 ? result : fd;
        may_be_named = false;
        if (errno != EEXIST)
            break;
    }
    return -1;
}

int pk_tempfile_create(const char *destination)
{
    char directory[PATH_MAX + 2];
    snprintf(directory, sizeof directory, "%.*s.", directory_length(destination), destination);
    bool can_link = access("/proc/self/fd", F_OK) == 0;
    int fd = can_link ? open(directory, O_WRONLY | O_TMPFILE, NEW_FILE_MODE) : -1;
    return fd >= 0 ? fd : take_name(-1, destination);
}

int pk_tempfile_commit(int fd, const char *destination)
{
    int failure = may_be_named || take_name(fd, destination) >= 0 ? 0 : errno;
    if (close(fd) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary_path, destination) != 0)
        failure = errno;
    if (failure)
        pk_tempfile_abandon();
    may_be_named = false;
    return failure;
}

void pk_tempfile_abandon(void)
{
    if (may_be_named)
        unlink(temporary_path);
    may_be_named = false;
}
