/*
 * Preloaded by faults.bats, so that each fault strikes at a known moment:
 *
 *   FAULT_DISK_FULL    writes to a file fail with ENOSPC, after a first byte
 *   FAULT_SIGNAL=N     signal N arrives after the first byte written to a file
 *   FAULT_NO_TMPFILE   the file system has no O_TMPFILE
 *   FAULT_NO_SYNC      flushing a file to its disk fails with EIO
 *   FAULT_NO_RENAME=N  renaming fails with errno N
 *   FAULT_SHRINK=PATH  that file is cut short once reading has begun
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHRUNK_BYTES = 2200 };

ssize_t write(int fd, const void *bytes, size_t size)
{
    const char *signal_number = getenv("FAULT_SIGNAL");
    if (fd <= STDERR_FILENO || size == 0 || !(signal_number || getenv("FAULT_DISK_FULL")))
        return syscall(SYS_write, fd, bytes, size);
    if (lseek(fd, 0, SEEK_CUR) == 0)
        return syscall(SYS_write, fd, bytes, 1);
    if (signal_number)
        raise(atoi(signal_number));
    errno = ENOSPC;
    return -1;
}

int fdatasync(int fd)
{
    errno = EIO;
    return getenv("FAULT_NO_SYNC") ? -1 : (int)syscall(SYS_fdatasync, fd);
}

int rename(const char *from, const char *to)
{
    const char *failure = getenv("FAULT_NO_RENAME");
    errno = failure ? atoi(failure) : 0;
    return failure ? -1 : (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

static void shrink_if_begun(int fd)
{
    const char *path = getenv("FAULT_SHRINK");
    struct stat victim, opened;
    if (path && stat(path, &victim) == 0 && fstat(fd, &opened) == 0 &&
        victim.st_ino == opened.st_ino && lseek(fd, 0, SEEK_CUR) > 0 &&
        truncate(path, SHRUNK_BYTES) != 0)
        abort();
}

ssize_t read(int fd, void *bytes, size_t size)
{
    shrink_if_begun(fd);
    return syscall(SYS_read, fd, bytes, size);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    shrink_if_begun(fd);
    return syscall(SYS_pread64, fd, bytes, size, offset);
}

int open(const char *path, int flags, ...)
{
    int nameless = (flags & O_TMPFILE) == O_TMPFILE;
    if (nameless && getenv("FAULT_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list args;
    va_start(args, flags);
    int mode = nameless || flags & O_CREAT ? va_arg(args, int) : 0;
    va_end(args);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
