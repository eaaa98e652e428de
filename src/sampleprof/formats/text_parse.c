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

/* The slack after a block ends the indent of its last line. */
PK_INLINE const char *skip_indent(const char *at)
{
    unsigned others;
    while (!(others = pk_match_bits(pk_load_vector(at) != ' ')))
        at += PK_VECTOR_BYTES;
    return at + __builtin_ctz(others);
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
    *count = (uint64_t)(*digits - '0');
    return digits + 1 == end || pk_scan_decimal(&digits, end, count) ? NULL : TOO_LARGE;
}

static const char *name_fault(struct pk_text text)
{
    if (text.length == 0)
        return "a name is empty";
    return text.length > PK_MAX_NAME_BYTES ? PK_NAME_TOO_LONG : NULL;
}

/* Returns the index of a name without a fault. ROLE is its use within a body, or else 0. */
PK_INLINE pk_name mention(struct pk_text_parser *parser, struct pk_text text, uint8_t role)
{
    *pk_vector_add(&parser->roles) = role;
    *pk_vector_add(&parser->block.mentions) = pk_name_entry_of(text);
    return (pk_name)parser->block.mentions.count - 1;
}

/* Moves *CONTEXT on to a frame that it calls at SITE. */
static const char *add_frame(struct pk_text_parser *parser, pk_context *context, pk_loc site,
                             struct pk_text name)
{
    const char *cause = name_fault(name);
    if (!cause)
        *context =
            pk_contexts_add(&parser->block.contexts, *context, site, mention(parser, name, 0));
    return cause;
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

static const char *parse_context(struct pk_text_parser *parser, struct pk_text key,
                                 pk_context *context)
{
    if (key.length < 2 || key.start[key.length - 1] != ']')
        return "a context lacks its closing ']'";
    struct pk_text spelling = {key.start + 1, key.length - 2}, frame;
    struct pk_parsed_frame shared = keep_shared_callers(parser, spelling);
    struct pk_text rest = pk_text_between(spelling.start + shared.end, pk_text_end(spelling));
    *context = shared.context;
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
        const char *cause = add_frame(parser, context, site, frame);
        if (cause || !is_caller)
            return cause;
        *pk_vector_add(&parser->callers) =
            (struct pk_parsed_frame){(size_t)(rest.start - spelling.start), *context, next_site};
    }
}

/* The number of open bodies, which is the indent of their lines. */
PK_INLINE size_t open_depth(const struct pk_text_parser *parser)
{
    return parser->builder.open.count;
}

PK_INLINE void close_bodies(struct pk_text_parser *parser, size_t depth)
{
    while (open_depth(parser) > depth)
        pk_builder_close(&parser->builder);
}

static void close_function(struct pk_text_parser *parser)
{
    if (open_depth(parser))
        pk_builder_close_function(&parser->builder, pk_vector_last(&parser->block.functions));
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
    close_function(parser);
    uint64_t total, head;
    const char *cause = split_header(&line, &total, &head);
    if (cause)
        return cause;
    if (pk_text_starts_with(line, "[") != parser->has_contexts)
        return "contexts in brackets and plain functions do not mix in one profile";
    pk_context context = PK_NONE;
    cause = parser->has_contexts ? parse_context(parser, line, &context)
                                 : add_frame(parser, &context, 0, line);
    if (cause)
        return cause;
    *pk_vector_add(&parser->block.functions) =
        (struct pk_function){context, pk_context_frame(&parser->block.contexts, context)->name,
                             .total = total, .head = head};
    pk_builder_open_function(&parser->builder);
    return NULL;
}

/* A name runs to the first colon that a whole number follows. */
static const char *parse_targets(struct pk_text_parser *parser, const char *at, const char *end,
                                 pk_loc loc, uint8_t role, pk_target_vector *into)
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
        target.name = mention(parser, pk_text_between(at, colon), role);
        *pk_vector_add(into) = target;
        at = after;
    }
    return NULL;
}

static const char *parse_calls(struct pk_text_parser *parser, struct pk_line line, const char *at,
                               const char *end)
{
    pk_target_vector *targets = &parser->targets;
    targets->count = 0;
    const char *cause = parse_targets(parser, at, end, line.loc, PK_AS_TARGET, targets);
    pk_builder_add_line(&parser->builder, line, PK_TARGETS_IN(*targets));
    return cause;
}

