/* Where distributions and debuggers keep the debug file of a build. */
#ifndef PK_OBJECT_DEBUG_PATHS_H
#define PK_OBJECT_DEBUG_PATHS_H

#include <unistd.h>

#include "base/buffer.h"
#include "base/vector.h"

#define PK_DEBUG_ROOT "/usr/lib/debug"

/*
 * Looks for FOLDER/.build-id/ab/cdef.debug in each of FOLDERS, or without any in PK_DEBUG_ROOT.
 * Returns whether it exists. PATH gets the last that was tried.
 */
static inline bool pk_find_by_build_id(struct pk_buffer *path, struct pk_text id,
                                       const pk_strings *folders)
{
    for (size_t i = 0; i < PK_MAX(folders->count, 1); i++) {
        path->size = 0;
        pk_put_format(path, "%s/.build-id/", folders->count ? folders->items[i] : PK_DEBUG_ROOT);
        for (size_t byte = 0; byte < id.length; byte++)
            pk_put_format(path, "%02x%s", (uint8_t)id.start[byte], byte ? "" : "/");
        pk_put_string(path, ".debug");
        if (access(pk_buffer_string(path), F_OK) == 0)
            return true;
    }
    return false;
}

#endif
