/* The records of a profile as a document. With --detail, that is the whole profile. */
#include "sampleprof/show/views.h"

struct lister {
    const struct pk_view *view;
    struct pk_document *document;
    pk_target_vector scratch;
    struct pk_unpacker unpacker;
    bool has_paths;        /* the rows of TSV say which body they are of */
    struct pk_buffer path; /* of the current body */
};

static void put_location(const struct lister *lister, pk_name function, pk_loc loc)
{
    const struct pk_view *view = lister->view;
    pk_document_location(view, loc);
    if (view->sources)
        pk_document_source_place(view, pk_source_place_of(view->sources, function, loc),
                                 "source_line");
}

/* Each of TARGETS gets its location if the FUNCTION that holds them is not PK_NONE. */
static void put_targets(struct lister *lister, const char *key, struct pk_targets targets,
                        pk_name function)
{
    if (targets.count == 0)
        return;
    pk_document_list(lister->document, key);
    for (size_t i = 0; i < targets.count; i++) {
        pk_document_map(lister->document, NULL);
        if (function != PK_NONE)
            put_location(lister, function, targets.items[i].loc);
        pk_document_name(lister->view, "name", targets.items[i].name);
        pk_document_number(lister->document, "count", targets.items[i].count);
        pk_document_end(lister->document);
    }
    pk_document_end(lister->document);
}

/* Returns the line counts of BODY and its inlinees. */
static uint64_t put_body(struct lister *lister, const struct pk_body *body)
{
    struct pk_document *document = lister->document;
    uint64_t line_counts = 0;
    size_t path_length = lister->path.size;
    if (lister->has_paths)
        pk_document_text(document, "path", pk_buffer_text(&lister->path));
    if (lister->view->profile->flags & PK_PROBES)
        pk_document_number(document, "checksum", body->checksum);
    if (body->attributes)
        pk_document_number(document, "attributes", body->attributes);
    struct pk_targets rest = {body->targets, body->target_count};
    pk_document_list(document, "lines");
    for (size_t i = 0; i < body->line_count; i++) {
        pk_document_map(document, NULL);
        put_location(lister, body->name, body->lines[i].loc);
        pk_document_number(document, "count", body->lines[i].count);
        struct pk_targets calls = pk_targets_take(&rest, body->lines[i].loc);
        put_targets(lister, "targets", pk_targets_hottest_first(calls, &lister->scratch),
                    lister->has_paths ? body->name : PK_NONE);
        pk_document_end(document);
        pk_add_to(&line_counts, body->lines[i].count);
    }
    pk_document_end(document);
    put_targets(lister, "vtables", (struct pk_targets){body->vtables, body->vtable_count},
                body->name);
    pk_document_list(document, "inlinees");
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        pk_document_map(document, NULL);
        put_location(lister, body->name, inlinee->site);
        pk_document_name(lister->view, "name", inlinee->name);
        pk_document_number(document, "total", inlinee->total);
        lister->path.size = path_length;
        if (lister->has_paths)
            pk_spell_step(&lister->path,
                          &(struct pk_speller){.names = &lister->view->profile->names},
                          inlinee->site, PK_FRAME_SEPARATOR, inlinee->name);
        uint64_t inlined = put_body(lister, inlinee);
        pk_document_number(document, "line_counts", inlined);
        pk_document_end(document);
        pk_add_to(&line_counts, inlined);
    }
    pk_document_end(document);
    return line_counts;
}

/* Lists the callers of a frame, outermost first. A key cannot be split: a name may hold " @ ". */
static void put_callers(struct lister *lister, const struct pk_frame *callee)
{
    if (callee->parent == PK_NONE)
        return;
    const struct pk_frame *caller =
        pk_context_frame(&lister->view->profile->contexts, callee->parent);
    put_callers(lister, caller);
    pk_document_map(lister->document, NULL);
    pk_document_name(lister->view, "name", caller->name);
    put_location(lister, caller->name, callee->site);
    pk_document_end(lister->document);
}

static void put_function(struct lister *lister, const struct pk_function *function)
{
    const struct pk_view *view = lister->view;
    const struct pk_body *body =
        view->report->detail ? pk_unpack_to_spell(&lister->unpacker, function, &view->speller)
                             : pk_unpack(&lister->unpacker, function);
    struct pk_document *document = lister->document;
    bool is_context = view->profile->flags & PK_CONTEXTS, detail = view->report->detail;
    pk_document_map(document, NULL);
    pk_document_name(view, "name", body->name);
    lister->path.size = 0;
    if (is_context || lister->has_paths)
        pk_put_key(&lister->path, view->profile, function->context);
    if (is_context)
        pk_document_text(document, "context", pk_buffer_text(&lister->path));
    if (view->sources)
        pk_document_source_place(view, view->sources->functions[body->name], "start_line");
    pk_document_number(document, "total", body->total);
    pk_document_number(document, "head", function->head);
    pk_document_real(document, "percent", pk_percent(body->total, view->selected.total));
    pk_document_real(document, "percent_of_input", pk_percent(body->total, view->whole.total));
    if (detail && is_context && !lister->has_paths) {
        pk_document_list(document, "callers");
        put_callers(lister, pk_context_frame(&view->profile->contexts, function->context));
        pk_document_end(document);
    }
    pk_document_number(document, "line_counts",
                       detail ? put_body(lister, body) : pk_body_line_counts(body));
    pk_document_end(document);
}

static void start_table(const struct pk_view *view)
{
    if (view->report->detail)
        pk_document_table(
            view->document, "functions lines targets vtables inlinees",
            "list ^path line discriminator name %s count total head checksum attributes %s",
            pk_demangled_column(view), pk_source_columns(view));
    else
        pk_document_table(view->document, "functions",
                          "name %s %s total head line_counts percent percent_of_input %s",
                          pk_demangled_column(view),
                          view->profile->flags & PK_CONTEXTS ? "context" : "",
                          view->sources ? "file start_line" : "");
}

struct listing {
    const struct pk_view *view;
    pk_pieces pieces;
};

static void put_functions(void *context, size_t piece, unsigned worker PK_UNUSED,
                          struct pk_document *document)
{
    const struct listing *listing = context;
    struct pk_view view = *listing->view;
    view.document = document;
    struct lister lister = {.view = &view,
                            .document = document,
                            .has_paths = view.report->detail && pk_document_is_table(document)};
    for (size_t i = listing->pieces.items[piece]; i < listing->pieces.items[piece + 1]; i++)
        put_function(&lister, &view.profile->functions.items[i]);
    pk_buffer_fini(&lister.path);
    pk_vector_fini(&lister.scratch);
    pk_unpacker_fini(&lister.unpacker);
}

void pk_document_records(struct pk_view *view)
{
    const struct pk_profile *profile = view->profile;
    struct pk_document *document = view->document;
    start_table(view);
    size_t count = PK_MIN(pk_report_rows(view->report, PK_SCREEN_ROWS), profile->functions.count);
    while (count && pk_report_omits(view->report, profile->functions.items[count - 1].total,
                                    view->whole.total))
        count--;
    struct listing listing = {view, pk_report_pieces_of(profile->functions.items, count)};
    pk_document_list(document, "functions");
    pk_document_pieces(document, profile->threads, listing.pieces.count - 1, put_functions,
                       &listing);
    pk_document_end(document);
    pk_vector_fini(&listing.pieces);
    if (view->report->detail) {
        pk_document_list(document, "symbols");
        for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++)
            pk_document_text(document, NULL, pk_name_text(&profile->symbols, symbol));
        pk_document_end(document);
    }
}