static const char *parse_inlinee(struct pk_text_parser *parser, struct pk_text text, pk_loc site)
{
    static const char expected[] = "expected a whole number of samples, or INLINEE:TOTAL, after "
                                   "the location";
    uint64_t total, hash;
    const char *cause = split_count(&text, &total, expected);
    if (!cause && pk_is_digit(text.start[0]) && !pk_text_to_u64(text, &hash))
        cause = expected;
    if (!cause && open_depth(parser) > PK_MAX_DEPTH)
        cause = PK_TOO_DEEP;
    if (!cause && !(cause = name_fault(text)))
        pk_builder_open_inlinee(&parser->builder, site, mention(parser, text, PK_AS_INLINEE),
                                total);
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
    if (pk_scan_decimal(&after, end, &count) && (after == end || pk_is_blank(*after)))
        return is_wide ? PK_OFFSET_TOO_LARGE
                       : parse_calls(parser, (struct pk_line){loc, count}, after, end);
    if (after == at && at < end && pk_is_digit(*at))
        return TOO_LARGE;
    if (pk_text_starts_with(pk_text_between(at, end), "vtables "))
        return is_wide ? PK_OFFSET_TOO_LARGE
                       : parse_targets(parser, at + strlen("vtables "), end, loc, PK_AS_VTABLE,
                                       &pk_deferred_items_of(&parser->builder)->vtables);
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
    if (pk_text_equal(line, pk_text_of("!Flat")))
        return open_depth(parser) > 1 ? "!Flat belongs to a function, not to an inlinee" : NULL;
    struct pk_function *function = pk_vector_last(&parser->block.functions);
    uint64_t *checksum = &function->checksum;
    uint32_t *attributes = &function->attributes;
    if (open_depth(parser) > 1) {
        struct pk_metadata *inlinee = &pk_deferred_items_of(&parser->builder)->metadata;
        checksum = &inlinee->checksum;
        attributes = &inlinee->attributes;
    }
    uint64_t value;
    if (metadata_value(line, "!CFGChecksum:", &value)) {
        *checksum = value;
        parser->block.flags |= value ? PK_PROBES : 0U;
    } else if (metadata_value(line, "!Attributes:", &value) && value <= UINT32_MAX) {
        *attributes |= (uint32_t)value;
        parser->block.flags |= value & PK_SHOULD_INLINE ? PK_PREINLINED : 0U;
    } else {
        return "expected !CFGChecksum: N, !Attributes: N (32 bits) or !Flat";
    }
    return NULL;
}

/* LINE has no blanks at its end. */
static const char *parse_line(struct pk_text_parser *parser, struct pk_text line)
{
    const char *end = pk_text_end(line), *at = skip_indent(line.start);
    if (at >= end)
        return NULL;
    if (*pk_skip_blanks(at, end) == '#')
        return pk_read_text_comment(&parser->block.comments, pk_text_trim(line));
    if (*at == '\t')
        return "indented with a tab; depth is the number of spaces (try expand -i -t 1)";
    size_t depth = (size_t)(at - line.start);
    bool after_metadata = parser->metadata_depth == depth;
    parser->metadata_depth = *at == '!' ? depth : 0;
    if (depth == 0)
        return parse_header(parser, line);
    if (open_depth(parser) == 0)
        return "an indented line comes before any function's header";
    close_bodies(parser, depth);
    if (*at == '!')
        return parse_metadata(parser, pk_text_between(at, end));
    return after_metadata ? "metadata must come last in its record"
                          : parse_located(parser, at, end);
}

/* pk_scan_decimal for a number that usually has one digit or two. Reads into the slack. */
PK_INLINE bool scan_short_decimal(const char **at, const char *end, uint64_t *value)
{
    const char *digits = *at;
    unsigned first = (unsigned char)digits[0] - (unsigned)'0',
             second = (unsigned char)digits[1] - (unsigned)'0';
    size_t length = 1 + (second <= 9);
    if (PK_UNLIKELY(first > 9 || pk_is_digit(digits[length])))
        return pk_scan_decimal(at, end, value);
    *value = first + ((9 * first + second) & (unsigned)(1 - length)); /* without a branch */
    *at += length;
    return true;
}

/* Moves past "3: " or "3.1: ". */
PK_INLINE bool scan_usual_loc(const char **at, const char *end, pk_loc *loc)
{
    uint64_t offset, discriminator = 0;
    if (!scan_short_decimal(at, end, &offset) || offset > PK_MAX_LINE_OFFSET)
        return false;
    if (**at == '.') {
        ++*at;
        if (!scan_short_decimal(at, end, &discriminator) || discriminator > UINT32_MAX)
            return false;
    }
    *loc = pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
    *at += 2;
    return memcmp(*at - 2, ": ", 2) == 0;
}

