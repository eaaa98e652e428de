#include "base/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 100, NEW_FILE_MODE = 0666 };

struct pk_tempfile {
    struct pk_tempfile *next;
    int fd; /* -1 if this entry is free */
    atomic_bool may_be_named;
    char path[PATH_MAX + 64], folder[PATH_MAX], destination[PATH_MAX];
};

/*
 * Global so that a signal handler can find the files. The handler may be walking the list on
 * another thread, so an entry is reused and never unlinked.
 */
static _Atomic(struct pk_tempfile *) all_files;
static unsigned names_tried;

static struct pk_tempfile *free_entry(void)
{
    struct pk_tempfile *file = all_files;
    while (file && file->fd >= 0)
        file = file->next;
    if (!file && (file = calloc(1, sizeof *file))) {
        file->fd = -1;
        file->next = all_files;
        all_files = file;
    }
    return file;
}

const char *pk_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* Links FILE under an unused name in its folder, or creates it there if it is not open. */
static bool take_name(struct pk_tempfile *file)
{
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->fd);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(file->path, sizeof file->path, "%s/.profkit-%ld-%u", file->folder, (long)getpid(),
                 names_tried++);
        file->may_be_named = true;
        int result;
        if (file->fd >= 0)
            result = linkat(AT_FDCWD, source, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW);
        else
            result = file->fd =
                open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        if (result >= 0)
            return true;
        file->may_be_named = false;
        if (errno != EEXIST)
            break;
    }
    return false;
}

struct pk_tempfile *pk_tempfile_create(const char *destination, const char *folder, int *fd)
{
    struct pk_tempfile *file = free_entry();
    if (!file)
        return NULL;
    const char *slash = strrchr(destination, '/');
    int length = folder ? snprintf(file->folder, PATH_MAX, "%s", folder)
                        : snprintf(file->folder, PATH_MAX, "%.*s.",
                                   slash ? (int)(slash - destination) + 1 : 0, destination);
    if (length >= PATH_MAX ||
        snprintf(file->destination, PATH_MAX, "%s", destination) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return NULL;
    }
    if (access("/proc/self/fd", F_OK) == 0)
        file->fd = open(file->folder, O_RDWR | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    if (file->fd < 0 && !take_name(file))
        return NULL;
    *fd = file->fd;
    return file;
}

struct pk_tempfile *pk_tempfile_create_named(const char *suffix, int *fd, const char **path)
{
    struct pk_tempfile *file = free_entry();
    char folder[PATH_MAX];
    if (!file || !realpath(pk_temporary_folder(), folder))
        return NULL;
    snprintf(file->path, sizeof file->path, "%s/profkit-XXXXXX%s", folder, suffix);
    *fd = file->fd = mkostemps(file->path, (int)strlen(suffix), O_CLOEXEC);
    *path = file->path;
    file->may_be_named = file->fd >= 0;
    return file->fd >= 0 ? file : NULL;
}

static void remove_name(struct pk_tempfile *file)
{
    if (file->may_be_named)
        unlink(file->path);
    file->may_be_named = false;
}

int pk_tempfile_commit(struct pk_tempfile *file)
{
    int failure = file->may_be_named || take_name(file) ? 0 : errno;
    if (close(file->fd) != 0 && !failure)
        failure = errno;
    file->fd = -1;
    if (!failure && rename(file->path, file->destination) != 0)
        failure = errno;
    if (failure)
        remove_name(file);
    file->may_be_named = false;
    return failure;
}

void pk_tempfile_discard(struct pk_tempfile *file)
{
    remove_name(file);
    close(file->fd);
    file->fd = -1;
}

void pk_tempfile_remove_all(void)
{
    for (struct pk_tempfile *file = all_files; file; file = file->next)
        remove_name(file);
}
