/* llvm-profdata's two ways of listing records: the dump, and JSON. */
#include "report/document.h"
#include "sampleprof/model/visit.h"
#include "sampleprof/show/llvm_show.h"

struct dump {
    const struct pk_profile *profile;
    pk_pieces pieces;
    struct pk_speller speller;
};

struct dumper {
    const struct dump *dump;
    struct pk_buffer *out;
    pk_target_vector scratch;
};

PK_INLINE void put_line(struct pk_buffer *out, size_t indent, const char *text)
{
    pk_put_blanks(out, indent);
    pk_put_string(out, text);
}

PK_INLINE void put_location(struct pk_buffer *out, size_t indent, pk_loc loc, const char *after)
{
    pk_put_blanks(out, indent);
    pk_put_loc(out, loc);
    pk_put_string(out, after);
}

static void put_targets(struct dumper *dumper, struct pk_targets targets)
{
    for (size_t i = 0; i < targets.count; i++) {
        pk_put_char(dumper->out, ' ');
        pk_put_text(dumper->out,
                    pk_name_text(&dumper->dump->profile->names, targets.items[i].name));
        pk_put_char(dumper->out, ':');
        pk_put_decimal(dumper->out, targets.items[i].count);
    }
}

PK_INLINE void put_vtables_at(struct dumper *dumper, size_t indent, struct pk_targets *rest,
                              pk_loc loc)
{
    while (rest->count && rest->items->loc < loc)
        pk_targets_take(rest, rest->items->loc);
    if (rest->count == 0 || rest->items->loc != loc)
        return;
    put_location(dumper->out, indent, loc, ": vtables:");
    put_targets(dumper, pk_targets_take(rest, loc));
    pk_put_string(dumper->out, " \n");
}

static void dump_lines(struct dumper *dumper, const struct pk_body *body, size_t indent)
{
    struct pk_buffer *out = dumper->out;
    if (body->line_count == 0) {
        put_line(out, indent, "No samples collected in the function's body\n");
        return;
    }
    struct pk_targets targets = {body->targets, body->target_count};
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    put_line(out, indent, "Samples collected in the function's body {\n");
    for (size_t i = 0; i < body->line_count; i++) {
        struct pk_targets calls = pk_targets_take(&targets, body->lines[i].loc);
        put_location(out, indent + 2, body->lines[i].loc, ": ");
        pk_put_decimal(out, body->lines[i].count);
        if (calls.count) {
            pk_put_string(out, ", calls:");
            put_targets(dumper, pk_targets_hottest_first(calls, &dumper->scratch));
        }
        pk_put_char(out, '\n');
        put_vtables_at(dumper, indent + 2, &vtables, body->lines[i].loc);
    }
    put_line(out, indent, "}\n");
}

static void dump_body(struct dumper *dumper, const struct pk_body *body, uint64_t head,
                      size_t indent)
{
    struct pk_buffer *out = dumper->out;
    pk_put_string(out, ": ");
    if (body->checksum) {
        pk_put_string(out, "CFG checksum ");
        pk_put_decimal(out, body->checksum);
        pk_put_char(out, '\n');
    }
    pk_put_decimal(out, body->total);
    pk_put_string(out, ", ");
    pk_put_decimal(out, head);
    pk_put_string(out, ", ");
    pk_put_decimal(out, body->line_count);
    pk_put_string(out, " sampled lines\n");
    dump_lines(dumper, body, indent);
    if (body->inlinee_count == 0) {
        put_line(out, indent, "No inlined callsites in this function\n");
        return;
    }
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    put_line(out, indent, "Samples collected in inlined callsites {\n");
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        put_location(out, indent + 2, inlinee->site, ": inlined callee: ");
        pk_put_text(dumper->out, pk_name_text(&dumper->dump->profile->names, inlinee->name));
        dump_body(dumper, inlinee, 0, indent + 4);
        if (i + 1 == body->inlinee_count || inlinee[1].site != inlinee->site)
            put_vtables_at(dumper, indent + 2, &vtables, inlinee->site);
    }
    put_line(out, indent, "}\n");
}

static void dump_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                       struct pk_buffer *out)
{
    struct dumper dumper = {context, out, {0}};
    const struct pk_profile *profile = dumper.dump->profile;
    const size_t *bounds = &dumper.dump->pieces.items[piece];
    struct pk_unpacker unpacker = {0};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        pk_put_string(out, "Function: ");
        pk_put_llvm_key(out, profile, function->context);
        dump_body(&dumper, pk_unpack_to_spell(&unpacker, function, &dumper.dump->speller),
                  function->head, 0);
    }
    pk_unpacker_fini(&unpacker);
    pk_vector_fini(&dumper.scratch);
}

