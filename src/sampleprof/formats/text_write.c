/* Writes the grammar at the top of text_parse.c. */
#include "sampleprof/formats/codecs.h"

struct printer {
    const struct pk_profile *profile;
    struct pk_buffer *out;
    pk_target_vector scratch;
};

PK_INLINE void put_location(struct pk_buffer *out, size_t depth, pk_loc loc)
{
    pk_put_repeated(out, ' ', depth);
    pk_put_loc(out, loc);
    if (PK_UNLIKELY(pk_loc_offset(loc) > PK_MAX_LINE_OFFSET && !pk_loc_discriminator(loc)))
        pk_put_string(out, ".0");
    pk_put_string(out, ": ");
}

PK_INLINE void put_named_count(struct printer *printer, pk_name name, uint64_t count)
{
    pk_put_text(printer->out, pk_name_text(&printer->profile->names, name));
    pk_put_char(printer->out, ':');
    pk_put_decimal(printer->out, count);
}

static void put_vtables(struct printer *printer, size_t depth, struct pk_targets vtables)
{
    put_location(printer->out, depth, vtables.items[0].loc);
    pk_put_string(printer->out, "vtables ");
    for (size_t i = 0; i < vtables.count; i++) {
        put_named_count(printer, vtables.items[i].name, vtables.items[i].count);
        pk_put_char(printer->out, ' ');
    }
    pk_put_char(printer->out, '\n');
}

/* Vtables follow the line or else the inlinees at their location. These have no line. */
static void put_lineless_vtables(struct printer *printer, const struct pk_body *body, size_t depth,
                                 struct pk_targets *rest, pk_loc last)
{
    while (rest->count && rest->items->loc <= last) {
        struct pk_targets vtables = pk_targets_take(rest, rest->items->loc);
        if (!pk_body_find_line(body, vtables.items->loc))
            put_vtables(printer, depth, vtables);
    }
}

PK_INLINE void put_lines(struct printer *printer, const struct pk_body *body, size_t depth)
{
    struct pk_buffer *out = printer->out;
    struct pk_targets targets = {body->targets, body->target_count};
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    for (size_t i = 0; i < body->line_count; i++) {
        pk_loc loc = body->lines[i].loc;
        put_location(out, depth, loc);
        pk_put_decimal(out, body->lines[i].count);
        struct pk_targets calls = pk_targets_take(&targets, loc);
        if (calls.count > 1)
            calls = pk_targets_hottest_first(calls, &printer->scratch);
        for (size_t j = 0; j < calls.count; j++) {
            pk_put_char(out, ' ');
            put_named_count(printer, calls.items[j].name, calls.items[j].count);
        }
        pk_put_char(out, '\n');
        while (vtables.count && vtables.items->loc < loc)
            pk_targets_take(&vtables, vtables.items->loc);
        if (vtables.count && vtables.items->loc == loc)
            put_vtables(printer, depth, pk_targets_take(&vtables, loc));
    }
}

static void put_metadata(struct pk_buffer *out, size_t depth, const char *key, uint64_t value)
{
    pk_put_repeated(out, ' ', depth);
    pk_put_string(out, key);
    pk_put_decimal(out, value);
    pk_put_char(out, '\n');
}

static void put_body(struct printer *printer, const struct pk_body *body, size_t depth)
{
    pk_body_prefetch(body);
    put_lines(printer, body, depth);
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        if (vtables.count && inlinee->site)
            put_lineless_vtables(printer, body, depth, &vtables, inlinee->site - 1);
        put_location(printer->out, depth, inlinee->site);
        put_named_count(printer, inlinee->name, inlinee->total);
        pk_put_char(printer->out, '\n');
        put_body(printer, inlinee, depth + 1);
    }
    if (vtables.count)
        put_lineless_vtables(printer, body, depth, &vtables, UINT64_MAX);
    if (printer->profile->flags & PK_PROBES)
        put_metadata(printer->out, depth, "!CFGChecksum: ", body->checksum);
    if (body->attributes)
        put_metadata(printer->out, depth, "!Attributes: ", body->attributes);
}

static void put_piece(void *context, size_t piece, struct pk_buffer *out)
{
    const struct pk_writing *writing = context;
    const size_t *bounds = &writing->usage.pieces.items[piece];
    struct printer printer = {.profile = writing->profile, .out = out};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const struct pk_function *function = &writing->profile->functions.items[i];
        pk_put_key(out, writing->profile, function->context);
        pk_put_char(out, ':');
        pk_put_decimal(out, function->body.total);
        pk_put_char(out, ':');
        pk_put_decimal(out, function->head);
        pk_put_char(out, '\n');
        put_body(&printer, &function->body, 1);
        if (writing->options->encoding.split && function->body.inlinee_count == 0)
            pk_put_string(out, " !Flat\n");
    }
    pk_vector_fini(&printer.scratch);
}

static bool has_count_and_blank(const char *name)
{
    for (const char *colon = name; (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits && pk_is_blank(colon[1 + digits]))
            return true;
    }
    return false;
}

/* Why the parser would read NAME as something else in one of its ROLES, or NULL. */
static const char *why_unspellable(struct pk_text name, unsigned roles, bool in_contexts)
{
    unsigned frames = in_contexts ? roles & (PK_AS_FUNCTION | PK_AS_CALLER) : 0;
    pk_loc loc;
    if (name.length == 0)
        return "it is empty";
    if (memchr(name.start, '\n', name.length) || memchr(name.start, '\r', name.length))
        return "it has a line break";
    if (roles & ~frames && pk_is_blank(name.start[0]))
        return "it starts with a blank";
    if (roles & ~frames & PK_AS_FUNCTION &&
        (strchr("#[", name.start[0]) || pk_text_skip_bom(name).start != name.start))
        return "a function cannot start with '#', '[' or a byte order mark";
    if (roles & PK_AS_INLINEE &&
        (pk_is_digit(name.start[0]) || pk_text_starts_with(name, "vtables ")))
        return "an inlinee cannot start with a digit or 'vtables '";
    if (roles & (PK_AS_TARGET | PK_AS_VTABLE) && has_count_and_blank(name.start))
        return "a call target cannot hold a colon, a number and a blank";
    if (frames && pk_text_find(name, " @ "))
        return "a frame cannot hold ' @ '";
    if (frames & PK_AS_FUNCTION && pk_split_loc(&name, &loc))
        return "a context's last frame cannot end like a location";
    return NULL;
}

struct pk_error *pk_write_text(const struct pk_writing *writing)
{
    const struct pk_profile *profile = writing->profile;
    const struct pk_names *names = &profile->names;
    for (pk_name name = (pk_name)names->hash_count; name < pk_names_count(names); name++) {
        struct pk_text text = pk_name_text(names, name);
        unsigned roles = writing->usage.roles[name];
        const char *why = roles ? why_unspellable(text, roles, profile->flags & PK_CONTEXTS) : NULL;
        if (why)
            return pk_fail("text cannot spell the name '%.*s': %s; use --extbinary",
                           PK_TEXT_ARGS(text), why);
    }
    pk_output_pieces(writing->output, profile->threads, writing->usage.pieces.count - 1, put_piece,
                     (void *)writing);
    return NULL;
}
