#include "base/md5.h"

#include <endian.h>
#include <md5.h>

uint64_t pk_md5(struct pk_text name)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)name.start, name.length);
    MD5Final(digest, &state);
    uint64_t value;
    memcpy(&value, digest, sizeof value);
    return le64toh(value);
}
