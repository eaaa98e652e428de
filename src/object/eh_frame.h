/* The code that .eh_frame describes. Each of its FDEs covers a function, even one without a symbol.
 */
#ifndef PK_OBJECT_EH_FRAME_H
#define PK_OBJECT_EH_FRAME_H

#include "object/binary.h"

/* Appends the extent of each FDE of a little-endian, 64-bit binary, and sorts INTO. */
PK_MUST_USE struct pk_error *pk_read_fdes(const struct pk_binary *binary, pk_extents *into);

#endif
