/*
 * Reads BOLT's two text forms.
 *
 * fdata:             [no_lbr [EVENT:]...]
 *                    [boltedcollection]
 *                    LOC LOC MISPREDICTED COUNT         a branch
 *                    LOC COUNT                          a sample, after no_lbr
 *                    LOC LOC COUNT                      a memory access
 *
 *     LOC is TYPE NAME OFFSET. TYPE is 0 outside any symbol, 1 for a global one and 2 for a local
 *     one, and 3 more in a memory access. A backslash in NAME protects the next character.
 *
 * pre-aggregated:    E EVENT
 *                    T|R ADDRESS ADDRESS ADDRESS COUNT [MISPREDICTED]
 *                    B ADDRESS ADDRESS COUNT MISPREDICTED
 *                    F|f|r ADDRESS ADDRESS COUNT
 *                    S ADDRESS COUNT
 *
 *     ADDRESS is [BUILD_ID:]OFFSET.
 *
 * Offsets are hexadecimal, and counts decimal.
 */
#include "bolt/text.h"

#include "base/hex.h"
#include "bolt/branch_batch.h"
#include "bolt/events.h"

/* One thread at a time adds the records, and it keeps up with only a few that parse them. */
enum { MAX_THREADS = 4, BATCHES = 2 * MAX_THREADS };

enum { USUAL_RUN = 16 }; /* of records with one first name */

struct recent_name {
    struct pk_text text;
    pk_name name;
};

struct reader {
    struct pk_bolt_profile *profile;
    struct pk_bolt_header *header;
    bool is_fdata, is_preagg;
    /* The last names read as a first and as a second location. Most records repeat them. */
    struct recent_name recent[2];
    struct pk_branch_batch batches[BATCHES]; /* by slot */
};

/* What is left of a line. The first field that is wrong is remembered, and later ones read as 0. */
struct fields {
    const char *at, *end;
    const char *expected;
};

PK_INLINE void skip_blanks(struct fields *in)
{
    in->at = pk_skip_blanks(in->at, in->end);
}

/* Ends the field that began at START. Unless it IS_GOOD, remembers that WHAT was expected. */
PK_INLINE void end_field(struct fields *in, const char *start, bool is_good, const char *what)
{
    if (PK_LIKELY(is_good && !in->expected && (in->at == in->end || pk_is_blank(*in->at)))) {
        skip_blanks(in);
        return;
    }
    in->at = start;
    in->expected = in->expected ? in->expected : what;
}

PK_INLINE uint64_t read_count(struct fields *in)
{
    const char *start = in->at;
    uint64_t count = 0;
    end_field(in, start, pk_scan_decimal(&in->at, in->end, &count), "a count below 2^64");
    return count;
}

/* BOLT takes -1 for ffffffffffffffff. */
PK_INLINE uint64_t read_offset(struct fields *in)
{
    const char *start = in->at;
    uint64_t offset = 0;
    bool is_negative = pk_scan_literal(&in->at, in->end, "-");
    end_field(in, start, pk_scan_hex(&in->at, in->end, &offset), "a hexadecimal number without 0x");
    return is_negative ? -offset : offset;
}

PK_INLINE char read_type(struct fields *in, bool is_memory)
{
    const char *start = in->at;
    char least = is_memory ? '3' : '0';
    bool is_good = start < in->end && *start >= least && *start <= least + 2;
    in->at += is_good;
    end_field(in, start, is_good,
              is_memory ? "a symbol type of 3 to 5" : "a symbol type of 0 to 2");
    return (char)(is_good ? *start : 0);
}

static const char *end_of_name(const char *start, const char *end)
{
    for (const char *at = start; (at = memchr(at, ' ', (size_t)(end - at))); at++) {
        const char *run = at;
        while (run > start && run[-1] == '\\')
            run--;
        if ((at - run) % 2 == 0)
            return at;
    }
    return end;
}

PK_INLINE bool comes_next(const struct fields *in, struct pk_text name)
{
    return name.length && (size_t)(in->end - in->at) > name.length && in->at[name.length] == ' ' &&
           memcmp(in->at, name.start, name.length) == 0;
}

/* Reads the name of the record's first or second location, as POSITION says. */
PK_INLINE pk_name read_name(struct reader *reader, struct fields *in, size_t position)
{
    const char *start = in->at;
    for (size_t i = 0; i <= position; i++)
        if (comes_next(in, reader->recent[i].text)) {
            in->at += reader->recent[i].text.length;
            end_field(in, start, true, NULL);
            return reader->recent[i].name;
        }
    in->at = end_of_name(start, in->end);
    struct pk_text text = pk_text_between(start, in->at);
    end_field(in, start, in->at < in->end && text.length <= PK_MAX_NAME_BYTES,
              "a name of at most 1 MiB and an offset");
    if (in->expected)
        return 0;
    pk_name name = pk_bolt_intern(reader->profile, text);
    reader->recent[position] =
        (struct recent_name){pk_name_text(&reader->profile->names, name), name};
    if (position == 0)
        pk_bolt_prefetch(reader->profile, name, USUAL_RUN);
    return name;
}

