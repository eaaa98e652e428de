#include "stale/report.h"

#include "names/fitting.h"
#include "names/spelling.h"
#include "report/style.h"

static const char *const site_verdicts[] = {
    [PK_SITE_UNCHECKED] = "unchecked",
    [PK_SITE_RECOVERED] = "recovered",
    [PK_SITE_LOST] = "lost",
};

struct spelling {
    const struct pk_names *names;
    pk_name name;
};

static struct spelling new_name(const struct pk_matching *matching, pk_name name)
{
    return (struct spelling){&matching->build->names, matching->name_matches[name].function};
}

/* The binary spells out the hashes of the functions that it still has. */
static struct spelling old_name(const struct pk_matching *matching, pk_name name)
{
    const struct pk_name_match *name_match = &matching->name_matches[name];
    const struct pk_names *names = &matching->profile->names;
    if (pk_name_is_hash(names, name) && name_match->function != PK_NONE && !name_match->renamed)
        return new_name(matching, name);
    return (struct spelling){names, name};
}

struct page {
    const struct pk_staleness *staleness;
    const struct pk_staleness_report *report;
    struct pk_buffer *buffer;
    struct pk_style style;
    struct pk_speller profile_speller, binary_speller;
    struct pk_document *document;
};

/* Two decimals, but never 0.00% for something. */
static void put_share(const struct page *page, uint64_t samples)
{
    double percent = pk_percent(samples, page->staleness->samples);
    if (samples && percent < 0.005)
        pk_put_format(page->buffer, "%8s", "<0.01%");
    else
        pk_put_format(page->buffer, "%7.2f%%", percent);
}

static const struct pk_speller *speller_for(const struct page *page, struct spelling spelling)
{
    return spelling.names == page->binary_speller.names ? &page->binary_speller
                                                        : &page->profile_speller;
}

static void put_name(const struct page *page, struct spelling spelling)
{
    pk_spell_name(page->buffer, speller_for(page, spelling), spelling.name);
}

static void put_figure(const struct page *page, const char *label, struct pk_figure figure)
{
    pk_put_format(page->buffer, "  %-30s %9s %18s", label, pk_grouped(figure.count).text,
                  pk_grouped(figure.samples).text);
    put_share(page, figure.samples);
    pk_put_char(page->buffer, '\n');
}

static void put_heading(const struct page *page, const char *title, uint64_t count)
{
    pk_put_format(page->buffer, "%s%-32s %9s%s\n", page->style.bold, title, pk_grouped(count).text,
                  page->style.reset);
}

static void put_stale_share(const struct page *page, const char *label, uint64_t samples)
{
    pk_put_format(page->buffer, "%s%-21s%s", page->style.bold, label, page->style.reset);
    put_share(page, samples);
    pk_put_format(page->buffer, "  %s of a total of %s\n", pk_grouped(samples).text,
                  pk_grouped(page->staleness->samples).text);
}

static void put_figures(const struct page *page)
{
    const struct pk_staleness *staleness = page->staleness;
    const struct pk_figure *figures = staleness->figures;
    bool probes = staleness->matching->build->has_probes;
    put_stale_share(page, "Stale before matching", staleness->stale_before);
    put_stale_share(page, "Stale after matching", staleness->stale_after);
    pk_put_format(page->buffer, "\n%s%42s %18s %7s%s\n", page->style.dim, "Number", "Total",
                  "Share", page->style.reset);
    put_heading(page, "Functions", staleness->matching->flat_functions.count);
    put_figure(page, "missing from the binary", figures[PK_MISSING_FUNCTIONS]);
    put_figure(page, "renamed", figures[PK_RENAMED_FUNCTIONS]);
    if (probes) {
        put_figure(page, "checksum mismatch", figures[PK_CHANGED_CHECKSUMS]);
        put_figure(page, "  recovered",
                   pk_recovered(staleness, PK_CHANGED_CHECKSUMS, PK_OUTDATED_CHECKSUMS));
    }
    if (figures[PK_UNCHECKED_FUNCTIONS].count)
        put_figure(page, "unchecked", figures[PK_UNCHECKED_FUNCTIONS]);
    put_heading(page, "Call sites", staleness->site_count);
    put_figure(page, "mismatched", figures[PK_MISMATCHED_SITES]);
    put_figure(page, "  recovered", pk_recovered(staleness, PK_MISMATCHED_SITES, PK_LOST_SITES));
    if (figures[PK_UNCHECKED_SITES].count)
        put_figure(page, "unchecked", figures[PK_UNCHECKED_SITES]);
    if (figures[PK_MOVED_LINES].count || figures[PK_DROPPED_LINES].count) {
        pk_put_format(page->buffer, "%s%s%s\n", page->style.bold, probes ? "Probes" : "Lines",
                      page->style.reset);
        put_figure(page, "moved by matching", figures[PK_MOVED_LINES]);
        put_figure(page, "left without a place", figures[PK_DROPPED_LINES]);
    }
}

