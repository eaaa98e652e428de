#include "coverage/stale.h"

#include "base/escape.h"
#include "base/saturate.h"
#include "base/sort.h"
#include "coverage/selection.h"
#include "instrprof/model/summary.h"
#include "instrprof/raw/builds.h"

struct unmapped_binary {
    struct pk_cov_build *build;
    const char *path;
};

static void add_unmapped_function(void *context, const struct pk_instr_record *record)
{
    const struct unmapped_binary *binary = context;
    struct pk_text name = {
        pk_arena_string(&binary->build->arena, record->name, record->name_length),
        record->name_length};
    *pk_vector_add(&binary->build->functions) =
        (struct pk_cov_function){name, record->name_hash, record->hash, .binary = binary->path,
                                 .mapping.counter_count = record->counter_count};
}

struct pk_error *pk_cov_build_add_unmapped(struct pk_cov_build *build, const char *path,
                                           uint32_t flags)
{
    return pk_each_built_function(path, flags, add_unmapped_function,
                                  &(struct unmapped_binary){build, path});
}

enum status { FITTING, CHANGED, MISSING, STATUSES };

static const char *const STATUS_NAMES[STATUSES] = {"fitting", "changed", "missing"};

struct row {
    const struct pk_cov_function *function;
    enum status status;
    enum pk_cov_fit fit;
    uint64_t total; /* of the records of its name that fit nothing */
};

struct variant {
    struct {
        uint64_t name_hash, hash;
    } key;
};

struct findings {
    const struct pk_cov_build *build;
    const struct pk_instr_profile *profile;
    struct pk_cov_matches matches;
    PK_VECTOR(struct row) rows;
    uint64_t counts[STATUSES], stale_records;
    struct pk_cov_staleness sums;
    bool has_class[PK_RECORD_CLASSES]; /* a build makes the records of one class only */
    bool *is_left_out;                 /* by record: its function is in an ignored file */
};

/* The sum of the records that have the name of FIRST and fit no function. */
static uint64_t stale_total_of(const struct findings *findings, const struct pk_instr_record *first)
{
    const struct pk_instr_record *records = findings->profile->records.items;
    uint64_t total = 0;
    for (size_t i = (size_t)(first - records), end = pk_end_of_name(findings->profile, i); i < end;
         i++)
        if (!findings->matches.is_taken[i])
            pk_add_to(&total, pk_counter_sum(&records[i]));
    return total;
}

/* An ignored function takes its record along, or else those of its name that fit no function. */
static void leave_out(struct findings *findings, const struct pk_cov_match *match)
{
    if (!match->record)
        return;
    size_t first = (size_t)(match->record - findings->profile->records.items);
    if (match->fit == PK_COV_FITS)
        findings->is_left_out[first] = true;
    else
        for (size_t i = first, end = pk_end_of_name(findings->profile, first); i < end; i++)
            findings->is_left_out[i] |= !findings->matches.is_taken[i];
}

static void add_function(struct findings *findings, const struct pk_cov_function *function,
                         const struct pk_cov_match *match)
{
    /* LLVM tells the classes of an IR profile apart by that bit of the hash. */
    bool is_of_other_class =
        match->fit == PK_COV_OTHER_CLASS && findings->profile->flags & PK_IR_LEVEL;
    enum status status = match->fit == PK_COV_FITS                                   ? FITTING
                         : pk_cov_has_changed(function, match) && !is_of_other_class ? CHANGED
                                                                                     : MISSING;
    findings->counts[status]++;
    findings->has_class[pk_class_of(findings->profile->flags,
                                    &(struct pk_instr_record){.hash = function->hash})] = true;
    if (status != FITTING)
        *pk_vector_add(&findings->rows) =
            (struct row){function, status, match->fit,
                         status == CHANGED ? stale_total_of(findings, match->record) : 0};
}

/* An unused function has no counters, so no profile could have its record. */
static void list_functions(struct findings *findings, const bool *is_ignored)
{
    PK_TABLE(struct variant) seen = {0};
    for (size_t i = 0; i < findings->build->functions.count; i++) {
        const struct pk_cov_function *function = &findings->build->functions.items[i];
        const struct pk_cov_match *match = &findings->matches.by_function[i];
        struct variant variant = {{function->name_hash, function->hash}};
        if (pk_cov_is_ignored(function, is_ignored)) {
            leave_out(findings, match);
        } else if (function->presence == PK_COV_COMPILED &&
                   pk_table_find(&seen, &variant.key) == PK_NONE) {
            (void)pk_table_add(&seen, variant);
            add_function(findings, function, match);
        }
    }
    pk_table_fini(&seen);
}

