/* Writes the grammar at the top of text_parse.c. */
#include "base/parallel.h"
#include "sampleprof/formats/codecs.h"
#include "sampleprof/formats/text_comments.h"

enum { NAME_BATCH = 4096 };

struct printer {
    const struct pk_profile *profile;
    struct pk_buffer *out;
    pk_target_vector scratch;
};

/* Starts a line, and returns where its next MORE bytes and a count may be written. */
PK_INLINE char *start_line(struct pk_buffer *out, size_t depth, pk_loc loc, size_t more)
{
    char *at =
        pk_buffer_reserve(out, depth + PK_BLANK_BLOCK + PK_MAX_LOC_BYTES + more + PK_MAX_DECIMAL);
    at = pk_encode_loc(pk_encode_blanks(at, depth), loc);
    if (PK_UNLIKELY(pk_loc_offset(loc) > PK_MAX_LINE_OFFSET && !pk_loc_discriminator(loc)))
        at = pk_encode_string(at, ".0");
    return pk_encode_string(at, ": ");
}

static void put_named_count(struct printer *printer, pk_name name, uint64_t count)
{
    pk_put_text(printer->out, pk_name_text(&printer->profile->names, name));
    pk_put_char(printer->out, ':');
    pk_put_decimal(printer->out, count);
}

PK_INLINE void put_inlinee_line(struct printer *printer, const struct pk_body *inlinee,
                                size_t depth)
{
    struct pk_text name = pk_name_text(&printer->profile->names, inlinee->name);
    char *at = pk_encode_text(start_line(printer->out, depth, inlinee->site, name.length), name);
    *at = ':';
    at = pk_encode_short_decimal(at + 1, inlinee->total);
    *at = '\n';
    pk_buffer_commit(printer->out, at + 1);
}

static void put_vtables(struct printer *printer, size_t depth, struct pk_targets vtables)
{
    pk_buffer_commit(printer->out, start_line(printer->out, depth, vtables.items[0].loc, 0));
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
        char *at = pk_encode_short_decimal(start_line(out, depth, loc, 0), body->lines[i].count);
        if (PK_LIKELY(!targets.count && !vtables.count)) {
            *at = '\n';
            pk_buffer_commit(out, at + 1);
            continue;
        }
        pk_buffer_commit(out, at);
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
    pk_put_blanks(out, depth);
    pk_put_string(out, key);
    pk_put_decimal(out, value);
    pk_put_char(out, '\n');
}

static void put_body(struct printer *printer, const struct pk_body *body, size_t depth)
{
    put_lines(printer, body, depth);
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        if (vtables.count && inlinee->site)
            put_lineless_vtables(printer, body, depth, &vtables, inlinee->site - 1);
        put_inlinee_line(printer, inlinee, depth);
        put_body(printer, inlinee, depth + 1);
    }
    if (vtables.count)
        put_lineless_vtables(printer, body, depth, &vtables, UINT64_MAX);
    if (printer->profile->flags & PK_PROBES)
        put_metadata(printer->out, depth, "!CFGChecksum: ", body->checksum);
    if (body->attributes)
        put_metadata(printer->out, depth, "!Attributes: ", body->attributes);
}

static void put_piece(void *context, size_t piece, unsigned worker PK_UNUSED, struct pk_buffer *out)
{
    const struct pk_writing *writing = context;
    const size_t *bounds = &writing->pieces.items[piece];
    struct printer printer = {.profile = writing->profile, .out = out};
    struct pk_unpacker unpacker = {0};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const struct pk_function *function = &writing->profile->functions.items[i];
        struct pk_body *body = pk_unpack_to_spell(
            &unpacker, function, &(struct pk_speller){.names = &writing->profile->names});
        pk_put_key(out, writing->profile, function->context);
        pk_put_char(out, ':');
        pk_put_decimal(out, function->total);
        pk_put_char(out, ':');
        pk_put_decimal(out, function->head);
        pk_put_char(out, '\n');
        put_body(&printer, body, 1);
        if (writing->options.encoding.split && body->inlinee_count == 0)
            pk_put_string(out, " !Flat\n");
    }
    pk_vector_fini(&printer.scratch);
    pk_unpacker_fini(&unpacker);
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

static struct pk_error *check_names(void *context, size_t batch, unsigned worker PK_UNUSED)
{
    const struct pk_writing *writing = context;
    const struct pk_names *names = &writing->profile->names;
    size_t end = PK_MIN((batch + 1) * NAME_BATCH, pk_names_count(names));
    for (size_t name = PK_MAX(batch * NAME_BATCH, names->hash_count); name < end; name++) {
        struct pk_text text = pk_name_text(names, (pk_name)name);
        unsigned roles = writing->usage.roles[name];
        const char *why =
            roles ? why_unspellable(text, roles, writing->profile->flags & PK_CONTEXTS) : NULL;
        if (why)
            return pk_fail("text cannot spell the name '%.*s': %s; use --extbinary",
                           PK_TEXT_ARGS(text), why);
    }
    return NULL;
}

struct pk_error *pk_write_text(const struct pk_writing *writing)
{
    const struct pk_profile *profile = writing->profile;
    PK_TRY(pk_parallel_for(profile->threads, pk_names_count(&profile->names) / NAME_BATCH + 1,
                           check_names, (void *)writing));
    if (writing->options.has_comments)
        pk_write_opening_comments(writing);
    pk_output_pieces(writing->output, profile->threads, writing->pieces.count - 1, put_piece,
                     (void *)writing);
    if (writing->options.has_comments)
        pk_write_closing_comments(writing);
    return NULL;
}