static void put_count(const struct page *page, uint64_t count, const char *noun, const char *state)
{
    if (count)
        pk_put_format(page->buffer, "%s %s%s %s, ", pk_grouped(count).text, noun, pk_plural(count),
                      state);
}

static void put_findings(const struct page *page, const struct pk_stale_function *row)
{
    const struct pk_matching *matching = page->staleness->matching;
    const char *line = matching->build->has_probes ? "probe" : "line";
    const uint64_t *counts = row->counts;
    if (counts[PK_MISSING_FUNCTIONS])
        pk_put_string(page->buffer, "missing, ");
    if (counts[PK_UNCHECKED_FUNCTIONS])
        pk_put_string(page->buffer, "unchecked, ");
    if (counts[PK_RENAMED_FUNCTIONS]) {
        pk_put_string(page->buffer, "renamed to ");
        put_name(page, new_name(matching, row->flat->name));
        pk_put_string(page->buffer, ", ");
    }
    if (counts[PK_CHANGED_CHECKSUMS])
        pk_put_format(page->buffer, "checksum %s, ",
                      counts[PK_OUTDATED_CHECKSUMS] ? "not recovered" : "recovered");
    put_count(page, counts[PK_MISMATCHED_SITES] - counts[PK_LOST_SITES], "call site", "recovered");
    put_count(page, counts[PK_LOST_SITES], "call site", "lost");
    put_count(page, counts[PK_UNCHECKED_SITES], "call site", "unchecked");
    if (!row->stale_before) {
        put_count(page, counts[PK_MOVED_LINES], line, "moved");
        put_count(page, counts[PK_DROPPED_LINES], line, "without a place");
    }
    page->buffer->size -= strlen(", ");
}

enum { ROW_INDENT = 18 };

static void put_site(const struct page *page, const struct pk_site *site)
{
    pk_put_repeated(page->buffer, ' ', ROW_INDENT + 2);
    pk_put_loc(page->buffer, site->from);
    if (site->verdict == PK_SITE_RECOVERED) {
        pk_put_string(page->buffer, " -> ");
        pk_put_loc(page->buffer, site->to);
    } else {
        pk_put_format(page->buffer, " %s", site_verdicts[site->verdict]);
    }
    for (uint32_t i = 0; i < site->callee_count; i++) {
        pk_put_string(page->buffer, i ? ", " : ": ");
        put_name(page, old_name(page->staleness->matching, site->callees[i].name));
    }
    pk_put_char(page->buffer, '\n');
}

static void put_row(const struct page *page, const struct pk_stale_function *row)
{
    put_share(page, row->stale_before);
    put_share(page, row->stale_after);
    pk_put_string(page->buffer, "  ");
    struct spelling name = old_name(page->staleness->matching, row->flat->name);
    pk_fit_name(page->buffer, speller_for(page, name), name.name,
                pk_room_in_row(page->buffer, &page->style, 0));
    pk_put_format(page->buffer, "  %s(", page->style.dim);
    put_findings(page, row);
    pk_put_format(page->buffer, ")%s\n", page->style.reset);
    for (size_t i = 0; page->report->detail && i < row->flat->sites.count; i++)
        if (row->flat->sites.items[i].verdict != PK_SITE_MATCHED)
            put_site(page, &row->flat->sites.items[i]);
}