static pk_name read_build_id(struct reader *reader, struct fields *in)
{
    struct pk_text rest = pk_text_between(in->at, in->end), word;
    pk_next_word(&rest, &word);
    const char *colon = in->expected ? NULL : memchr(word.start, ':', word.length);
    if (colon)
        in->at = colon + 1;
    return pk_bolt_intern(reader->profile,
                          pk_text_between(word.start, colon ? in->at : word.start));
}

static struct pk_error *add_record(struct reader *reader, struct fields *in, pk_name first,
                                   const struct pk_bolt_record *record)
{
    if (PK_UNLIKELY(in->expected || in->at < in->end)) {
        struct pk_text rest = pk_text_between(in->at, in->end), word;
        const char *expected = in->expected ? in->expected : "the end of the line";
        return pk_next_word(&rest, &word) ? pk_fail("damaged line: expected %s, found '%.*s'",
                                                    expected, PK_TEXT_ARGS(word))
                                          : pk_fail("damaged line: it ends before %s", expected);
    }
    pk_bolt_add(reader->profile, first, record);
    reader->header->has_records = true;
    return NULL;
}

static struct pk_error *set_form(struct pk_bolt_header *header, enum pk_bolt_form form, size_t line)
{
    if (PK_LIKELY(header->form == form))
        return NULL;
    if (header->form)
        return pk_fail("%s here, but %s from line %zu; they do not mix", pk_bolt_form_name(form),
                       pk_bolt_form_name(header->form), header->form_line);
    header->form = form;
    header->form_line = line;
    return NULL;
}

/* Comparing lists takes the square of their length. */
enum { MAX_EVENT_BYTES = 4096 };

static struct pk_error *set_event(struct pk_bolt_header *header, struct pk_text event, size_t line)
{
    if (!event.length)
        return NULL;
    if (event.length > MAX_EVENT_BYTES)
        return pk_fail("the list of events is longer than the limit of %d bytes", MAX_EVENT_BYTES);
    struct pk_text known = pk_text_of(header->event ? header->event : "");
    if (!pk_events_include(known, event)) {
        if (!pk_events_include(event, known))
            return pk_fail("event %.*s here, but %s on line %zu; unlike events do not add up",
                           PK_TEXT_ARGS(event), header->event, header->event_line);
        header->event_line = line;
    }
    pk_join_events(&header->event, event);
    return NULL;
}

static struct pk_error *read_fdata_record(struct reader *reader, struct fields *in, size_t line)
{
    if (!reader->header->form)
        PK_TRY(set_form(reader->header, PK_FDATA_BRANCHES, line));
    bool is_memory = *in->at >= '3';
    bool is_sample = !is_memory && reader->header->form == PK_FDATA_SAMPLES;
    struct pk_bolt_record record = {.key.types = {PK_FDATA_BRANCH}};
    if (is_memory || is_sample)
        record.key.types[0] = (char)(is_memory ? PK_FDATA_MEMORY : PK_FDATA_SAMPLE);
    record.key.types[1] = read_type(in, is_memory);
    pk_name first = read_name(reader, in, 0);
    record.key.offsets[0] = read_offset(in);
    if (!is_sample) {
        record.key.types[2] = read_type(in, is_memory);
        record.key.names[0] = read_name(reader, in, 1);
        record.key.offsets[1] = read_offset(in);
    }
    if (!is_sample && !is_memory)
        record.mispredicted = read_count(in);
    record.count = read_count(in);
    return add_record(reader, in, first, &record);
}

static struct pk_error *read_preagg_record(struct reader *reader, struct fields *in, char letter,
                                           size_t line)
{
    PK_TRY(set_form(reader->header, letter == 'S' ? PK_PREAGG_SAMPLES : PK_PREAGG_BRANCHES, line));
    struct pk_bolt_record record = {.key.types = {letter}};
    pk_name first = read_build_id(reader, in);
    record.key.offsets[0] = read_offset(in);
    for (size_t i = 1; i < pk_bolt_location_count(letter); i++) {
        record.key.names[i - 1] = read_build_id(reader, in);
        record.key.offsets[i] = read_offset(in);
    }
    record.count = read_count(in);
    if (pk_bolt_counts_mispredictions(letter) || (pk_bolt_is_trace(letter) && in->at < in->end))
        record.mispredicted = read_count(in);
    return add_record(reader, in, first, &record);
}

static bool is_word(struct pk_text word, const char *spelling)
{
    return pk_text_equal(word, pk_text_of(spelling));
}

static bool is_preagg_letter(struct pk_text word)
{
    return word.length == 1 && pk_is_one_of(word.start[0], "ETRBFfrS");
}

