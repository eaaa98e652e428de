#include "base/text.h"

struct pk_text pk_text_trim(struct pk_text text)
{
    const char *start = text.start, *end = pk_text_end(text);
    while (start < end && pk_is_blank(*start))
        start++;
    while (end > start && pk_is_blank(end[-1]))
        end--;
    return pk_text_between(start, end);
}

struct pk_text pk_text_skip_bom(struct pk_text text)
{
    if (!pk_text_starts_with(text, "\xef\xbb\xbf"))
        return text;
    return pk_text_between(text.start + 3, pk_text_end(text));
}

size_t pk_utf8_length(struct pk_text text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.start;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}