static void put_limits(const struct page *page)
{
    const struct pk_figure *figures = page->staleness->figures;
    bool probes = page->staleness->matching->build->has_probes;
    pk_put_format(page->buffer, "\n%s", page->style.dim);
    if (figures[PK_UNCHECKED_FUNCTIONS].count)
        pk_put_format(page->buffer, "Unchecked functions have a symbol, but no %s to compare.\n",
                      probes ? "probes" : "debug information");
    if (figures[PK_UNCHECKED_SITES].count)
        pk_put_string(page->buffer, "Unchecked call sites are those that the optimiser may have "
                                    "removed or hidden.\n");
    pk_put_string(page->buffer,
                  probes ? "A checksum covers control flow: other edits show only where a callee "
                           "changed."
                         : "Lines have no checksum: an edit counts as stale only where it moved a "
                           "call.");
    pk_put_format(page->buffer, "%s\n", page->style.reset);
}

static void write_text(struct page *page, struct pk_output *output, size_t shown)
{
    size_t count = page->staleness->functions.count;
    page->buffer = &output->buffer;
    page->style = pk_style_for(output);
    put_figures(page);
    if (shown)
        pk_put_format(page->buffer, "\n%s  Before   After  Worst functions%s\n", page->style.bold,
                      page->style.reset);
    for (size_t i = 0; i < shown; i++) {
        put_row(page, &page->staleness->functions.items[i]);
        pk_output_drain(output);
    }
    if (shown && shown < count)
        pk_put_format(page->buffer, "%*sand %s more\n", ROW_INDENT, "",
                      pk_grouped(count - shown).text);
    put_limits(page);
}

static void document_name(const struct page *page, const char *key, struct spelling spelling)
{
    pk_document_text(page->document, key, pk_spelling(speller_for(page, spelling), spelling.name));
}

static void document_figure(const struct page *page, const char *key, struct pk_figure figure)
{
    struct pk_buffer longer = {0};
    pk_document_number(page->document, key, figure.count);
    pk_put_format(&longer, "%s_samples", key);
    pk_document_number(page->document, pk_buffer_string(&longer), figure.samples);
    longer.size = 0;
    pk_put_format(&longer, "%s_percent", key);
    pk_document_real(page->document, pk_buffer_string(&longer),
                     pk_percent(figure.samples, page->staleness->samples));
    pk_buffer_fini(&longer);
}

static void document_loc(const struct page *page, const char *key, pk_loc loc)
{
    struct pk_buffer text = {0};
    pk_put_loc(&text, loc);
    pk_document_text(page->document, key, pk_buffer_text(&text));
    pk_buffer_fini(&text);
}

static void document_site(const struct page *page, const struct pk_site *site)
{
    pk_document_map(page->document, NULL);
    document_loc(page, "location", site->from);
    pk_document_string(page->document, "state", site_verdicts[site->verdict]);
    if (site->verdict == PK_SITE_RECOVERED)
        document_loc(page, "new_location", site->to);
    pk_document_list(page->document, "callees");
    for (uint32_t i = 0; i < site->callee_count; i++)
        document_name(page, NULL, old_name(page->staleness->matching, site->callees[i].name));
    pk_document_end(page->document);
    pk_document_end(page->document);
}

