/* A diff as one screen of text, or as a document. */
#include "sampleprof/compare/diff_report.h"

#include "base/escape.h"
#include "names/fitting.h"
#include "report/style.h"

static const char *const SIDE_NAMES[PK_SIDES] = {"old", "new"};

static const struct {
    const char *key, *title;
    size_t screen_rows;
} CHANGE_KINDS[PK_CHANGE_KINDS] = {
    [PK_GAINED] = {"gained", "Gained", 5},
    [PK_LOST] = {"lost", "Lost", 5},
    [PK_APPEARED] = {"appeared", "Appeared", 3},
    [PK_VANISHED] = {"vanished", "Vanished", 3},
    [PK_BECAME_HOT] = {"became_hot", "Became hot", 3},
    [PK_BECAME_COLD] = {"no_longer_hot", "No longer hot", 3},
    [PK_RENAMED] = {"renamed", "Renamed", 3},
    [PK_CHANGED_HASH] = {"changed_hash", "Changed hash", 5},
};

static const struct {
    const char *key, *label, *before_name;
} DETAIL_KINDS[PK_DETAIL_KINDS] = {
    [PK_LINE_DETAIL] = {.before_name = ""}, /* the rest is in LINE_WORDS */
    [PK_INLINEE_DETAIL] = {"inlinees", "inlinee", PK_FRAME_SEPARATOR},
    [PK_TARGET_DETAIL] = {"targets", "target", PK_TARGET_SEPARATOR},
};

static const struct line_words {
    const char *key, *label, *measure;
} LINE_WORDS[] = {
    [PK_SOURCE_LINES] = {"lines", "line", "line counts"},
    [PK_COUNTER_LINES] = {"counters", "counter", "counts"},
    [PK_CODE_LINES] = {"offsets", "offset", "counts"},
};

enum { SCREEN_DETAILS = 3 };

struct report {
    struct pk_output *output;
    struct pk_buffer *out; /* that of the output, or of a piece */
    struct pk_document *document;
    const struct pk_diff *diff;
    const struct pk_diff_report_options *options;
    const struct pk_profile *keys;
    struct pk_style style;
    struct pk_speller speller;
    struct pk_names former_names; /* each name's entry as the old side had it; owns only the list */
    struct pk_notes *notes;

    /* Each piece has its own. */
    struct pk_details details;
    struct pk_buffer scratch;
    pk_steps steps;
};

static size_t rows_shown(const struct report *report, size_t count, size_t screen_rows)
{
    bool fit_screen = report->options->rows == UINT64_MAX && !report->document;
    return PK_MIN(count, fit_screen ? screen_rows : report->options->rows);
}

static const struct line_words *line_words(const struct report *report)
{
    return &LINE_WORDS[report->diff->totals.lines];
}

static const char *measure(const struct report *report)
{
    return line_words(report)->measure;
}

static int kind_count(const struct report *report)
{
    return report->diff->totals.lines == PK_COUNTER_LINES ? PK_CHANGE_KINDS : PK_CHANGED_HASH;
}

static uint64_t function_count(const struct pk_diff *diff, int side)
{
    return diff->overlap.functions.both + diff->overlap.functions.only[side];
}

static void list_inlinees(pk_steps *steps, const struct pk_details *details, pk_context inlinee)
{
    if (inlinee == PK_NONE)
        return;
    const struct pk_frame *frame = &details->inlinees.items[inlinee];
    list_inlinees(steps, details, frame->parent);
    *pk_vector_add(steps) = (struct pk_step){frame->site, PK_FRAME_SEPARATOR, frame->name};
}

/* "1c -> 20", or "1c @@ bar" for a call. */
static void put_code_place(struct pk_buffer *out, struct report *report,
                           const struct pk_speller *speller, const struct pk_detail *detail)
{
    pk_put_code_loc(out, detail->loc);
    if (detail->name == PK_NONE)
        return;
    pk_put_string(out, PK_TARGET_SEPARATOR);
    size_t room = report->document ? SIZE_MAX : pk_room_in_row(out, &report->style, 0);
    pk_note_if(&report->notes->short_names, pk_fit_name(out, speller, detail->name, room));
}

