/*
 *     NAME:TOTAL:HEAD                      or [a:1 @ b:2.3 @ c]:TOTAL:HEAD
 *      LOC: COUNT [TARGET:COUNT]...
 *      LOC: vtables NAME:COUNT...
 *      LOC: INLINEE:TOTAL                  its own lines follow, one space deeper
 *      !CFGChecksum: N, !Attributes: N, !Flat
 *
 * Functions here return NULL or the cause of an error.
 */
#include "sampleprof/formats/text_parse.h"

#include "base/lines.h"
#include "sampleprof/formats/codecs.h"

static const char TOO_LARGE[] = "a count does not fit 64 bits";

PK_INLINE const char *skip_indent(const char *at, const char *end)
{
    for (; end - at >= (ptrdiff_t)sizeof(uint64_t); at += sizeof(uint64_t)) {
        uint64_t others = pk_load_u64(at, PK_LITTLE_ENDIAN) ^ PK_BYTES(' ');
        if (others)
            return at + __builtin_ctzll(others) / 8;
    }
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && pk_is_digit(*at))
        at++;
    return at;
}

/* Cuts ":NUMBER" off the end of TEXT. */
PK_INLINE const char *split_count(struct pk_text *text, uint64_t *count, const char *if_absent)
{
    const char *end = pk_text_end(*text), *digits = end;
    while (digits > text->start && pk_is_digit(digits[-1]))
        digits--;
    if (digits == end || digits == text->start || digits[-1] != ':')
        return if_absent;
    *text = pk_text_between(text->start, digits - 1);
    return pk_scan_decimal(&digits, end, count) ? NULL : TOO_LARGE;
}

static const char *name_fault(struct pk_text text)
{
    if (text.length == 0)
        return "a name is empty";
    return text.length > PK_MAX_NAME_BYTES ? PK_NAME_TOO_LONG : NULL;
}

static const char *intern(struct pk_text_parser *parser, struct pk_text text, pk_name *name)
{
    const char *cause = name_fault(text);
    if (!cause)
        *name = pk_names_intern(&parser->profile->names, text);
    return cause;
}

/* Returns the stand-in for a name without a fault. */
PK_INLINE pk_name mention(struct pk_text_parser *parser, struct pk_text text)
{
    *pk_vector_add(&parser->mentions) = pk_name_entry_of(text);
    return (pk_name)parser->mentions.count;
}

/* Cuts the next frame off REST. Returns whether another follows. */
static bool next_frame(struct pk_text *rest, struct pk_text *frame)
{
    const char *end = pk_text_end(*rest);
    for (const char *at = rest->start; (at = memchr(at, ' ', (size_t)(end - at))); at++) {
        if (end - at >= 3 && at[1] == '@' && at[2] == ' ') {
            *frame = pk_text_between(rest->start, at);
            *rest = pk_text_between(at + 3, end);
            return true;
        }
    }
    *frame = *rest;
    return false;
}

/* Keeps the callers that SPELLING shares with the context before, and returns the last. */
static struct pk_parsed_frame keep_shared_callers(struct pk_text_parser *parser,
                                                  struct pk_text spelling)
{
    struct pk_parsed_frame shared = {0, PK_NONE, 0};
    size_t count = 0;
    for (; count < parser->callers.count; shared = parser->callers.items[count++]) {
        size_t end = parser->callers.items[count].end;
        if (end > spelling.length ||
            memcmp(spelling.start + shared.end, parser->last_context.start + shared.end,
                   end - shared.end) != 0)
            break;
    }
    parser->callers.count = count;
    parser->last_context = spelling;
    return shared;
}

