#include "sampleprof/show/show.h"

struct lister {
    struct pk_document *document;
    const struct pk_profile *profile;
    bool demangle;
    struct pk_speller demangler;
    pk_target_vector scratch;
};

static void put_name(struct lister *lister, pk_name name)
{
    pk_document_text(lister->document, "name", pk_name_text(&lister->profile->names, name));
    if (lister->demangle)
        pk_document_text(lister->document, "demangled", pk_spelling(&lister->demangler, name));
}

static void put_location(struct pk_document *document, pk_loc loc)
{
    pk_document_number(document, "line", pk_loc_offset(loc));
    pk_document_number(document, "discriminator", pk_loc_discriminator(loc));
}

static void put_targets(struct lister *lister, const char *key, struct pk_targets targets,
                        bool located)
{
    if (targets.count == 0)
        return;
    pk_document_list(lister->document, key);
    for (size_t i = 0; i < targets.count; i++) {
        pk_document_map(lister->document, NULL);
        if (located)
            put_location(lister->document, targets.items[i].loc);
        put_name(lister, targets.items[i].name);
        pk_document_number(lister->document, "count", targets.items[i].count);
        pk_document_end(lister->document);
    }
    pk_document_end(lister->document);
}

static void put_body(struct lister *lister, const struct pk_body *body)
{
    struct pk_document *document = lister->document;
    if (lister->profile->flags & PK_PROBES)
        pk_document_number(document, "checksum", body->checksum);
    if (body->attributes)
        pk_document_number(document, "attributes", body->attributes);
    struct pk_targets rest = {body->targets, body->target_count};
    pk_document_list(document, "lines");
    for (size_t i = 0; i < body->line_count; i++) {
        pk_document_map(document, NULL);
        put_location(document, body->lines[i].loc);
        pk_document_number(document, "count", body->lines[i].count);
        struct pk_targets calls = pk_targets_take(&rest, body->lines[i].loc);
        put_targets(lister, "targets", pk_targets_hottest_first(calls, &lister->scratch), false);
        pk_document_end(document);
    }
    pk_document_end(document);
    put_targets(lister, "vtables", (struct pk_targets){body->vtables, body->vtable_count}, true);
    pk_document_list(document, "inlinees");
    for (size_t i = 0; i < body->inlinee_count; i++) {
        pk_document_map(document, NULL);
        put_location(document, body->inlinees[i].site);
        put_name(lister, body->inlinees[i].name);
        pk_document_number(document, "total", body->inlinees[i].total);
        put_body(lister, &body->inlinees[i]);
        pk_document_end(document);
    }
    pk_document_end(document);
}

/* Lists the callers of a frame, outermost first. A key cannot be split: a name may hold " @ ". */
static void put_callers(struct lister *lister, const struct pk_frame *callee)
{
    if (callee->parent == PK_NONE)
        return;
    const struct pk_frame *caller = pk_context_frame(&lister->profile->contexts, callee->parent);
    put_callers(lister, caller);
    pk_document_map(lister->document, NULL);
    put_name(lister, caller->name);
    put_location(lister->document, callee->site);
    pk_document_end(lister->document);
}

static void put_function(struct lister *lister, const struct pk_function *function,
                         uint64_t samples, bool detail)
{
    struct pk_document *document = lister->document;
    bool is_context = lister->profile->flags & PK_CONTEXTS;
    pk_document_map(document, NULL);
    put_name(lister, function->body.name);
    if (is_context) {
        struct pk_buffer key = {0};
        pk_put_key(&key, lister->profile, function->context);
        pk_document_text(document, "context", pk_buffer_text(&key));
        pk_buffer_fini(&key);
    }
    pk_document_number(document, "total", function->body.total);
    pk_document_number(document, "head", function->head);
    pk_document_real(document, "percent", pk_percent(function->body.total, samples));
    if (detail && is_context) {
        pk_document_list(document, "callers");
        put_callers(lister, pk_context_frame(&lister->profile->contexts, function->context));
        pk_document_end(document);
    }
    if (detail)
        put_body(lister, &function->body);
    pk_document_end(document);
}

static void put_stats(struct pk_document *document, const struct pk_profile_stats *stats)
{
    pk_document_string(document, "file", stats->path);
    pk_document_string(document, "format", stats->format);
    pk_document_string(document, "kind", stats->kind);
    pk_document_list(document, "flags");
    for (size_t i = 0; i < stats->flag_count; i++)
        pk_document_string(document, NULL, stats->flags[i]);
    pk_document_end(document);
    pk_document_map(document, "sizes");
    pk_document_number(document, "bytes", stats->bytes);
    pk_document_number(document, "functions", stats->functions);
    pk_document_number(document, "inlinees", stats->inlinees);
    pk_document_number(document, "lines", stats->lines);
    pk_document_number(document, "targets", stats->targets);
    pk_document_number(document, "vtables", stats->vtables);
    pk_document_number(document, "symbols", stats->symbols);
    pk_document_end(document);
    pk_document_number(document, "samples", stats->samples);
    pk_document_number(document, "hot_threshold", stats->hot_threshold);
    pk_document_number(document, "cold_threshold", stats->cold_threshold);
}

void pk_show_document(struct pk_document *document, const struct pk_profile *profile,
                      const struct pk_profile_stats *stats, const struct pk_show_options *options)
{
    struct lister lister = {
        document, profile, options->demangle, pk_speller_of(&profile->names, PK_DEMANGLED), {0}};
    pk_document_map(document, NULL);
    put_stats(document, stats);
    pk_document_list(document, "functions");
    for (size_t i = 0; i < options->count && !pk_document_is_unread(document); i++)
        put_function(&lister, &profile->functions.items[i], stats->samples, options->detail);
    pk_document_end(document);
    if (options->detail) {
        pk_document_list(document, "symbols");
        for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++)
            pk_document_text(document, NULL, pk_name_text(&profile->symbols, symbol));
        pk_document_end(document);
    }
    pk_document_end(document);
    pk_speller_fini(&lister.demangler);
    pk_vector_fini(&lister.scratch);
}