/* As a pattern spells it after the function's key and a colon: "3 @ foo:1 @@ bar". */
static void put_place(struct pk_buffer *out, struct report *report, int kind,
                      const struct pk_detail *detail)
{
    /* A document does its own escaping, and has each name as the profile stores it. */
    struct pk_speller as_stored = {.names = &report->keys->names};
    const struct pk_speller *speller = report->document ? &as_stored : &report->speller;
    if (report->diff->totals.lines == PK_CODE_LINES) {
        put_code_place(out, report, speller, detail);
        return;
    }
    size_t reserved = pk_signed_offset(detail->loc) < 0 ? strlen(" (-32768)") : 0;
    size_t room = report->document ? SIZE_MAX : pk_room_in_row(out, &report->style, reserved);
    pk_steps *steps = &report->steps;
    steps->count = 0;
    list_inlinees(steps, &report->details, detail->inlinee);
    *pk_vector_add(steps) =
        (struct pk_step){detail->loc, DETAIL_KINDS[kind].before_name, detail->name};
    pk_note_if(&report->notes->short_names,
               pk_fit_path(out, speller, steps->items, steps->count, room));
}

enum { FIGURES_WIDTH = 28, LABEL_WIDTH = 10 };

static void print_figures(const struct report *report, const uint64_t *counts, double change,
                          const bool *present)
{
    struct pk_buffer *out = report->out;
    for (int side = 0; side < PK_SIDES; side++) {
        if (present[side])
            pk_put_format(out, " %7.3f%%",
                          pk_percent(counts[side], report->diff->totals.line_counts[side]));
        else
            pk_put_format(out, "%9s", "-");
    }
    pk_put_format(out, " %s%+9.3f%s  ", change > 0 ? report->style.hot : report->style.cool,
                  change * 100, report->style.reset);
}

static void print_details(struct report *report, pk_context function)
{
    struct pk_buffer *out = report->out;
    pk_details_find(&report->details, report->diff, function);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++) {
        size_t shown = rows_shown(report, report->details.of_kind[kind].count, SCREEN_DETAILS);
        for (size_t i = 0; i < shown; i++) {
            const struct pk_detail *detail = &report->details.of_kind[kind].items[i];
            print_figures(report, detail->counts, detail->change,
                          (bool[]){detail->counts[PK_OLD], detail->counts[PK_NEW]});
            pk_put_format(out, "%s  %-*s", report->style.dim, LABEL_WIDTH - 2,
                          kind == PK_LINE_DETAIL ? line_words(report)->label
                                                 : DETAIL_KINDS[kind].label);
            put_place(out, report, kind, detail);
            if (kind == PK_LINE_DETAIL && report->diff->totals.lines == PK_SOURCE_LINES &&
                !(report->keys->flags & PK_PROBES))
                pk_note_if(&report->notes->negative_offsets,
                           pk_put_negative_offset(out, detail->loc));
            pk_put_format(out, "%s\n", report->style.reset);
        }
    }
}

static void print_key(struct report *report, const struct pk_speller *speller, pk_context key,
                      const char *mark)
{
    struct pk_buffer *out = report->out;
    pk_note_if(&report->notes->short_names,
               pk_fit_context(out, speller, &report->keys->contexts, key,
                              report->keys->flags & PK_CONTEXTS,
                              pk_room_in_row(out, &report->style, strlen(mark))));
    pk_put_format(out, "%s\n", mark);
}

static void print_function(struct report *report, struct pk_change change, int kind)
{
    struct pk_buffer *out = report->out;
    const struct pk_function_overlap *function = change.function;
    print_figures(report, function->lines.samples, change.change,
                  (bool[]){function->is_in[PK_OLD], function->is_in[PK_NEW]});
    bool is_marked = kind != PK_RENAMED && pk_is_renamed(report->diff->pair, function);
    print_key(report, &report->speller, function->context, is_marked ? " (renamed)" : "");
    if (kind == PK_RENAMED) {
        /* Demangled, a Rust name would look the same as before. */
        pk_put_format(out, "%*s  ", FIGURES_WIDTH, "was");
        print_key(report, &(struct pk_speller){&report->former_names, .printable = true},
                  function->context, "");
    }
    if (report->options->detail)
        print_details(report, function->context);
}

