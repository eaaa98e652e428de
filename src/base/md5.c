#include "base/md5.h"

#include <md5.h>

#include "base/byte_order.h"

pk_u128 pk_whole_md5(struct pk_text text)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)text.start, text.length);
    MD5Final(digest, &state);
    return (pk_u128)pk_load_u64(digest, PK_BIG_ENDIAN) << 64 |
           pk_load_u64(digest + 8, PK_BIG_ENDIAN);
}

uint64_t pk_md5(struct pk_text name)
{
    return __builtin_bswap64((uint64_t)(pk_whole_md5(name) >> 64));
}
