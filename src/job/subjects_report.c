#include "base/escape.h"
#include "job/subjects.h"
#include "report/columns.h"

/* The files without a profile that the table names. The others share a row. */
enum { LISTED_OTHERS = 5 };

struct table {
    struct pk_buffer *out;
    uint64_t whole;
    size_t width;
};

/* USED is NULL for a file that is not profiled. */
static void put_row(const struct table *table, uint64_t samples, const uint64_t *used,
                    struct pk_text name)
{
    pk_put_count(table->out, samples, table->width);
    pk_put_share(table->out, samples, table->whole);
    pk_put_column(table->out, used ? pk_grouped(*used).text : "-", table->width);
    pk_put_string(table->out, "  ");
    pk_put_printable(table->out, name);
}

static void put_subject(const struct table *table, const struct pk_subject *subject,
                        uint64_t samples)
{
    uint64_t used = subject->error ? 0 : subject->account.samples[PK_USED];
    put_row(table, samples, &used, pk_text_of(subject->path));
    pk_put_string(table->out, subject->error ? " (no profile)" : " -> ");
    if (!subject->error)
        pk_put_printable(table->out, pk_text_of(subject->output));
    pk_put_char(table->out, '\n');
}

static void put_rest(const struct table *table, uint64_t samples, const char *what)
{
    if (!samples)
        return;
    put_row(table, samples, NULL, pk_text_of(what));
    pk_put_char(table->out, '\n');
}

void pk_report_subjects(struct pk_output *output, const struct pk_subjects *subjects,
                        const struct pk_recordings *recordings)
{
    struct pk_style style = pk_style_for(output);
    struct pk_accounting account = pk_recordings_account(recordings, 0);
    uint64_t whole = pk_accounting_total(&account);
    struct table table = {&output->buffer, whole, pk_count_width(whole, "Samples")};
    pk_put_style(table.out, style.bold);
    pk_put_column(table.out, "Samples", table.width);
    pk_put_column(table.out, "Share", PK_SHARE_WIDTH);
    pk_put_column(table.out, "Used", table.width);
    pk_put_format(table.out, "  Binary%s\n", style.reset);

    const pk_sampled_files *files = pk_recordings_files(recordings);
    uint64_t unchosen =
        pk_saturating_add(account.samples[PK_OTHER_EVENT], account.samples[PK_OTHER_PROCESS]);
    uint64_t unlisted = 0, left = whole - PK_MIN(whole, unchosen);
    for (size_t i = 0, others = 0; i < files->count; i++) {
        const struct pk_sampled_file *file = &files->items[i];
        left -= PK_MIN(left, file->samples);
        if (file->binary != PK_NONE && subjects->list.items[file->binary]->is_tried)
            put_subject(&table, subjects->list.items[file->binary], file->samples);
        else if (file->samples && others++ < LISTED_OTHERS)
            put_rest(&table, file->samples, file->path.start);
        else
            pk_add_to(&unlisted, file->samples);
    }
    put_rest(&table, unlisted, "(other files)");
    put_rest(&table, left, "(in no recorded mapping)");
    put_rest(&table, unchosen, "(other events and processes)");
}