/* The changes of one kind that are shown. */
struct listing {
    const struct report *report;
    int kind;
    size_t shown, piece_size, piece_count;
};

static struct listing listing_of(const struct report *report, int kind)
{
    size_t shown =
        rows_shown(report, report->diff->changes[kind].count, CHANGE_KINDS[kind].screen_rows);
    bool has_trees = report->options->detail && report->diff->totals.lines != PK_COUNTER_LINES;
    size_t piece_size = has_trees ? 8 : 512;
    return (struct listing){report, kind, shown, piece_size, (shown + piece_size - 1) / piece_size};
}

/* The functions are in the order of their changes, so each would else miss the cache many times. */
static void prefetch_functions(const struct report *report, int kind, size_t first, size_t count)
{
    const struct pk_diff *diff = report->diff;
    pk_context keys[PK_KEYS_AHEAD];
    for (size_t i = 0; i < count; i++) {
        const struct pk_function_overlap *row =
            &diff->overlap.rows.items[diff->changes[kind].items[first + i].index];
        __builtin_prefetch(&row->similarity);
        keys[i] = row->context;
    }
    for (size_t i = 0; i < count; i++)
        pk_text_prefetch(pk_name_text(&report->keys->names,
                                      pk_context_frame(&report->keys->contexts, keys[i])->name));
    if (report->options->detail && diff->trees->prefetch)
        diff->trees->prefetch(diff->trees->data, keys, count);
}

/* OWN is a copy of the listing's report, but for where it writes. */
static void put_piece(struct report *own, const struct listing *listing, size_t piece,
                      void (*put)(struct report *report, struct pk_change change, int kind))
{
    size_t first = piece * listing->piece_size,
           end = PK_MIN(first + listing->piece_size, listing->shown);
    for (size_t i = first; i < end; i++) {
        if ((i - first) % PK_KEYS_AHEAD == 0)
            prefetch_functions(own, listing->kind, i, PK_MIN(end - i, (size_t)PK_KEYS_AHEAD));
        put(own, pk_change_at(own->diff, listing->kind, i), listing->kind);
    }
    pk_details_fini(&own->details);
    pk_buffer_fini(&own->scratch);
    pk_vector_fini(&own->steps);
}

static void print_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                        struct pk_buffer *out)
{
    const struct listing *listing = context;
    struct report own = *listing->report;
    own.out = out;
    put_piece(&own, listing, piece, print_function);
}

static void print_changes(struct report *report, int kind)
{
    size_t count = report->diff->changes[kind].count;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pk_change_at(report->diff, kind, i).change;
    pk_put_format(report->out, "\n%s%9s%9s%10s  %s%s: %s %s%s, %+.3f%% of the %s\n",
                  report->style.bold, "Old", "New", "Change", CHANGE_KINDS[kind].title,
                  report->style.reset, pk_grouped(count).text,
                  report->keys->flags & PK_CONTEXTS ? "context" : "function", pk_plural(count),
                  sum * 100, measure(report));
    struct listing listing = listing_of(report, kind);
    pk_output_pieces(report->output, report->keys->threads, listing.piece_count, print_piece,
                     &listing);
}

static void print_side(const struct report *report, int side)
{
    struct pk_buffer *out = report->out;
    const struct pk_diff *diff = report->diff;
    uint64_t samples = diff->overlap.lines.samples[side], functions = function_count(diff, side);
    pk_put_string(out, side == PK_OLD ? "Old: " : "New: ");
    pk_put_printable(out, pk_text_of(diff->pair->paths[side]));
    pk_put_format(out, ", %s %s%s, %s %s, hot from %s\n", pk_grouped(functions).text,
                  report->keys->flags & PK_CONTEXTS ? "context" : "function", pk_plural(functions),
                  measure(report), pk_grouped(samples).text,
                  pk_grouped(diff->totals.hot_counts[side]).text);
}

