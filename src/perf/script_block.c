#include "perf/script_block.h"

#include "base/hex.h"

enum {
    /* An address that ends further right than this is a frame whose tab became spaces. */
    LAST_IP_COLUMN = 18,
    ADDRESS_DIGITS = 16,
    MIN_PID_COLUMNS = 5,
};

/* A wide number with a blank after it is a pid before a call chain. */
static bool parse_repeats(struct pk_text line, uint64_t *repeats)
{
    struct pk_text digits = pk_text_trim(line);
    return digits.start == line.start && pk_text_to_u64(digits, repeats) &&
           (digits.length == line.length || digits.length < MIN_PID_COLUMNS) &&
           digits.length < ADDRESS_DIGITS;
}

/* The column at which the first word of LINE ends. */
static size_t first_word_end(struct pk_text line)
{
    struct pk_text rest = line, word;
    pk_next_word(&rest, &word);
    return (size_t)(rest.start - line.start);
}

/* For a line of fields, sets *BRANCHES to where those start, or else to its end. */
static struct pk_script_line parse_line(struct pk_text text, const char **branches)
{
    struct pk_text trimmed = pk_text_trim(text);
    if (!trimmed.length)
        return (struct pk_script_line){.shape = PK_LINE_EMPTY};
    /* A thread's name may start with '#' too. */
    if (trimmed.start[0] == '#' && !pk_script_has_task_and_time(trimmed))
        return (struct pk_script_line){.shape = PK_LINE_COMMENT};

    struct pk_script_line line = {.shape = PK_LINE_FIELDS};
    *branches = pk_script_find_branches(text);
    bool has_tab = *text.start == '\t';
    if (*branches == pk_text_end(text)) {
        size_t column = has_tab ? SIZE_MAX : first_word_end(text);
        if (column >= LAST_IP_COLUMN - 1 && pk_script_parse_frame(text, &line.frame) &&
            (has_tab || !pk_script_has_task_and_time(trimmed))) {
            line.shape = column > LAST_IP_COLUMN ? PK_LINE_FRAME : PK_LINE_FRAME_OR_IP;
            line.is_inlined = pk_script_is_inlined_frame(trimmed);
            return line;
        }
    }
    if (*branches == trimmed.start)
        return line;
    if ((line.record = pk_script_find_record(pk_text_between(text.start, *branches))))
        line.shape = PK_LINE_RECORD;
    else if (parse_repeats(text, &line.repeats))
        line.shape = PK_LINE_REPEATS;
    return line;
}

enum pk_line_shape pk_script_line_shape(struct pk_text line)
{
    const char *branches;
    return parse_line(line, &branches).shape;
}

static void add_fields(struct pk_script_block *block, const struct pk_text_line *line,
                       const char *branches)
{
    struct pk_script_fields *fields = pk_vector_add(&block->fields);
    fields->head_text = pk_text_between(line->text.start, branches);
    fields->has_head = pk_text_trim(fields->head_text).length;
    fields->has_stack = branches < pk_text_end(line->text);
    if (fields->has_head)
        fields->head = pk_script_parse_head(fields->head_text);
    if (fields->has_stack)
        fields->stack = pk_script_scan_stack(&block->branches, branches, line);
}

static struct pk_error *add_line(void *context, const struct pk_text_line *line)
{
    struct pk_script_block *block = context;
    struct pk_script_line *parsed = pk_vector_add(&block->lines);
    const char *branches = NULL;
    *parsed = parse_line(line->text, &branches);
    parsed->text = line->text;
    if (parsed->shape == PK_LINE_FIELDS) {
        parsed->fields = block->fields.count;
        add_fields(block, line, branches);
    }
    return NULL;
}

/* Most frames are a tab and an address in 16 columns. Returns the first line that is not. */
static const char *add_bare_frames(struct pk_script_block *block, const char *at)
{
    enum { LENGTH = 1 + ADDRESS_DIGITS };
    struct pk_script_line *line = NULL;
    for (uint64_t address; *at == '\t' && at[LENGTH] == '\n' && pk_padded_to_hex(at + 1, &address);
         at += LENGTH + 1) {
        if (line) {
            *pk_vector_add(&block->more_frames) = address;
            line->more_frames++;
        } else {
            line = pk_vector_add(&block->lines);
            *line = (struct pk_script_line){
                .text = {at, LENGTH}, .shape = PK_LINE_FRAME, .frame = {address, {"", 0}}};
        }
    }
    return at;
}

void pk_script_block_parse(struct pk_script_block *block, struct pk_text text)
{
    assert(!block->samples.count);
    block->lines.count = block->more_frames.count = block->fields.count = 0;
    block->branches.list.count = block->branches.paths.count = 0;
    pk_error_free(block->refusal);
    block->refusal = NULL;
    bool needs_checks = pk_block_needs_checks(text);
    for (const char *at = text.start, *end = pk_text_end(text); at < end && !block->refusal;) {
        const char *start = add_bare_frames(block, at);
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        at = newline ? newline + 1 : end;
        if (newline && !needs_checks && at - start <= PK_MAX_LINE_BYTES)
            add_line(block,
                     &(struct pk_text_line){pk_text_between(start, newline), .has_newline = true});
        else
            block->refusal =
                pk_visit_lines(pk_text_between(start, at), &(size_t){0}, add_line, block);
    }
}

void pk_script_block_deliver(struct pk_script_block *block, struct pk_dispatcher *dispatcher,
                             unsigned worker)
{
    for (size_t i = 0, first_frame = 0; i < block->samples.count; i++) {
        const struct pk_finished_sample *finished = &block->samples.items[i];
        struct pk_sample sample = {.count = finished->count,
                                   .ip = finished->ip,
                                   .branch_count = finished->branch_count,
                                   .frame_count = finished->frame_count};
        if (sample.branch_count)
            sample.branches = &block->branches.list.items[finished->first_branch];
        if (sample.frame_count)
            sample.frames = &block->frames.items[first_frame];
        first_frame += sample.frame_count;
        pk_dispatch_deliver(dispatcher, worker, &sample, finished->outside);
    }
    block->samples.count = block->frames.count = 0;
}

void pk_script_block_fini(struct pk_script_block *block)
{
    pk_error_free(block->refusal);
    pk_vector_fini(&block->lines);
    pk_vector_fini(&block->more_frames);
    pk_vector_fini(&block->fields);
    pk_vector_fini(&block->branches.list);
    pk_vector_fini(&block->branches.paths);
    pk_vector_fini(&block->samples);
    pk_vector_fini(&block->frames);
}
