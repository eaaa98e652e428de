#include "base/ratio.h"

enum { MAX_DECIMALS = 18 };

bool pk_ratio_parse(struct pk_text text, struct pk_ratio *ratio)
{
    const char *at = text.start, *end = pk_text_end(text);
    *ratio = (struct pk_ratio){0, 1};
    if (!pk_text_starts_with(text, ".") && !pk_scan_decimal(&at, end, &ratio->numerator))
        return false;
    if (at < end && *at++ != '.')
        return false;
    while (end > at && end[-1] == '0')
        end--;
    if (end - at > MAX_DECIMALS)
        return false;
    for (; at < end; at++) {
        pk_u128 numerator = (pk_u128)ratio->numerator * 10 + (unsigned)(*at - '0');
        if (!pk_is_digit(*at) || numerator > UINT64_MAX)
            return false;
        *ratio = (struct pk_ratio){(uint64_t)numerator, ratio->denominator * 10};
    }
    return ratio->numerator > 0;
}