static void print_flags(const struct report *report, const char *change, unsigned flags)
{
    struct pk_buffer *out = report->out;
    pk_strings words = {0};
    report->diff->totals.list_flags(&words, flags);
    for (size_t i = 0; i < words.count; i++)
        pk_put_format(out, "Flag %s: %s\n", change, words.items[i]);
    pk_vector_fini(&words);
}

static void print_diff(struct report *report)
{
    struct pk_buffer *out = report->out;
    for (int side = 0; side < PK_SIDES; side++)
        print_side(report, side);
    const unsigned *flags = report->diff->totals.flags;
    print_flags(report, "added", flags[PK_NEW] & ~flags[PK_OLD]);
    print_flags(report, "removed", flags[PK_OLD] & ~flags[PK_NEW]);
    const uint64_t *symbols = report->diff->totals.symbols;
    if (!symbols[PK_OLD] != !symbols[PK_NEW])
        pk_put_format(out, "Symbol list %s\n", symbols[PK_NEW] ? "added" : "removed");
    if (report->diff->pair->rename_count)
        pk_put_format(out, "Names changed only in a suffix, an ABI tag or a crate hash: %s\n",
                      pk_grouped(report->diff->pair->rename_count).text);
    if (report->diff->overlap.calls[PK_OLD])
        pk_put_format(out, "Call targets: %.3f%% alike\n",
                      report->diff->overlap.target_similarity * 100);
    pk_put_format(out, "%sSimilarity: %.3f%%%s\n", report->style.bold,
                  report->diff->overlap.similarity * 100, report->style.reset);
    bool changed = false;
    for (int kind = 0; kind < PK_CHANGE_KINDS; kind++) {
        if (report->diff->changes[kind].count) {
            print_changes(report, kind);
            changed |= kind != PK_RENAMED;
        }
    }
    if (!changed)
        pk_put_string(out, "\nNo function's share changed.\n");
    pk_put_notes(out, &report->style, report->notes);
}

static void document_figures(const struct report *report, const uint64_t *counts, double change)
{
    const uint64_t *wholes = report->diff->totals.line_counts;
    pk_document_number(report->document, "old_samples", counts[PK_OLD]);
    pk_document_number(report->document, "new_samples", counts[PK_NEW]);
    pk_document_real(report->document, "old_percent", pk_percent(counts[PK_OLD], wholes[PK_OLD]));
    pk_document_real(report->document, "new_percent", pk_percent(counts[PK_NEW], wholes[PK_NEW]));
    pk_document_real(report->document, "change", change * 100);
}

static void document_scratch(struct report *report, const char *key)
{
    pk_document_text(report->document, key, pk_buffer_text(&report->scratch));
    report->scratch.size = 0;
}

static void document_details(struct report *report, pk_context function)
{
    pk_details_find(&report->details, report->diff, function);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++) {
        pk_document_list(report->document,
                         kind == PK_LINE_DETAIL ? line_words(report)->key : DETAIL_KINDS[kind].key);
        for (size_t i = 0; i < rows_shown(report, report->details.of_kind[kind].count, 0); i++) {
            const struct pk_detail *detail = &report->details.of_kind[kind].items[i];
            pk_document_map(report->document, NULL);
            put_place(&report->scratch, report, kind, detail);
            document_scratch(report, "place");
            document_figures(report, detail->counts, detail->change);
            pk_document_end(report->document);
        }
        pk_document_end(report->document);
    }
}

static void document_function(struct report *report, struct pk_change change, int kind)
{
    const struct pk_function_overlap *function = change.function;
    pk_document_map(report->document, NULL);
    if (pk_document_is_table(report->document))
        pk_document_string(report->document, "kind", CHANGE_KINDS[kind].key);
    pk_put_key(&report->scratch, report->keys, function->context);
    document_scratch(report, "name");
    if (report->options->demangle) {
        pk_spell_key(&report->scratch, &report->speller, report->keys, function->context);
        document_scratch(report, "demangled");
    }
    if (pk_is_renamed(report->diff->pair, function)) {
        pk_spell_key(&report->scratch, &(struct pk_speller){.names = &report->former_names},
                     report->keys, function->context);
        document_scratch(report, "old_name");
    }
    document_figures(report, function->lines.samples, change.change);
    pk_document_real(report->document, "similarity", function->similarity * 100);
    if (report->options->detail)
        document_details(report, function->context);
    pk_document_end(report->document);
}

