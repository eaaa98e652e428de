/* The report for scripts. profkit-instrumentation(7) lists the keys. */
#include "instrprof/formats/lists.h"
#include "instrprof/show/view.h"
#include "names/demangle.h"

static const char *const KIND_KEYS[PK_VALUE_KINDS] = {"call_targets", "memop_sizes", "vtables"};

struct lister {
    const struct pk_instr_view *view;
    struct pk_document *document;
};

static void put_name(const struct lister *lister, struct pk_text name)
{
    pk_document_text(lister->document, "name", name);
    if (!lister->view->report->demangle)
        return;
    char *demangled = pk_demangle(name.start);
    pk_document_text(lister->document, "demangled", demangled ? pk_text_of(demangled) : name);
    free(demangled);
}

/* By its name if the profile spells that, and else by its hash. */
static void put_mention(const struct lister *lister, uint64_t hash)
{
    struct pk_text name = pk_directory_name(&lister->view->directory, hash);
    if (name.length)
        put_name(lister, name);
    else
        pk_document_number(lister->document, "name_hash", hash);
}

static void put_sites(const struct lister *lister, enum pk_value_kind kind,
                      struct pk_value_sites sites)
{
    struct pk_document *document = lister->document;
    pk_document_list(document, KIND_KEYS[kind]);
    for (const struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
        pk_document_list(document, NULL);
        for (size_t i = 0; i < site->count; i++) {
            pk_document_map(document, NULL);
            if (pk_document_is_table(document))
                pk_document_number(document, "site", (uint64_t)(site - sites.items));
            if (kind == PK_MEMOP_SIZE_VALUES)
                pk_document_number(document, "size", site->values[i].value);
            else
                put_mention(lister, site->values[i].value);
            pk_document_number(document, "count", site->values[i].count);
            pk_document_end(document);
        }
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void put_record(const struct lister *lister, const struct pk_instr_record *record)
{
    struct pk_document *document = lister->document;
    pk_document_map(document, NULL);
    if (pk_document_is_table(document))
        pk_document_text(document, "function", pk_instr_name(record));
    put_name(lister, pk_instr_name(record));
    pk_document_number(document, "hash", record->hash);
    if (pk_is_cs_record(lister->view->profile->flags, record))
        pk_document_bool(document, "context_sensitive", true);
    if (pk_is_pseudo(record))
        pk_document_string(document, "pseudo_count",
                           record->counters[0] == PK_PSEUDO_HOT ? "hot" : "warm");
    pk_document_number(document, "total", pk_counter_sum(record));
    pk_document_list(document, "counters");
    for (size_t i = 0; i < record->counter_count; i++)
        pk_document_number(document, NULL, record->counters[i]);
    pk_document_end(document);
    if (pk_bitmap_size(record)) {
        pk_document_list(document, "bitmap");
        for (size_t i = 0; i < pk_bitmap_size(record); i++)
            pk_document_number(document, NULL, record->extras->bitmap[i]);
        pk_document_end(document);
    }
    bool has_values = lister->view->report->detail || !pk_document_is_table(document);
    for (enum pk_value_kind kind = 0; has_values && kind < PK_VALUE_KINDS; kind++)
        if (pk_sites_of(record, kind).count)
            put_sites(lister, kind, pk_sites_of(record, kind));
    pk_document_end(document);
}

struct listing {
    const struct pk_instr_view *view;
    struct pk_ranking rows;
};

static void put_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                      struct pk_document *document)
{
    const struct listing *listing = context;
    struct pk_ranking rows = pk_fetch_piece(listing->view, listing->rows, piece);
    for (size_t i = 0; i < rows.count; i++)
        put_record(&(struct lister){listing->view, document},
                   pk_ranked_record(listing->view, rows.items[i]));
}

static void put_records(const struct lister *lister)
{
    const struct pk_instr_view *view = lister->view;
    bool detail = view->report->detail;
    pk_document_table(lister->document, "functions call_targets memop_sizes vtables",
                      "%s name %s ^hash context_sensitive pseudo_count total %s",
                      detail ? "list ^function" : "", view->report->demangle ? "demangled" : "",
                      detail ? "counters bitmap site name_hash size count" : "");
    pk_document_list(lister->document, "functions");
    for (int class = 0; class < PK_RECORD_CLASSES; class ++) {
        struct pk_ranking rows = view->rankings[class];
        while (rows.count && pk_report_omits(view->report, ~rows.items[rows.count - 1].major,
                                             view->whole.classes[class].total))
            rows.count--;
        pk_document_pieces(lister->document, view->profile->threads, pk_piece_count(rows.count),
                           put_piece, &(struct listing){view, rows});
    }
    pk_document_end(lister->document);
}

static void put_class_stats(struct pk_document *document, const struct pk_class_stats *stats)
{
    pk_document_map(document, "sizes");
    pk_document_number(document, "functions", stats->functions);
    pk_document_number(document, "functions_run", stats->functions_run);
    pk_document_number(document, "counters", stats->counters);
    pk_document_number(document, "counters_run", stats->counters_run);
    pk_document_end(document);
    pk_document_number(document, "total", stats->total);
    pk_document_number(document, "max_count", stats->max_count);
    pk_document_number(document, "hot_threshold", stats->hot_threshold);
    pk_document_number(document, "cold_threshold", stats->cold_threshold);
}

static void put_stats(struct pk_document *document, const struct pk_instr_stats *stats)
{
    put_class_stats(document, &stats->classes[PK_PLAIN_RECORDS]);
    if (!stats->classes[PK_CS_RECORDS].functions)
        return;
    pk_document_map(document, "context_sensitive");
    put_class_stats(document, &stats->classes[PK_CS_RECORDS]);
    pk_document_end(document);
}

static void put_traces(const struct lister *lister)
{
    struct pk_document *document = lister->document;
    const struct pk_temporal_traces *traces = &lister->view->profile->traces;
    pk_document_number(document, "traces_seen", traces->seen);
    pk_document_list(document, "traces");
    for (size_t i = 0; i < traces->kept.count; i++) {
        const struct pk_temporal_trace *trace = &traces->kept.items[i];
        pk_document_map(document, NULL);
        pk_document_number(document, "weight", trace->weight);
        pk_document_list(document, "functions");
        for (size_t step = 0; step < trace->functions.count; step++) {
            pk_document_map(document, NULL);
            put_mention(lister, trace->functions.items[step]);
            pk_document_end(document);
        }
        pk_document_end(document);
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void put_lists(struct pk_document *document, const struct pk_instr_profile *profile)
{
    pk_document_list(document, "binary_ids");
    for (pk_name id = 0; id < pk_names_count(&profile->binary_ids); id++) {
        struct pk_buffer digits = {0};
        pk_spell_binary_id(&digits, pk_name_text(&profile->binary_ids, id));
        pk_document_text(document, NULL, pk_buffer_text(&digits));
        pk_buffer_fini(&digits);
    }
    pk_document_end(document);
    pk_document_list(document, "vtable_names");
    for (size_t i = 0; i < profile->vtable_names.count; i++)
        pk_document_text(document, NULL, profile->vtable_names.items[i].text);
    pk_document_end(document);
}

void pk_instr_document(const struct pk_instr_view *view)
{
    struct pk_document *document = pk_document_new(view->output, view->report->format);
    struct lister lister = {view, document};
    pk_document_map(document, NULL);
    pk_document_string(document, "file", view->path);
    pk_document_string(document, "format", pk_instr_format_name(view->info->format));
    pk_document_number(document, "version", view->info->version);
    pk_document_number(document, "bytes", view->info->size);
    pk_document_string(document, "kind", "instrumentation");
    pk_document_string(document, "level", view->profile->flags & PK_IR_LEVEL ? "IR" : "front-end");
    pk_strings flags = {0};
    pk_list_instr_flags(&flags, view->profile->flags);
    pk_document_strings(document, "flags", &flags);
    pk_vector_fini(&flags);
    put_stats(document, &view->selected);
    pk_document_map(document, "input");
    put_stats(document, &view->whole);
    pk_document_end(document);
    put_lists(document, view->profile);
    put_traces(&lister);
    put_records(&lister);
    pk_document_end(document);
    pk_document_free(document);
}
