#include "base/links.h"

#include <limits.h>
#include <unistd.h>

bool pk_follow_link(struct pk_buffer *path)
{
    char link[PATH_MAX];
    ssize_t length = readlink(pk_buffer_string(path), link, sizeof link);
    if (length <= 0)
        return false;
    const char *slash = strrchr(path->data, '/');
    path->size = link[0] != '/' && slash ? (size_t)(slash - path->data) + 1 : 0;
    pk_put_bytes(path, link, (size_t)length);
    return true;
}