/*
 * A shortcut for nearly every line: a count alone or an inlinee, spaced as LLVM does. It starts at
 * START, and needs no search for its end first. Returns the next line, or NULL to leave this one to
 * parse_line, which also finds any fault.
 */
PK_INLINE const char *parse_usual_line(struct pk_text_parser *parser, const char *start,
                                       const char *end)
{
    const char *at = skip_indent(start);
    size_t depth = (size_t)(at - start);
    struct pk_line line;
    if (depth == 0 || depth > open_depth(parser) || depth > PK_MAX_DEPTH ||
        parser->metadata_depth == depth || !scan_usual_loc(&at, end, &line.loc))
        return NULL;
    parser->metadata_depth = 0;
    close_bodies(parser, depth);
    if (pk_is_digit(*at)) {
        if (!scan_short_decimal(&at, end, &line.count) || *at != '\n')
            return NULL;
        pk_builder_add_line(&parser->builder, line, (struct pk_targets){0});
        return at + 1;
    }

    const char *newline = memchr(at, '\n', (size_t)(end - at));
    struct pk_text name = pk_text_between(at, newline ? newline : at);
    if (*at <= ' ' || pk_text_starts_with(name, "vtables ") ||
        split_count(&name, &line.count, "") || name_fault(name))
        return NULL;
    pk_builder_open_inlinee(&parser->builder, line.loc, mention(parser, name, PK_AS_INLINEE),
                            line.count);
    return newline + 1;
}

/* Files that were saved with a byte order mark and then joined have one before any header. */
static struct pk_text clean_line(struct pk_text line)
{
    while (line.length && pk_is_blank(line.start[line.length - 1]))
        line.length--;
    return line.length && line.start[0] != ' ' ? pk_text_skip_bom(line) : line;
}

static void start_block(struct pk_text_parser *parser, struct pk_arena *arena)
{
    struct pk_text_block *block = &parser->block;
    block->mentions.count = block->contexts.frames.count = block->functions.count = 0;
    block->line_count = block->flags = 0;
    pk_text_comments_fini(&block->comments);
    close_bodies(parser, 0); /* which a fault has left open */
    pk_builder_start(&parser->builder, arena);
    parser->metadata_depth = parser->callers.count = parser->roles.count = 0;
}

static void end_block(struct pk_text_parser *parser)
{
    struct pk_pack *pack = parser->builder.pack;
    close_function(parser);
    pk_pack_start_findings(pack, parser->roles.count, 1);
    for (size_t i = 0; i < parser->roles.count; i++)
        atomic_init(&pack->roles[i], parser->roles.items[i]);
    pk_pack_add_findings(pack, &parser->builder.packing.found);
}

const char *pk_parse_text_block(struct pk_text_parser *parser, struct pk_text text,
                                struct pk_arena *arena)
{
    start_block(parser, arena);
    bool needs_checks = pk_block_needs_checks(text);
    for (const char *end = pk_text_end(text); text.length;) {
        parser->block.line_count++;
        const char *next = needs_checks ? NULL : parse_usual_line(parser, text.start, end);
        if (next) {
            text = pk_text_between(next, end);
            continue;
        }
        struct pk_text line;
        pk_text_next_field(&text, '\n', &line);
        line = clean_line(line);
        const char *cause = needs_checks ? pk_line_fault(line) : NULL;
        if (!cause)
            cause = parse_line(parser, line);
        if (cause)
            return cause;
    }
    end_block(parser);
    return NULL;
}

void pk_text_parser_fini(struct pk_text_parser *parser)
{
    pk_vector_fini(&parser->block.mentions);
    pk_contexts_fini(&parser->block.contexts);
    pk_text_comments_fini(&parser->block.comments);
    pk_vector_fini(&parser->block.functions);
    close_bodies(parser, 0);
    pk_builder_finish(&parser->builder, NULL);
    pk_vector_fini(&parser->targets);
    pk_vector_fini(&parser->roles);
    pk_vector_fini(&parser->callers);
}

/* The first line of TEXT that is neither blank nor a comment; empty if there is none. */
static struct pk_text first_significant_line(struct pk_text text)
{
    struct pk_text line;
    return pk_next_significant_line(&text, &line) ? clean_line(line) : pk_text_of("");
}

bool pk_text_has_contexts(struct pk_text head)
{
    return pk_text_starts_with(first_significant_line(head), "[");
}

bool pk_looks_like_text_profile(struct pk_text head)
{
    struct pk_text line = first_significant_line(head);
    uint64_t total, head_count;
    return !memchr(line.start, '\0', line.length) && !split_header(&line, &total, &head_count);
}
