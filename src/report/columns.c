#include "report/columns.h"

#include "base/escape.h"

void pk_put_column(struct pk_buffer *out, const char *text, size_t width)
{
    pk_put_blanks(out, 2 + width - PK_MIN(width, strlen(text)));
    pk_put_string(out, text);
}

/* "%.2f%%", which printf would make the larger part of --detail's time. */
void pk_put_share(struct pk_buffer *out, uint64_t part, uint64_t whole)
{
    if ((pk_u128)part * 20001 < whole) { /* as in nearly every row of a long report */
        pk_put_string(out, "    0.00%");
        return;
    }
    uint64_t hundredths = (uint64_t)(int64_t)(PK_MIN(pk_percent(part, whole), 1e15) * 100 + 0.5);
    char *at = pk_buffer_reserve(out, PK_BLANK_BLOCK + PK_SHARE_WIDTH + PK_MAX_DECIMAL);
    at = pk_encode_blanks(at, 2 + (size_t)(hundredths < 10000) + (hundredths < 1000));
    at = pk_encode_short_decimal(at, hundredths / 100);
    at[0] = '.';
    at[1] = (char)('0' + hundredths / 10 % 10);
    at[2] = (char)('0' + hundredths % 10);
    at[3] = '%';
    pk_buffer_commit(out, at + 4);
}

void pk_put_count(struct pk_buffer *out, uint64_t count, size_t width)
{
    char *at = pk_buffer_reserve(out, 2 + width + PK_BLANK_BLOCK + PK_MAX_GROUPED);
    at = pk_encode_blanks(at, 2 + width - PK_MIN(width, pk_grouped_width(count)));
    pk_buffer_commit(out, pk_encode_grouped(at, count));
}

size_t pk_count_width(uint64_t largest, const char *heading)
{
    size_t width = pk_grouped_width(largest);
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
    pk_put_string(out, separator);
    pk_put_grouped(out, count);
    pk_put_char(out, ' ');
    pk_put_string(out, noun);
    pk_put_string(out, pk_plural(count));
}

void pk_put_words(struct pk_buffer *out, const pk_strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        pk_put_format(out, "%s%s", i ? ", " : "", words->items[i]);
    pk_put_string(out, words->count ? "" : "none");
}