static void document_row(const struct page *page, const struct pk_stale_function *row)
{
    struct pk_document *document = page->document;
    const struct pk_flat_function *flat = row->flat;
    const uint64_t *counts = row->counts;
    pk_document_map(document, NULL);
    document_name(page, "name", old_name(page->staleness->matching, flat->name));
    if (counts[PK_RENAMED_FUNCTIONS])
        document_name(page, "renamed_to", new_name(page->staleness->matching, flat->name));
    pk_document_number(document, "samples", row->samples);
    pk_document_number(document, "stale_samples", row->stale_before);
    pk_document_number(document, "stale_samples_after", row->stale_after);
    pk_document_bool(document, "missing", counts[PK_MISSING_FUNCTIONS]);
    pk_document_bool(document, "unchecked", counts[PK_UNCHECKED_FUNCTIONS]);
    pk_document_bool(document, "checksum_mismatch", counts[PK_CHANGED_CHECKSUMS]);
    pk_document_bool(document, "checksum_recovered", flat->verdict == PK_FUNCTION_RENEWED);
    pk_document_map(document, "callsites");
    pk_document_number(document, "profiled", flat->sites.count);
    pk_document_number(document, "mismatched", counts[PK_MISMATCHED_SITES]);
    pk_document_number(document, "recovered", counts[PK_MISMATCHED_SITES] - counts[PK_LOST_SITES]);
    pk_document_number(document, "unchecked", counts[PK_UNCHECKED_SITES]);
    pk_document_end(document);
    pk_document_map(document, "lines");
    pk_document_number(document, "moved", counts[PK_MOVED_LINES]);
    pk_document_number(document, "dropped", counts[PK_DROPPED_LINES]);
    pk_document_end(document);
    if (page->report->detail) {
        pk_document_list(document, "sites");
        for (size_t i = 0; i < flat->sites.count; i++)
            if (flat->sites.items[i].verdict != PK_SITE_MATCHED)
                document_site(page, &flat->sites.items[i]);
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void document_figures(const struct page *page)
{
    struct pk_document *document = page->document;
    const struct pk_staleness *staleness = page->staleness;
    const struct pk_figure *figures = staleness->figures;
    pk_document_map(document, "functions");
    pk_document_number(document, "profiled", staleness->matching->flat_functions.count);
    document_figure(page, "missing", figures[PK_MISSING_FUNCTIONS]);
    document_figure(page, "renamed", figures[PK_RENAMED_FUNCTIONS]);
    document_figure(page, "checksum_mismatch", figures[PK_CHANGED_CHECKSUMS]);
    document_figure(page, "checksum_recovered",
                    pk_recovered(staleness, PK_CHANGED_CHECKSUMS, PK_OUTDATED_CHECKSUMS));
    document_figure(page, "unchecked", figures[PK_UNCHECKED_FUNCTIONS]);
    pk_document_end(document);
    pk_document_map(document, "callsites");
    pk_document_number(document, "profiled", staleness->site_count);
    document_figure(page, "mismatched", figures[PK_MISMATCHED_SITES]);
    document_figure(page, "recovered", pk_recovered(staleness, PK_MISMATCHED_SITES, PK_LOST_SITES));
    document_figure(page, "unchecked", figures[PK_UNCHECKED_SITES]);
    pk_document_end(document);
    pk_document_map(document, "lines");
    document_figure(page, "moved", figures[PK_MOVED_LINES]);
    document_figure(page, "dropped", figures[PK_DROPPED_LINES]);
    pk_document_end(document);
}

static void write_document(struct page *page, struct pk_output *output, size_t shown)
{
    const struct pk_staleness *staleness = page->staleness;
    struct pk_document *document = page->document = pk_document_new(output, page->report->format);
    pk_document_map(document, NULL);
    pk_document_bool(document, "probes", staleness->matching->build->has_probes);
    pk_document_number(document, "samples", staleness->samples);
    pk_document_number(document, "stale_samples", staleness->stale_before);
    pk_document_real(document, "stale_percent",
                     pk_percent(staleness->stale_before, staleness->samples));
    pk_document_number(document, "stale_samples_after", staleness->stale_after);
    pk_document_real(document, "stale_percent_after",
                     pk_percent(staleness->stale_after, staleness->samples));
    document_figures(page);
    pk_document_table(document, "rows",
                      "name renamed_to samples stale_samples stale_samples_after missing "
                      "checksum_mismatch checksum_recovered");
    pk_document_list(document, "rows");
    for (size_t i = 0; i < shown; i++)
        document_row(page, &staleness->functions.items[i]);
    pk_document_end(document);
    pk_document_end(document);
    pk_document_free(document);
}

void pk_report_staleness(struct pk_output *output, const struct pk_staleness *staleness,
                         const struct pk_staleness_report *report)
{
    const struct pk_matching *matching = staleness->matching;
    struct page page = {
        .staleness = staleness,
        .report = report,
        .profile_speller = pk_printable_speller(&matching->profile->names, report->demangle),
        .binary_speller = pk_printable_speller(&matching->build->names, report->demangle)};
    size_t shown = PK_MIN(report->topn, staleness->functions.count);
    if (report->format == PK_REPORT_TEXT)
        write_text(&page, output, shown);
    else
        write_document(&page, output, shown);
    pk_speller_fini(&page.profile_speller);
    pk_speller_fini(&page.binary_speller);
}