void pk_llvm_show_dump(struct pk_output *output, const struct pk_profile *profile)
{
    struct dump dump = {profile,
                        pk_report_pieces_of(profile->functions.items, profile->functions.count),
                        {.names = &profile->names}};
    pk_output_pieces(output, profile->threads, dump.pieces.count - 1, dump_piece, &dump);
    pk_vector_fini(&dump.pieces);
}

void pk_llvm_show_no_function(struct pk_buffer *out)
{
    pk_put_string(out, "Function: ");
    dump_body(&(struct dumper){.dump = &(struct dump){0}, .out = out}, &(struct pk_body){0}, 0, 0);
}

struct json {
    struct pk_document *document;
    const struct pk_profile *profile;
    pk_target_vector scratch;
};

static void json_open_located(struct pk_document *document, pk_loc loc)
{
    pk_document_map(document, NULL);
    pk_document_number(document, "line", pk_loc_offset(loc));
    if (pk_loc_discriminator(loc))
        pk_document_number(document, "discriminator", pk_loc_discriminator(loc));
}

static void json_targets(struct json *json, struct pk_targets targets, bool are_vtables)
{
    if (targets.count == 0)
        return;
    pk_document_list(json->document, are_vtables ? "vtables" : "calls");
    for (size_t i = 0; i < targets.count; i++) {
        if (are_vtables)
            json_open_located(json->document, targets.items[i].loc);
        else
            pk_document_map(json->document, NULL);
        pk_document_text(json->document, are_vtables ? "vtable" : "function",
                         pk_name_text(&json->profile->names, targets.items[i].name));
        pk_document_number(json->document, "samples", targets.items[i].count);
        pk_document_end(json->document);
    }
    pk_document_end(json->document);
}

static void json_lines(struct json *json, const struct pk_body *body)
{
    struct pk_targets rest = {body->targets, body->target_count};
    pk_document_list(json->document, "body");
    for (size_t i = 0; i < body->line_count; i++) {
        json_open_located(json->document, body->lines[i].loc);
        pk_document_number(json->document, "samples", body->lines[i].count);
        struct pk_targets calls = pk_targets_take(&rest, body->lines[i].loc);
        json_targets(json, pk_targets_hottest_first(calls, &json->scratch), false);
        pk_document_end(json->document);
    }
    pk_document_end(json->document);
}

/* FUNCTION is NULL for an inlinee. */
static void json_record(struct json *json, const struct pk_body *body,
                        const struct pk_function *function)
{
    struct pk_document *document = json->document;
    pk_document_map(document, NULL);
    pk_document_text(document, "name", pk_name_text(&json->profile->names, body->name));
    if (function && json->profile->flags & PK_CONTEXTS) {
        struct pk_buffer key = {0};
        pk_put_key(&key, json->profile, function->context);
        pk_document_text(document, "context", pk_buffer_text(&key));
        pk_buffer_fini(&key);
    }
    if (body->checksum)
        pk_document_number(document, "checksum", body->checksum);
    if (body->attributes)
        pk_document_number(document, "attributes", body->attributes);
    pk_document_number(document, "total", body->total);
    if (function)
        pk_document_number(document, "head", function->head);
    if (body->line_count)
        json_lines(json, body);
    json_targets(json, (struct pk_targets){body->vtables, body->vtable_count}, true);
    if (body->inlinee_count) {
        pk_document_list(document, "callsites");
        for (size_t i = 0; i < body->inlinee_count; i++) {
            json_open_located(document, body->inlinees[i].site);
            pk_document_list(document, "samples");
            json_record(json, &body->inlinees[i], NULL);
            pk_document_end(document);
            pk_document_end(document);
        }
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void json_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                       struct pk_document *document)
{
    const struct dump *dump = context;
    struct json json = {document, dump->profile, {0}};
    struct pk_unpacker unpacker = {0};
    for (size_t i = dump->pieces.items[piece]; i < dump->pieces.items[piece + 1]; i++) {
        const struct pk_function *function = &dump->profile->functions.items[i];
        json_record(&json, pk_unpack_to_spell(&unpacker, function, &dump->speller), function);
    }
    pk_unpacker_fini(&unpacker);
    pk_vector_fini(&json.scratch);
}

void pk_llvm_show_json(struct pk_output *output, const struct pk_profile *profile)
{
    struct dump dump = {profile,
                        pk_report_pieces_of(profile->functions.items, profile->functions.count),
                        {.names = &profile->names}};
    struct pk_document *document = pk_document_new(output, PK_REPORT_JSON);
    pk_document_list(document, NULL);
    pk_document_pieces(document, profile->threads, dump.pieces.count - 1, json_piece, &dump);
    pk_document_end(document);
    pk_document_free(document);
    pk_vector_fini(&dump.pieces);
}