static void document_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                           struct pk_document *document)
{
    const struct listing *listing = context;
    struct report own = *listing->report;
    own.document = document;
    put_piece(&own, listing, piece, document_function);
}

static void document_side(const struct report *report, int side)
{
    const struct pk_diff *diff = report->diff;
    pk_document_map(report->document, SIDE_NAMES[side]);
    pk_document_string(report->document, "path", diff->pair->paths[side]);
    pk_document_number(report->document, "samples", diff->overlap.lines.samples[side]);
    pk_document_number(report->document, "functions", function_count(diff, side));
    pk_document_number(report->document, "hot_threshold", diff->totals.hot_counts[side]);
    pk_document_number(report->document, "symbols", diff->totals.symbols[side]);
    pk_strings flags = {0};
    report->diff->totals.list_flags(&flags, diff->totals.flags[side]);
    pk_document_strings(report->document, "flags", &flags);
    pk_vector_fini(&flags);
    pk_document_end(report->document);
}

static void start_table(struct report *report)
{
    struct pk_buffer lists = {0};
    for (int kind = 0; kind < PK_CHANGE_KINDS; kind++)
        pk_put_format(&lists, "%s ", CHANGE_KINDS[kind].key);
    pk_put_format(&lists, "%s inlinees targets", line_words(report)->key);
    pk_document_table(report->document, pk_buffer_string(&lists),
                      "^kind ^name %s ^old_name %s old_samples new_samples old_percent new_percent "
                      "change similarity",
                      report->options->demangle ? "^demangled" : "",
                      report->options->detail ? "list place" : "");
    pk_buffer_fini(&lists);
}

static void document_diff(struct report *report)
{
    const struct pk_diff *diff = report->diff;
    pk_document_map(report->document, NULL);
    pk_document_real(report->document, "similarity", diff->overlap.similarity * 100);
    pk_document_real(report->document, "target_similarity", diff->overlap.target_similarity * 100);
    pk_document_number(report->document, "renamed_names", diff->pair->rename_count);
    for (int side = 0; side < PK_SIDES; side++)
        document_side(report, side);
    pk_document_map(report->document, "counts");
    for (int kind = 0; kind < kind_count(report); kind++)
        pk_document_number(report->document, CHANGE_KINDS[kind].key, diff->changes[kind].count);
    pk_document_end(report->document);
    start_table(report);
    for (int kind = 0; kind < kind_count(report); kind++) {
        struct listing listing = listing_of(report, kind);
        pk_document_list(report->document, CHANGE_KINDS[kind].key);
        pk_document_pieces(report->document, report->keys->threads, listing.piece_count,
                           document_piece, &listing);
        pk_document_end(report->document);
    }
    pk_document_end(report->document);
}

static struct pk_names former_names_of(const struct pk_profile_pair *pair)
{
    const struct pk_names *names = &pk_pair_keys(pair)->names;
    struct pk_names former = {0};
    for (pk_name name = 0; pair->former_names && name < pk_names_count(names); name++)
        *pk_vector_add(&former.entries) =
            names->entries
                .items[pair->former_names[name] == PK_NONE ? name : pair->former_names[name]];
    return former;
}

void pk_report_diff(struct pk_output *output, const struct pk_diff *diff,
                    const struct pk_diff_report_options *options)
{
    struct report report = {
        .output = output,
        .out = &output->buffer,
        .notes = &(struct pk_notes){0},
        .diff = diff,
        .options = options,
        .keys = pk_pair_keys(diff->pair),
        .former_names = former_names_of(diff->pair),
        .style = pk_style_for(output),
        .speller = pk_printable_speller(&pk_pair_keys(diff->pair)->names, options->demangle)};
    if (options->format == PK_REPORT_TEXT) {
        print_diff(&report);
    } else {
        report.document = pk_document_new(output, options->format);
        document_diff(&report);
        pk_document_free(report.document);
    }
    pk_speller_fini(&report.speller);
    pk_names_fini(&report.former_names);
}
