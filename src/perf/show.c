#include "perf/show.h"

#include "base/escape.h"
#include "base/sort.h"
#include "report/hot_table.h"

struct report {
    const char *path;
    const struct pk_recording_stats *stats;
    PK_VECTOR(struct pk_mapped_file) binaries; /* those with samples, the most first */
    size_t listed;
    uint64_t unmapped;
};

PK_ORDER(compare_binaries, struct pk_mapped_file,
         PK_THEN(PK_FALLING(samples), pk_text_compare(a->path, b->path)));

static void rank_binaries(struct report *report)
{
    const struct pk_mapped_files *files = report->stats->files;
    report->unmapped = report->stats->samples;
    for (size_t i = 0; i < files->list.count; i++) {
        const struct pk_mapped_file *file = &files->list.items[i];
        if (file->samples)
            *pk_vector_add(&report->binaries) = *file;
        report->unmapped -= PK_MIN(report->unmapped, file->samples);
    }
    pk_sort(report->binaries.items, report->binaries.count, sizeof *report->binaries.items,
            compare_binaries);
}

static void put_totals(struct pk_buffer *text, const struct pk_style *style,
                       const struct report *report)
{
    const struct pk_recording_stats *stats = report->stats;
    pk_put_path(text, style, report->path);
    pk_put_format(text, ": %s", stats->format);
    if (stats->architecture) {
        pk_put_string(text, ", ");
        pk_put_printable(text, pk_text_of(stats->architecture));
    }
    if (stats->trace)
        pk_put_format(text, ", with %s trace", stats->trace);
    pk_put_format(text, "%s\n  samples        %s\n  branch stacks  %s",
                  stats->is_cut_short ? ", cut short" : "", pk_grouped(stats->samples).text,
                  pk_grouped(stats->branch_stacks).text);
    if (stats->branch_stacks)
        pk_put_format(text, ", of %.1f branches on average",
                      (double)stats->branches / (double)stats->branch_stacks);
    pk_put_format(text, "\n  call chains    %s\n  lost samples   %s\n",
                  pk_grouped(stats->call_chains).text, pk_grouped(stats->lost).text);
    if (report->unmapped)
        pk_put_format(text, "  unmapped       %s, in no recorded mapping\n",
                      pk_grouped(report->unmapped).text);
}

static void write_text(struct pk_output *output, const struct report *report)
{
    const struct pk_recording_stats *stats = report->stats;
    struct pk_style style = pk_style_for(output);
    struct pk_buffer *text = &output->buffer;
    put_totals(text, &style, report);
    if (!stats->samples)
        return;

    /* Events stay in the order of the recording, so their bars are of all samples. */
    struct pk_hot_table events = {output,
                                  &style,
                                  stats->events.count,
                                  .largest = stats->samples,
                                  .whole = stats->samples,
                                  .limit = UINT64_MAX};
    pk_hot_table_begin(&events, "Samples", "Event");
    for (size_t i = 0; i < events.rows && pk_hot_table_row(&events, stats->events.items[i].samples);
         i++) {
        const char *name = stats->events.items[i].name;
        pk_put_printable(text, pk_text_of(*name ? name : "(not named)"));
        pk_put_char(text, '\n');
    }

    const struct pk_mapped_file *files = report->binaries.items;
    struct pk_hot_table binaries = {output,
                                    &style,
                                    report->binaries.count,
                                    .largest = report->listed ? files->samples : 0,
                                    .sum = stats->samples - report->unmapped,
                                    .whole = stats->samples,
                                    .limit = report->listed};
    pk_hot_table_begin(&binaries, "Samples", "Binary");
    for (size_t i = 0; i < report->listed && pk_hot_table_row(&binaries, files[i].samples); i++) {
        pk_put_printable(text, files[i].path);
        if (files[i].build_id.size)
            pk_put_format(text, "  %s%s%s", style.dim, pk_recorded_id_text(&files[i].build_id).text,
                          style.reset);
        pk_put_char(text, '\n');
    }
    pk_hot_table_end(&binaries, "file");
}

static void write_document(struct pk_document *document, const struct report *report)
{
    const struct pk_recording_stats *stats = report->stats;
    pk_document_map(document, NULL);
    pk_document_string(document, "format", stats->format);
    if (stats->architecture)
        pk_document_string(document, "architecture", stats->architecture);
    pk_document_bool(document, "cut_short", stats->is_cut_short);
    pk_document_bool(document, "hardware_trace", stats->trace);
    pk_document_number(document, "samples", stats->samples);
    pk_document_number(document, "branch_stacks", stats->branch_stacks);
    pk_document_number(document, "branches", stats->branches);
    pk_document_number(document, "call_chains", stats->call_chains);
    pk_document_number(document, "lost_samples", stats->lost);
    pk_document_number(document, "unmapped_samples", report->unmapped);

    pk_document_table(document, "events binaries", "list name path build_id samples percent");
    pk_document_list(document, "events");
    for (size_t i = 0; i < stats->events.count; i++) {
        pk_document_map(document, NULL);
        pk_document_string(document, "name", stats->events.items[i].name);
        pk_document_number(document, "samples", stats->events.items[i].samples);
        pk_document_end(document);
    }
    pk_document_end(document);

    pk_document_list(document, "binaries");
    for (size_t i = 0; i < report->listed; i++) {
        const struct pk_mapped_file *file = &report->binaries.items[i];
        pk_document_map(document, NULL);
        pk_document_text(document, "path", file->path);
        if (file->build_id.size)
            pk_document_string(document, "build_id", pk_recorded_id_text(&file->build_id).text);
        pk_document_number(document, "samples", file->samples);
        pk_document_real(document, "percent", pk_percent(file->samples, stats->samples));
        pk_document_end(document);
    }
    pk_document_end(document);
    pk_document_end(document);
    pk_document_free(document);
}

void pk_report_recording(struct pk_output *output, enum pk_report_format format, const char *path,
                         const struct pk_recording_stats *stats, uint64_t limit)
{
    struct report report = {.path = path, .stats = stats};
    rank_binaries(&report);
    report.listed = (size_t)PK_MIN(limit, report.binaries.count);
    if (format == PK_REPORT_TEXT)
        write_text(output, &report);
    else
        write_document(pk_document_new(output, format), &report);
    pk_vector_fini(&report.binaries);
}