static struct pk_error *read_fdata_header(struct reader *reader, struct pk_text word,
                                          struct pk_text rest, size_t line)
{
    struct pk_bolt_header *header = reader->header;
    if (is_word(word, "no_lbr")) {
        PK_TRY(set_form(header, PK_FDATA_SAMPLES, line));
        return set_event(header, rest, line);
    }
    if (!is_word(word, "boltedcollection") || rest.length)
        return pk_fail("damaged line: no record starts with '%.*s'", PK_TEXT_ARGS(word));
    if (reader->header->has_records && !header->is_bolted)
        return pk_fail("boltedcollection after records of a binary that BOLT had not rewritten");
    header->is_bolted = true;
    return NULL;
}

static struct pk_error *read_line(void *context, const struct pk_text_line *line)
{
    struct reader *reader = context;
    struct fields in = {line->text.start, pk_text_end(line->text), NULL};
    skip_blanks(&in);
    if (in.at == in.end || *in.at == '#')
        return NULL;
    struct pk_text rest = pk_text_between(in.at, in.end), word;
    pk_next_word(&rest, &word);
    bool is_preagg = is_preagg_letter(word), is_fdata_record = pk_is_digit(*in.at);
    if (is_preagg ? reader->is_fdata : reader->is_preagg && is_fdata_record)
        return pk_fail("fdata and pre-aggregated lines do not mix");
    reader->is_preagg |= is_preagg;
    reader->is_fdata |= !is_preagg;
    if (is_fdata_record)
        return read_fdata_record(reader, &in, line->number);
    rest = pk_text_trim(rest);
    if (!is_preagg)
        return reader->is_preagg
                   ? pk_fail("damaged line: no record starts with '%.*s'", PK_TEXT_ARGS(word))
                   : read_fdata_header(reader, word, rest, line->number);
    if (*word.start == 'E')
        return set_event(reader->header, rest, line->number);
    in.at = rest.start;
    return read_preagg_record(reader, &in, *word.start, line->number);
}

static void parse_block(void *context, struct pk_text block, unsigned slot,
                        unsigned worker PK_UNUSED)
{
    pk_branch_batch_parse(&((struct reader *)context)->batches[slot], block);
}

static struct pk_error *add_block(void *context, struct pk_text block PK_UNUSED, unsigned slot,
                                  size_t *line)
{
    struct reader *reader = context;
    struct pk_branch_batch *batch = &reader->batches[slot];
    for (size_t i = 0; i < batch->stretches.count; i++) {
        PK_TRY(pk_visit_lines(batch->stretches.items[i].left, line, read_line, reader));
        *line += batch->stretches.items[i].taken;
    }
    pk_branch_batch_add(batch, reader->profile);
    return NULL;
}

static bool is_yaml(struct pk_text head)
{
    head = pk_text_skip_bom(head);
    return (pk_text_starts_with(head, "---") || pk_text_starts_with(head, "header:")) &&
           pk_text_find(head, " profile-version:");
}

struct pk_error *pk_bolt_read(struct pk_bolt_profile *profile, struct pk_input *input,
                              struct pk_bolt_header *header, unsigned threads)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (is_yaml(head))
        return pk_fail("%s: a BOLT YAML profile, which profkit does not read; merge it with "
                       "merge-fdata, or have perf2bolt write fdata",
                       input->path);
    struct reader reader = {.profile = profile, .header = header};
    struct pk_block_stages stages = {.prepare = parse_block, .visit = add_block, .slots = BATCHES};
    struct pk_error *error = pk_read_blocks(input, PK_MIN(threads, MAX_THREADS), &stages, &reader);
    for (size_t i = 0; i < BATCHES; i++)
        pk_branch_batch_fini(&reader.batches[i]);
    return error;
}

static bool starts_like_record(struct pk_text line)
{
    struct pk_text word;
    pk_next_word(&line, &word);
    /* perf script puts a colon after a time or event, and a program may be called R. */
    if (pk_text_find(line, ": ") || pk_text_ends_with(line, ":"))
        return is_word(word, "no_lbr") || is_word(word, "E");
    bool is_type = word.length == 1 && *word.start >= '0' && *word.start <= '5';
    return is_word(word, "boltedcollection") || is_word(word, "no_lbr") ||
           (line.length && (is_type || is_preagg_letter(word)));
}

static bool is_well_formed(struct pk_text line)
{
    struct pk_bolt_profile scratch = {0};
    struct reader reader = {.profile = &scratch, .header = &scratch.header};
    struct pk_error *error = read_line(&reader, &(struct pk_text_line){.text = line, .number = 1});
    bool is_good = !error;
    pk_error_free(error);
    pk_bolt_fini(&scratch);
    return is_good;
}

enum pk_likeness pk_bolt_sniff(struct pk_text head)
{
    if (is_yaml(head))
        return PK_RESEMBLES;
    struct pk_text line;
    if (!pk_next_significant_line(&head, &line) || pk_is_blank(*line.start) ||
        !starts_like_record(pk_text_trim(line)))
        return PK_UNLIKE;
    return is_well_formed(pk_text_trim(line)) ? PK_MATCHES : PK_RESEMBLES;
}
