/* The code that .eh_frame describes. Each FDE covers a function, even one without a symbol. */
#ifndef PK_OBJECT_EH_FRAME_H
#define PK_OBJECT_EH_FRAME_H

#include "object/binary.h"

/*
 * Appends the extent of each FDE. SECTION is the contents, which are loaded at ADDRESS, of a
 * little-endian, 64-bit binary at PATH.
 */
PK_MUST_USE struct pk_error *pk_read_fdes(struct pk_text section, uint64_t address,
                                          const char *path, pk_extents *into);

#endif
