#include "report/hot_table.h"

#include "base/saturate.h"

enum { BAR_WIDTH = 10 };

void pk_hot_table_begin(struct pk_hot_table *table, const char *count_heading,
                        const char *name_heading)
{
    table->count_width = pk_count_width(table->largest, count_heading);
    if (table->rows && table->limit)
        pk_put_format(&table->output->buffer, "\n%s  %*s  %*s  %s%s\n", table->style->bold,
                      PK_SHARE_WIDTH + (table->omits_bars ? 0 : 1 + BAR_WIDTH),
                      table->omits_bars ? "Share" : "Share of the total", (int)table->count_width,
                      count_heading, name_heading, table->style->reset);
}

static void put_bar(struct pk_buffer *out, const struct pk_style *style, double percent)
{
    size_t filled = (size_t)(PK_MIN(percent, 100) * BAR_WIDTH / 100 + 0.5);
    pk_put_char(out, ' ');
    pk_put_style(out, style->hot);
    for (size_t i = 0; i < filled; i++)
        pk_put_string(out, style->unicode ? "\u2588" : "#");
    pk_put_style(out, style->reset);
    pk_put_blanks(out, BAR_WIDTH - filled);
}

bool pk_hot_table_admit(struct pk_hot_table *table, uint64_t count)
{
    if (table->shown == table->limit || pk_percent(count, table->whole) < table->min_percent)
        return false;
    table->shown++;
    pk_add_to(&table->shown_sum, count);
    return true;
}

void pk_hot_table_put_figures(const struct pk_hot_table *table, struct pk_buffer *out,
                              uint64_t count)
{
    pk_put_share(out, count, table->whole);
    if (!table->omits_bars)
        put_bar(out, table->style, pk_percent(count, table->largest));
    pk_put_count(out, count, table->count_width);
    pk_put_string(out, "  ");
}

bool pk_hot_table_row(struct pk_hot_table *table, uint64_t count)
{
    pk_output_drain(table->output);
    if (table->output->failure || !pk_hot_table_admit(table, count))
        return false;
    pk_hot_table_put_figures(table, &table->output->buffer, count);
    return true;
}

void pk_hot_table_end(const struct pk_hot_table *table, const char *noun)
{
    if (table->limit)
        pk_put_omission(&table->output->buffer, table->style,
                        (struct pk_omission){table->rows - table->shown, noun,
                                             pk_saturating_subtract(table->sum, table->shown_sum),
                                             table->whole, table->shown < table->limit});
}
