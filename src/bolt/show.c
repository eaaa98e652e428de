#include "bolt/show.h"

#include "base/escape.h"
#include "base/saturate.h"
#include "base/sort.h"
#include "bolt/text.h"
#include "names/fitting.h"
#include "report/hot_table.h"

/* A function of fdata, or a record of a pre-aggregated file, which names no functions. */
struct row {
    pk_name name;
    pk_name symbol;                      /* of a listed function, among the report's symbols */
    const struct pk_bolt_record *record; /* NULL for a function */
    uint64_t count, mispredicted;
};

struct report {
    const struct pk_bolt_profile *profile;
    const struct pk_report_options *options;
    const char *title;
    bool is_fdata;
    uint64_t whole; /* the samples of the input, before any patterns */
    uint64_t count, mispredicted, memory_accesses;
    PK_VECTOR(struct row) rows; /* the hottest first */
    size_t listed;
    struct pk_names symbols; /* of the listed functions */
    struct pk_speller speller;
};

static void add_record(struct report *report, pk_name first, const struct pk_bolt_record *record)
{
    if (record->key.types[0] == PK_FDATA_MEMORY) {
        pk_add_to(&report->memory_accesses, record->count);
        return;
    }
    if (!report->is_fdata)
        *pk_vector_add(&report->rows) = (struct row){.name = first, .record = record};
    struct row *row = report->is_fdata ? &report->rows.items[pk_fdata_owner(first, record)]
                                       : pk_vector_last(&report->rows);
    pk_add_to(&row->count, record->count);
    pk_add_to(&row->mispredicted, record->mispredicted);
    pk_add_to(&report->count, record->count);
    pk_add_to(&report->mispredicted, record->mispredicted);
}

PK_ORDER(compare_rows, struct row, PK_FALLING(count));

static void rank(struct report *report)
{
    const struct pk_bolt_profile *profile = report->profile;
    for (pk_name name = 0; report->is_fdata && name < profile->groups.count; name++)
        *pk_vector_add(&report->rows) = (struct row){.name = name};
    for (pk_name name = 0; name < profile->groups.count; name++)
        for (size_t i = 0; i < profile->groups.items[name].records.count; i++)
            add_record(report, name, &profile->groups.items[name].records.items[i]);
    pk_sort(report->rows.items, report->rows.count, sizeof *report->rows.items, compare_rows);
    while (report->rows.count && !pk_vector_last(&report->rows)->count)
        report->rows.count--;
    report->listed =
        (size_t)PK_MIN(pk_report_rows(report->options, PK_SCREEN_ROWS), report->rows.count);
    for (size_t i = 0; i < report->listed; i++) {
        struct row *row = &report->rows.items[i];
        row->symbol = pk_names_intern_verbatim(
            &report->symbols, pk_fdata_symbol(pk_name_text(&profile->names, row->name)));
    }
    report->speller = pk_speller_of(&report->symbols, report->options->demangle ? PK_DEMANGLED : 0);
}

/* Replaces the contents of LABEL. A function's name is shortened if it does not fit ROOM. */
static struct pk_text describe(struct pk_buffer *label, const struct report *report,
                               const struct row *row, size_t room)
{
    label->size = 0;
    if (row->record) {
        pk_put_bolt_record(label, report->profile, row->name, row->record);
        return pk_buffer_text(label);
    }
    struct pk_text name = pk_name_text(&report->profile->names, row->name);
    pk_spell_name(label, &report->speller, row->symbol);
    pk_put_text(label, pk_text_between(pk_text_end(pk_fdata_symbol(name)), pk_text_end(name)));
    if (label->size > room) {
        label->size = 0;
        pk_fit_name(label, &report->speller, row->symbol, room);
    }
    return pk_buffer_text(label);
}

