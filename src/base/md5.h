#ifndef PK_BASE_MD5_H
#define PK_BASE_MD5_H

#include "base/text.h"

/* The digest as one number, with its first byte highest. */
pk_u128 pk_whole_md5(struct pk_text text);
/* The first eight bytes of NAME's MD5 digest, little-endian: LLVM's GUID. */
uint64_t pk_md5(struct pk_text name);

#endif
