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

bool pk_weight_parse(struct pk_text text, struct pk_ratio *weight)
{
    const char *at = text.start, *end = pk_text_end(text);
    if (!memchr(at, '/', text.length))
        return pk_ratio_parse(text, weight);
    return pk_scan_decimal(&at, end, &weight->numerator) && pk_scan_literal(&at, end, "/") &&
           pk_text_to_u64(pk_text_between(at, end), &weight->denominator) && weight->denominator;
}

/* -1 unless UNIT is a power of ten. */
static int decimals_of(uint64_t unit)
{
    int decimals = 0;
    for (; unit % 10 == 0; unit /= 10)
        decimals++;
    return unit == 1 && decimals <= MAX_DECIMALS ? decimals : -1;
}

bool pk_ratio_is_decimal(struct pk_ratio ratio)
{
    return ratio.numerator && decimals_of(ratio.denominator) >= 0;
}

void pk_put_weight(struct pk_buffer *out, struct pk_ratio weight)
{
    if (!pk_ratio_is_decimal(weight)) {
        pk_put_format(out, "%" PRIu64 "/%" PRIu64, weight.numerator, weight.denominator);
        return;
    }
    pk_put_decimal(out, weight.numerator / weight.denominator);
    if (weight.denominator > 1)
        pk_put_format(out, ".%0*" PRIu64, decimals_of(weight.denominator),
                      weight.numerator % weight.denominator);
}