static void put_totals(struct pk_buffer *text, const struct pk_style *style,
                       const struct report *report)
{
    const struct pk_bolt_header *header = &report->profile->header;
    pk_put_path(text, style, report->title);
    pk_put_format(text, ": BOLT profile, %s%s\n", pk_bolt_form_name(header->form),
                  header->is_bolted ? ", from a binary that BOLT had rewritten" : "");
    if (header->event) {
        pk_put_string(text, "  event            ");
        pk_put_printable(text, pk_text_of(header->event));
        pk_put_char(text, '\n');
    }
    if (report->is_fdata)
        pk_put_format(text, "  functions        %s\n", pk_grouped(report->rows.count).text);
    pk_put_format(text, "  records          %s\n  samples          %s\n",
                  pk_grouped(pk_bolt_record_count(report->profile)).text,
                  pk_grouped(report->count).text);
    if (report->whole != report->count)
        pk_put_format(text, "  whole input      %s, which the shares are of\n",
                      pk_grouped(report->whole).text);
    if (report->mispredicted)
        pk_put_format(text, "  mispredicted     %s\n", pk_grouped(report->mispredicted).text);
    if (report->memory_accesses)
        pk_put_format(text, "  memory accesses  %s\n", pk_grouped(report->memory_accesses).text);
}

static void write_text(struct pk_output *output, const struct report *report,
                       struct pk_buffer *label)
{
    struct pk_style style = pk_style_for(output);
    struct pk_buffer *text = &output->buffer;
    put_totals(text, &style, report);
    const struct row *rows = report->rows.items;
    struct pk_hot_table table = {output,
                                 &style,
                                 report->rows.count,
                                 .largest = report->listed ? rows->count : 0,
                                 .sum = report->count,
                                 .whole = report->whole,
                                 .limit = report->listed};
    pk_hot_table_begin(&table, "Samples", report->is_fdata ? "Function" : "Record");
    for (size_t i = 0; i < report->listed && pk_hot_table_row(&table, rows[i].count); i++) {
        pk_put_printable(text, describe(label, report, &rows[i], pk_room_in_row(text, &style, 0)));
        pk_put_char(text, '\n');
    }
    pk_hot_table_end(&table, report->is_fdata ? "function" : "record");
}

static void write_document(struct pk_document *document, const struct report *report,
                           struct pk_buffer *label)
{
    const struct pk_bolt_header *header = &report->profile->header;
    pk_document_map(document, NULL);
    pk_document_string(document, "format", report->is_fdata ? "fdata" : "preagg");
    pk_document_bool(document, "has_branches",
                     header->form == PK_FDATA_BRANCHES || header->form == PK_PREAGG_BRANCHES);
    pk_document_bool(document, "boltedcollection", header->is_bolted);
    if (header->event)
        pk_document_string(document, "event", header->event);
    pk_document_number(document, "records", pk_bolt_record_count(report->profile));
    pk_document_number(document, "samples", report->count);
    pk_document_number(document, "input_samples", report->whole);
    pk_document_number(document, "mispredicted", report->mispredicted);
    pk_document_number(document, "memory_accesses", report->memory_accesses);
    pk_document_table(document, "functions hottest_records", "%s samples mispredicted",
                      report->is_fdata ? "name" : "record");
    pk_document_list(document, report->is_fdata ? "functions" : "hottest_records");
    for (size_t i = 0; i < report->listed; i++) {
        const struct row *row = &report->rows.items[i];
        pk_document_map(document, NULL);
        pk_document_text(document, report->is_fdata ? "name" : "record",
                         describe(label, report, row, SIZE_MAX));
        pk_document_number(document, "samples", row->count);
        pk_document_number(document, "mispredicted", row->mispredicted);
        pk_document_end(document);
    }
    pk_document_end(document);
    pk_document_end(document);
    pk_document_free(document);
}

void pk_bolt_show(struct pk_output *output, const struct pk_bolt_profile *profile, uint64_t whole,
                  const char *title, const struct pk_report_options *options)
{
    struct report report = {.profile = profile,
                            .options = options,
                            .title = title,
                            .whole = whole,
                            .is_fdata = pk_bolt_is_fdata(profile->header.form)};
    struct pk_buffer label = {0};
    rank(&report);
    if (options->format == PK_REPORT_TEXT)
        write_text(output, &report, &label);
    else
        write_document(pk_document_new(output, options->format), &report, &label);
    pk_buffer_fini(&label);
    pk_speller_fini(&report.speller);
    pk_names_fini(&report.symbols);
    pk_vector_fini(&report.rows);
}
