#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* After a failed call on FD: whether to try again, which is once FD is ready for EVENTS. */
static bool may_retry(int fd, short events)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) >= 0 || errno == EINTR;
}

ssize_t pk_read_some(int fd, void *into, size_t size)
{
    ssize_t count;
    while ((count = read(fd, into, size)) < 0 && may_retry(fd, POLLIN))
        continue;
    return count;
}

int pk_write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, bytes + done, size - done);
        if (count < 0 && !may_retry(fd, POLLOUT))
            return errno;
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

int pk_overwrite(int into, int from)
{
    off_t size = lseek(from, 0, SEEK_END);
    if (size < 0)
        return errno;
    if (size && fallocate(into, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
        return errno;
    for (off_t done = 0; done < size;) {
        ssize_t count = sendfile(into, from, &done, (size_t)(size - done));
        if (count <= 0)
            return count ? errno : EIO;
    }
    return ftruncate(into, size) == 0 ? 0 : errno;
}

/* With the usual 64 KiB, both ends spend most of their time waking each other. */
void pk_widen_pipe(int fd)
{
    enum { PIPE_BYTES = 256 << 10 };
    int size = fcntl(fd, F_GETPIPE_SZ);
    if (size > 0 && size < PIPE_BYTES)
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}
