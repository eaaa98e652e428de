#include "address/sample.h"
#include "base/hex.h"
#include "base/lines.h"
#include "generate/unsymbolized.h"
#include "names/spelling.h"

enum list { RANGES, BRANCHES, LIST_COUNT };

struct reader {
    struct pk_program *program;
    uint64_t base;
    struct pk_counts *traces;
    struct pk_stack_counts *stack_counts;

    bool has_begun, has_contexts;
    pk_stack stack; /* of the current context */
    size_t lists;   /* how many of that context's lists have begun */
    uint64_t left;  /* of the items of the last one */
};

static bool is_whole(const struct reader *reader)
{
    return reader->lists == LIST_COUNT && !reader->left;
}

static struct pk_error *read_call_addresses(struct reader *reader, struct pk_text text)
{
    for (const char *at = text.start, *end = pk_text_end(text); at < end;) {
        uint64_t address;
        if (!pk_scan_literal(&at, end, "0x") || !pk_scan_hex(&at, end, &address) ||
            (at < end && !pk_scan_literal(&at, end, PK_FRAME_SEPARATOR)))
            return pk_fail(
                "the binary has pseudo probes, so a context is made of addresses, such "
                "as [0x88f @ 0x4a7]; for a profile of lines, give --use-dwarf-correlation");
        reader->stack = pk_stack_push(&reader->stack_counts->stacks, reader->stack,
                                      pk_insn_at(reader->program, reader->base + address));
    }
    return NULL;
}

static struct pk_error *read_frames(struct reader *reader, struct pk_text text)
{
    struct pk_stack_counts *counts = reader->stack_counts;
    counts->has_named_stacks = true;
    pk_loc site = 0;
    for (size_t depth = 0; text.length; depth++) {
        struct pk_frame_text frame = pk_next_frame_text(&text);
        if (pk_text_starts_with(frame.name, "0x") || frame.calls || frame.has_any_site ||
            (frame.has_callee && !text.length))
            return pk_fail("the binary is read by lines, so a context is made of names, such as "
                           "[main:10 @ parse]");
        if (depth == PK_MAX_DEPTH)
            return pk_fail("a context has more than the limit of %d frames", PK_MAX_DEPTH);
        if (frame.name.length > PK_MAX_NAME_BYTES)
            return pk_fail(PK_NAME_TOO_LONG);
        reader->stack =
            (pk_stack)pk_contexts_intern(&counts->named_stacks, (pk_context)reader->stack, site,
                                         pk_names_intern(&counts->names, frame.name));
        site = frame.site;
    }
    return NULL;
}

static struct pk_error *read_context(struct reader *reader, struct pk_text line)
{
    if (reader->has_begun && !(reader->has_contexts && is_whole(reader)))
        return pk_fail("a context may only come first, or after both lists of another");
    if (!pk_text_ends_with(line, "]"))
        return pk_fail("the context lacks its closing bracket");
    reader->has_begun = reader->has_contexts = true;
    reader->stack = PK_NONE;
    reader->lists = 0;
    struct pk_text inside = {line.start + 1, line.length - 2};
    return (reader->program->uses_probes ? read_call_addresses : read_frames)(reader, inside);
}

static uint64_t place(const struct reader *reader, uint64_t number)
{
    uint64_t address = reader->base + number;
    return pk_binary_code_at(reader->program->binary, address) ? address : PK_EXTERNAL;
}

static struct pk_error *read_item(struct reader *reader, struct pk_text line)
{
    bool is_range = reader->lists - 1 == RANGES;
    const char *at = line.start, *end = pk_text_end(line);
    uint64_t first, second, count;
    if (!pk_scan_hex(&at, end, &first) || !pk_scan_literal(&at, end, is_range ? "-" : "->") ||
        !pk_scan_hex(&at, end, &second) || !pk_scan_literal(&at, end, ":") ||
        !pk_text_to_u64(pk_text_between(at, end), &count))
        return pk_fail("expected %s, found '%.*s'",
                       is_range ? "a range such as 820-875:5693" : "a branch such as 875->820:5980",
                       PK_TEXT_ARGS(line));
    reader->left--;
    first = place(reader, first);
    second = place(reader, second);
    if (is_range && !(pk_is_internal(first) && pk_is_internal(second)))
        return pk_fail("the range is outside the binary's code; give the binary that was recorded, "
                       "and the same --use-offset and --use-first-loadable-segment-as-base as when "
                       "the file was written");
    uint64_t from = is_range ? PK_NO_ADDRESS : first, to = is_range ? first : second;
    uint64_t range_end = is_range ? second : PK_NO_ADDRESS;
    if (count && reader->has_contexts) {
        struct pk_trace trace = pk_trace_decode(reader->program, from, to, range_end);
        pk_stack_counts_add(reader->stack_counts, &trace, reader->stack, reader->stack, count);
    } else if (count) {
        pk_counts_add(reader->traces, from, to, range_end, count);
    }
    return NULL;
}

static struct pk_error *read_line(void *context, const struct pk_text_line *line)
{
    struct reader *reader = context;
    struct pk_text text = pk_text_trim(line->text);
    if (!text.length || text.start[0] == '#')
        return NULL;
    if (text.start[0] == '[')
        return read_context(reader, text);
    reader->has_begun = true;
    if (reader->left)
        return read_item(reader, text);
    if (is_whole(reader) || !pk_text_to_u64(text, &reader->left))
        return pk_fail("expected %s, found '%.*s'",
                       !is_whole(reader)      ? "the length of a list"
                       : reader->has_contexts ? "a context"
                                              : "the end of the file",
                       PK_TEXT_ARGS(text));
    reader->lists++;
    return NULL;
}

struct pk_error *pk_read_unsymbolized(struct pk_input *input, struct pk_program *program,
                                      uint64_t base, struct pk_counts *traces,
                                      struct pk_stack_counts *stack_counts)
{
    struct reader reader = {program, base, traces, .stack_counts = stack_counts};
    PK_TRY(pk_read_lines(input, read_line, &reader));
    if (!reader.has_begun)
        return pk_fail("%s: the file is empty", input->path);
    return is_whole(&reader)
               ? NULL
               : pk_fail("%s: cut short: a list of ranges and a list of branches are due, each "
                         "as long as it says",
                         input->path);
}
