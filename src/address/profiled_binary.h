/* What a reader of recordings needs to know of a binary that is being profiled. */
#ifndef PK_ADDRESS_PROFILED_BINARY_H
#define PK_ADDRESS_PROFILED_BINARY_H

#include "base/compiler.h"

/* An executable PT_LOAD: p_vaddr, p_offset and p_filesz. */
struct pk_segment {
    uint64_t address, offset, size;
};

/* Borrows all that it points to. */
struct pk_profiled_binary {
    const char *path;
    const char *real_path; /* with links followed, as the kernel reports it; may be NULL */
    const uint8_t *build_id;
    size_t build_id_size; /* 0 if it has none */
    const struct pk_segment *segments;
    size_t segment_count;
    uint64_t load_address; /* of its first PT_LOAD, executable or not */
    /* Values of _text and _stext, or 0. Recordings place a kernel by these, not by file offset. */
    uint64_t text_symbol, stext_symbol;
    bool is_kernel;     /* whatever its name */
    bool is_library;    /* so a process may unload it, of which perf records nothing */
    bool needs_id;      /* a mapped file's name is not enough to be taken for it */
    void *sink_context; /* for its samples */
};

#endif