static const char *parse_context(struct pk_text_parser *parser, struct pk_text key)
{
    if (key.length < 2 || key.start[key.length - 1] != ']')
        return "a context lacks its closing ']'";
    struct pk_text spelling = {key.start + 1, key.length - 2}, frame;
    struct pk_parsed_frame shared = keep_shared_callers(parser, spelling);
    struct pk_text rest = pk_text_between(spelling.start + shared.end, pk_text_end(spelling));
    parser->context = shared.context;
    for (pk_loc site = shared.call, next_site;; site = next_site) {
        if (parser->callers.count == PK_MAX_DEPTH)
            return PK_TOO_MANY_FRAMES;
        bool is_caller = next_frame(&rest, &frame);
        if (!pk_split_loc(&frame, &next_site)) {
            if (is_caller && pk_is_digit(pk_text_end(frame)[-1]) && pk_text_find(frame, ":-"))
                return "a frame's line offset is negative; offsets go from 0 to 65535";
            next_site = 0;
        }
        if (is_caller && pk_loc_offset(next_site) > PK_MAX_LINE_OFFSET)
            return PK_OFFSET_TOO_LARGE;
        pk_name name;
        const char *cause = intern(parser, frame, &name);
        if (cause)
            return cause;
        parser->context =
            pk_contexts_intern(&parser->profile->contexts, parser->context, site, name);
        if (!is_caller)
            return NULL;
        *pk_vector_add(&parser->callers) = (struct pk_parsed_frame){
            (size_t)(rest.start - spelling.start), parser->context, next_site};
    }
}

static struct pk_packed *pack_body(struct pk_text_parser *parser, const struct pk_body *body)
{
    struct pk_pack *pack = parser->pack;
    while (pack->names.count < pk_names_count(&parser->profile->names))
        pk_pack_add_name(pack, (pk_name)pack->names.count);
    return pk_pack_body(pack, body, parser->names.items, &parser->record);
}

static void add_function(struct pk_text_parser *parser, struct pk_body body)
{
    struct pk_profile *profile = parser->profile;
    pk_name name = pk_context_frame(&profile->contexts, parser->context)->name;
    pk_vector_reserve(&parser->names, parser->mentions.count + 1);
    parser->names.items[0] = name;
    pk_names_intern_all(&profile->names, parser->mentions.items, parser->mentions.count,
                        parser->names.items + 1);
    struct pk_packed *packed = NULL;
    if (parser->pack && !parser->has_metadata) {
        packed = pack_body(parser, &body);
        body = (struct pk_body){.total = body.total, .name = name};
    } else {
        pk_body_rename(&body, parser->names.items, parser->builder.store);
        body = parser->pack ? pk_body_copy(&body, profile->stores) : body;
    }
    pk_profile_add(profile, parser->context, parser->head, &body);
    pk_vector_last(&profile->functions)->packed = packed;
    profile->stores->saturated |= parser->scratch.saturated;
    pk_arena_clear(&parser->scratch.arena);
    parser->mentions.count = 0;
    parser->has_metadata = false;
}

PK_INLINE void close_to_depth(struct pk_text_parser *parser, size_t depth)
{
    while (pk_builder_depth(&parser->builder) > depth) {
        const struct pk_body *body = pk_builder_close(&parser->builder);
        if (pk_builder_depth(&parser->builder) == 0)
            add_function(parser, *body);
    }
}

static const char *split_header(struct pk_text *line, uint64_t *total, uint64_t *head)
{
    const char *expected = "expected a function's header, NAME:TOTAL:HEAD, or a line indented by "
                           "spaces";
    if (pk_text_starts_with(*line, "\xc2\xa0"))
        expected = "indented with a no-break space; indent with ordinary spaces";
    const char *cause = split_count(line, head, expected);
    return cause ? cause : split_count(line, total, expected);
}

static const char *parse_header(struct pk_text_parser *parser, struct pk_text line)
{
    struct pk_profile *profile = parser->profile;
    close_to_depth(parser, 0);
    uint64_t total;
    const char *cause = split_header(&line, &total, &parser->head);
    if (cause)
        return cause;
    if (pk_text_starts_with(line, "[") != !!(profile->flags & PK_CONTEXTS))
        return "contexts in brackets and plain functions do not mix in one profile";
    pk_name name;
    if (profile->flags & PK_CONTEXTS)
        cause = parse_context(parser, line);
    else if (!(cause = intern(parser, line, &name)))
        parser->context = pk_contexts_intern(&profile->contexts, PK_NONE, 0, name);
    if (!cause)
        pk_builder_open(&parser->builder, 0, 0, total);
    return cause;
}