static void sum_records(struct findings *findings)
{
    const struct pk_instr_profile *profile = findings->profile;
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct pk_instr_record *record = &profile->records.items[i];
        if (findings->is_left_out[i] || !findings->has_class[pk_class_of(profile->flags, record)])
            continue;
        uint64_t total = pk_counter_sum(record);
        pk_add_to(&findings->sums.total, total);
        pk_add_to(&findings->sums.stale, findings->matches.is_taken[i] ? 0 : total);
        findings->stale_records += !findings->matches.is_taken[i];
    }
}

PK_ORDER(worst_first, struct row,
         PK_THEN(PK_RISING(status),
                 PK_THEN(PK_FALLING(total),
                         pk_text_compare(a->function->name, b->function->name))));

static void print(struct pk_cov_view *view, const struct findings *findings, size_t shown)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_path(out, &view->style, view->title);
    pk_put_label(out, &view->style, "Functions");
    for (int status = 0; status < STATUSES; status++)
        pk_put_format(out, "%s%s %s", status ? ", " : "", pk_grouped(findings->counts[status]).text,
                      STATUS_NAMES[status]);
    pk_put_label(out, &view->style, "Stale");
    pk_put_format(out, "%.2f%% of the total",
                  pk_percent(findings->sums.stale, findings->sums.total));
    pk_put_counted(out, ", in ", findings->stale_records, "record");
    pk_put_char(out, '\n');
    if (shown)
        pk_put_format(out, "\n%s    Share  Record   Function%s\n", view->style.dim,
                      view->style.reset);
    for (const struct row *row = findings->rows.items; shown--; row++) {
        pk_put_share(out, row->total, findings->sums.total);
        pk_put_column(out, STATUS_NAMES[row->status], 0);
        pk_put_string(out, "  ");
        pk_cov_view_name(view, row->function);
    }
}

static void document_row(struct pk_cov_view *view, const struct pk_cov_build *build, struct row row)
{
    struct pk_document *document = view->document;
    const struct pk_cov_mapping *mapping = &row.function->mapping;
    pk_document_map(document, NULL);
    pk_cov_view_name(view, row.function);
    pk_document_string(document, "status", STATUS_NAMES[row.status]);
    if (row.status == CHANGED)
        pk_document_string(document, "cause", pk_cov_describe_misfit(row.fit));
    pk_document_number(document, "total", row.total);
    pk_document_string(document, "binary", row.function->binary);
    if (mapping->part_count) {
        const struct pk_cov_region *entry = &mapping->regions[mapping->entry];
        pk_document_text(document, "file",
                         pk_name_text(&build->paths, mapping->parts[entry->file_id].path));
        pk_document_number(document, "source_line", pk_cov_line(entry->start));
    }
    pk_document_end(document);
}

static void document(struct pk_cov_view *view, const struct findings *findings, size_t shown)
{
    struct pk_document *document = view->document;
    pk_document_number(document, "total", findings->sums.total);
    pk_document_number(document, "stale_total", findings->sums.stale);
    pk_document_real(document, "stale_percent",
                     pk_percent(findings->sums.stale, findings->sums.total));
    pk_document_number(document, "stale_records", findings->stale_records);
    pk_document_map(document, "functions");
    for (int status = 0; status < STATUSES; status++)
        pk_document_number(document, STATUS_NAMES[status], findings->counts[status]);
    pk_document_end(document);
    pk_document_table(document, "rows", "name %s status cause total binary file source_line",
                      view->report->demangle ? "demangled" : "");
    pk_document_list(document, "rows");
    for (size_t i = 0; i < shown; i++)
        document_row(view, findings->build, findings->rows.items[i]);
    pk_document_end(document);
}

struct pk_cov_staleness pk_cov_show_staleness(struct pk_cov_view *view,
                                              const struct pk_cov_build *build,
                                              const struct pk_instr_profile *profile,
                                              const bool *is_ignored)
{
    struct findings findings = {build, profile, pk_cov_match(build, profile),
                                .is_left_out =
                                    pk_alloc_zeroed(profile->records.count, sizeof(bool))};
    list_functions(&findings, is_ignored);
    sum_records(&findings);
    pk_sort(findings.rows.items, findings.rows.count, sizeof *findings.rows.items, worst_first);
    uint64_t limit = pk_report_rows(view->report, PK_SCREEN_ROWS);
    size_t shown = (size_t)PK_MIN(limit, findings.rows.count);
    pk_cov_view_begin(view);
    (view->document ? document : print)(view, &findings, shown);
    pk_cov_view_omission(view, findings.rows.count - shown, "function");
    pk_cov_view_end(view);
    pk_cov_matches_fini(&findings.matches);
    pk_vector_fini(&findings.rows);
    free(findings.is_left_out);
    return findings.sums;
}
