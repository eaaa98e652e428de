#include "report/columns.h"

#include "base/escape.h"

PK_INLINE void put_aligned(struct pk_buffer *out, struct pk_text text, size_t width)
{
    char *at = pk_buffer_reserve(out, 2 + width + PK_BLANK_BLOCK + text.length);
    at = pk_encode_blanks(at, 2 + width - PK_MIN(width, text.length));
    pk_buffer_commit(out, pk_encode_short_text(at, text));
}

void pk_put_column(struct pk_buffer *out, const char *text, size_t width)
{
    put_aligned(out, pk_text_of(text), width);
}

/* "%.2f%%", which printf would make the larger part of --detail's time. */
void pk_put_share(struct pk_buffer *out, uint64_t part, uint64_t whole)
{
    double percent = pk_percent(part, whole);
    uint64_t hundredths = (uint64_t)(PK_MIN(percent, 1e15) * 100 + 0.5);
    char text[PK_MAX_DECIMAL + 4], *end = pk_encode_decimal(text, hundredths / 100);
    *end++ = '.';
    *end++ = (char)('0' + hundredths / 10 % 10);
    *end++ = (char)('0' + hundredths % 10);
    *end++ = '%';
    put_aligned(out, pk_text_between(text, end), PK_SHARE_WIDTH);
}

void pk_put_count(struct pk_buffer *out, uint64_t count, size_t width)
{
    char text[PK_MAX_GROUPED];
    put_aligned(out, pk_text_between(text, pk_encode_grouped(text, count)), width);
}

size_t pk_count_width(uint64_t largest, const char *heading)
{
    size_t width = strlen(pk_grouped(largest).text);
    return PK_MAX(width, strlen(heading));
}

void pk_put_omission(struct pk_buffer *out, const struct pk_style *style,
                     struct pk_omission omitted)
{
    if (!omitted.rows)
        return;
    pk_put_string(out, style->dim);
    pk_put_share(out, omitted.part, omitted.whole);
    pk_put_format(out, " in %s more %s%s; see %s%s\n", pk_grouped(omitted.rows).text, omitted.noun,
                  pk_plural(omitted.rows), omitted.by_percent ? "--min-percent" : "--topn",
                  style->reset);
}

void pk_put_path(struct pk_buffer *out, const struct pk_style *style, const char *path)
{
    pk_put_string(out, style->bold);
    pk_put_printable(out, pk_text_of(path));
    pk_put_string(out, style->reset);
}

void pk_put_label(struct pk_buffer *out, const struct pk_style *style, const char *label)
{
    pk_put_format(out, "\n  %s%-13s%s", style->dim, label, style->reset);
}

void pk_put_counted(struct pk_buffer *out, const char *separator, uint64_t count, const char *noun)
{
    pk_put_format(out, "%s%s %s%s", separator, pk_grouped(count).text, noun, pk_plural(count));
}

void pk_put_words(struct pk_buffer *out, const pk_strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        pk_put_format(out, "%s%s", i ? ", " : "", words->items[i]);
    pk_put_string(out, words->count ? "" : "none");
}