/* A name runs to the first colon that a whole number follows. */
static const char *parse_targets(struct pk_text_parser *parser, const char *at, const char *end,
                                 pk_loc loc, pk_target_vector *into)
{
    while ((at = pk_skip_blanks(at, end)) < end) {
        const char *colon = at, *after;
        for (;; colon++) {
            colon = memchr(colon, ':', (size_t)(end - colon));
            if (!colon)
                return "expected NAME:COUNT for a call target or vtable";
            after = skip_digits(colon + 1, end);
            if (after > colon + 1 && (after == end || pk_is_blank(*after)))
                break;
        }
        struct pk_target target = {.loc = loc};
        if (!pk_text_to_u64(pk_text_between(colon + 1, after), &target.count))
            return TOO_LARGE;
        const char *cause = name_fault(pk_text_between(at, colon));
        if (cause)
            return cause;
        target.name = mention(parser, pk_text_between(at, colon));
        *pk_vector_add(into) = target;
        at = after;
    }
    return NULL;
}

static const char *parse_inlinee(struct pk_text_parser *parser, struct pk_text text, pk_loc site)
{
    static const char expected[] = "expected a whole number of samples, or INLINEE:TOTAL, after "
                                   "the location";
    uint64_t total, hash;
    const char *cause = split_count(&text, &total, expected);
    if (!cause && pk_is_digit(text.start[0]) && !pk_text_to_u64(text, &hash))
        cause = expected;
    if (!cause && pk_builder_depth(&parser->builder) > PK_MAX_DEPTH)
        cause = PK_TOO_DEEP;
    if (!cause && !(cause = name_fault(text)))
        pk_builder_open(&parser->builder, site, mention(parser, text), total);
    return cause;
}

static const char *parse_located(struct pk_text_parser *parser, const char *at, const char *end)
{
    const char *start = at;
    pk_loc loc;
    if (!pk_scan_loc(&at, end, &loc) || at == end || *at != ':')
        return "expected a location, OFFSET[.DISCRIMINATOR]:, with an offset up to 65535 and a "
               "discriminator of 32 bits";
    bool is_wide = pk_loc_offset(loc) > PK_MAX_LINE_OFFSET;
    if (is_wide && !memchr(start, '.', (size_t)(at - start)))
        return PK_OFFSET_TOO_LARGE;

    at = pk_skip_blanks(at + 1, end);
    const char *after = at;
    uint64_t count;
    if (pk_scan_decimal(&after, end, &count) && (after == end || pk_is_blank(*after))) {
        pk_builder_add_line(&parser->builder, loc, count);
        return is_wide ? PK_OFFSET_TOO_LARGE
                       : parse_targets(parser, after, end, loc, &parser->builder.targets);
    }
    if (after == at && at < end && pk_is_digit(*at))
        return TOO_LARGE;
    if (pk_text_starts_with(pk_text_between(at, end), "vtables ")) {
        parser->has_metadata = true;
        return is_wide ? PK_OFFSET_TOO_LARGE
                       : parse_targets(parser, at + strlen("vtables "), end, loc,
                                       &parser->builder.vtables);
    }
    /* LLVM's binary formats let an inlinee's offset be wide, so text must be able to spell that. */
    return parse_inlinee(parser, pk_text_between(at, end), loc);
}

static bool metadata_value(struct pk_text line, const char *key, uint64_t *value)
{
    return pk_text_starts_with(line, key) &&
           pk_text_to_u64(
               pk_text_trim(pk_text_between(line.start + strlen(key), pk_text_end(line))), value);
}

static const char *parse_metadata(struct pk_text_parser *parser, struct pk_text line)
{
    struct pk_body *body = pk_builder_current(&parser->builder);
    uint64_t value;
    parser->has_metadata = true;
    if (metadata_value(line, "!CFGChecksum:", &value)) {
        body->checksum = value;
        parser->profile->flags |= value ? PK_PROBES : 0U;
    } else if (metadata_value(line, "!Attributes:", &value) && value <= UINT32_MAX) {
        body->attributes |= (uint32_t)value;
        parser->profile->flags |= value & PK_SHOULD_INLINE ? PK_PREINLINED : 0U;
    } else if (!pk_text_equal(line, pk_text_of("!Flat"))) {
        return "expected !CFGChecksum: N, !Attributes: N (32 bits) or !Flat";
    } else if (pk_builder_depth(&parser->builder) > 1) {
        return "!Flat belongs to a function, not to an inlinee";
    }
    return NULL;
}

