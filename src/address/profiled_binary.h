/* What a reader of recordings needs to know of the binary being profiled. */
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
    const uint8_t *build_id;
    size_t build_id_size; /* 0 if it has none */
    const struct pk_segment *segments;
    size_t segment_count;
    /*
     * The values of the symbols _text and _stext, or 0. A recording places a kernel by one of them,
     * not by file offset.
     */
    uint64_t text_symbol, stext_symbol;
};

#endif