/* LINE has no blanks at its end. */
static const char *parse_line(struct pk_text_parser *parser, struct pk_text line)
{
    const char *end = pk_text_end(line), *at = skip_indent(line.start, end);
    if (at == end || *pk_skip_blanks(at, end) == '#')
        return NULL;
    if (*at == '\t')
        return "indented with a tab; depth is the number of spaces (try expand -i -t 1)";
    size_t depth = (size_t)(at - line.start);
    bool after_metadata = parser->metadata_depth == depth;
    parser->metadata_depth = *at == '!' ? depth : 0;
    if (depth == 0)
        return parse_header(parser, line);
    if (pk_builder_depth(&parser->builder) == 0)
        return "an indented line comes before any function's header";
    close_to_depth(parser, depth);
    if (*at == '!')
        return parse_metadata(parser, pk_text_between(at, end));
    return after_metadata ? "metadata must come last in its record"
                          : parse_located(parser, at, end);
}

/*
 * A shortcut for nearly every line: a count alone or an inlinee, spaced as LLVM does. It starts at
 * START, and needs no search for its end first. Returns the next line, or NULL to leave this one to
 * parse_line, which also finds any fault.
 */
PK_INLINE const char *parse_usual_line(struct pk_text_parser *parser, const char *start,
                                       const char *end)
{
    const char *at = skip_indent(start, end);
    size_t depth = (size_t)(at - start);
    pk_loc loc;
    uint64_t count;
    if (depth - 1 >= pk_builder_depth(&parser->builder) || depth > PK_MAX_DEPTH ||
        parser->metadata_depth == depth || !pk_scan_loc(&at, end, &loc) ||
        pk_loc_offset(loc) > PK_MAX_LINE_OFFSET || !pk_scan_literal(&at, end, ": ") || at == end)
        return NULL;
    bool is_count = pk_is_digit(*at);
    if (is_count && (!pk_scan_decimal(&at, end, &count) || at == end || *at != '\n'))
        return NULL;
    const char *newline = is_count ? at : memchr(at, '\n', (size_t)(end - at));
    struct pk_text name = pk_text_between(at, newline ? newline : at);
    if (!is_count && (*at <= ' ' || pk_text_starts_with(name, "vtables ") ||
                      split_count(&name, &count, "") || name_fault(name)))
        return NULL;

    parser->metadata_depth = 0;
    close_to_depth(parser, depth);
    if (is_count)
        pk_builder_add_line(&parser->builder, loc, count);
    else
        pk_builder_open(&parser->builder, loc, mention(parser, name), count);
    return newline + 1;
}

/* Files that were saved with a byte order mark and then joined have one before any header. */
static struct pk_text clean_line(struct pk_text line)
{
    while (line.length && pk_is_blank(line.start[line.length - 1]))
        line.length--;
    return line.length && line.start[0] != ' ' ? pk_text_skip_bom(line) : line;
}

const char *pk_parse_text_block(struct pk_text_parser *parser, struct pk_text block)
{
    bool needs_checks = pk_block_needs_checks(block);
    parser->builder.store = parser->pack ? &parser->scratch : parser->profile->stores;
    parser->line_number = 0;
    parser->metadata_depth = 0;
    parser->callers.count = 0;
    for (const char *end = pk_text_end(block); block.length;) {
        parser->line_number++;
        const char *next = needs_checks ? NULL : parse_usual_line(parser, block.start, end);
        if (next) {
            block = pk_text_between(next, end);
            continue;
        }
        struct pk_text line;
        pk_text_next_line(&block, &line);
        line = clean_line(line);
        const char *cause = needs_checks ? pk_line_fault(line) : NULL;
        if (!cause)
            cause = parse_line(parser, line);
        if (cause)
            return cause;
    }
    close_to_depth(parser, 0);
    return NULL;
}

void pk_text_parser_fini(struct pk_text_parser *parser)
{
    pk_builder_fini(&parser->builder);
    pk_vector_fini(&parser->mentions);
    pk_vector_fini(&parser->names);
    pk_arena_fini(&parser->scratch.arena);
    pk_buffer_fini(&parser->record);
    pk_vector_fini(&parser->callers);
}

struct pk_text pk_first_significant_line(struct pk_text text)
{
    struct pk_text line;
    return pk_next_significant_line(&text, &line) ? clean_line(line) : pk_text_of("");
}

bool pk_looks_like_text_profile(struct pk_text head)
{
    struct pk_text line = pk_first_significant_line(head);
    uint64_t total, head_count;
    return !memchr(line.start, '\0', line.length) && !split_header(&line, &total, &head_count);
}
