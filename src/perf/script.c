/*
 * Puts the lines of the text together. A sample is one line, or with a call chain: a line of
 * fields, if there are any, then one for each frame, then one of branches or an empty one. For
 * llvm-profgen, a number alone at the start of a line says how many times the next sample occurred.
 *
 * What a line means depends on the lines before it, so one thread at a time does this part. Parsing
 * and delivering (script_block.h) are most of the work, and run on all threads.
 */
#include "perf/script.h"

#include "perf/script_records.h"

enum {
    BLOCKS = 2 * PK_MAX_SAMPLE_WORKERS,
    /* No call chain is this long, so this many lone addresses in a row are samples. */
    MAX_UNDECIDED_LINES = 1024,
    /* Lines that are not perf's are skipped, until they are more than both of these. */
    FEW_LINES = 100,
    FEW_PERCENT = 5,
};

struct reader {
    struct pk_script_block blocks[BLOCKS]; /* by slot */
    struct pk_script script;

    /*
     * Where a tab has become one or two spaces, a frame looks like a sample that has only its
     * address. Such lines wait here, each with its newline, until the line after them decides.
     */
    struct pk_buffer undecided;
    size_t undecided_count;
    bool follows_blank; /* the line before those was empty */
    bool has_lone_ips;  /* nothing needs to wait any more */

    /* A line such as "cycles:" starts a sample if a call chain follows, and "Warning:" does not. */
    struct pk_buffer lone_event;
    size_t lone_event_line;

    size_t lines, skipped_lines; /* without the empty ones and the comments */
    struct pk_error *first_skip; /* why, with the line's number */
    bool is_surely_script;       /* some line has had branches or a padded address */
    const char *path;
};

static struct pk_error *set_repeats(struct pk_script *script, uint64_t repeats)
{
    if (script->repeats || !repeats)
        return pk_fail("a repeat count must be positive, and have a sample after it; if this is an "
                       "address, indent it");
    script->repeats = repeats;
    return NULL;
}

static bool has_too_many_skips(const struct reader *reader)
{
    return reader->skipped_lines > FEW_LINES &&
           pk_percent(reader->skipped_lines, reader->lines) > FEW_PERCENT;
}

/* Does nothing without a CAUSE. */
static void skip_line(struct reader *reader, size_t number, struct pk_error *cause)
{
    if (!cause)
        return;
    reader->skipped_lines++;
    reader->first_skip =
        pk_first_error(reader->first_skip, pk_error_at(cause, "%s:%zu", reader->path, number));
}

static struct pk_error *not_a_sample(struct pk_text line)
{
    return pk_fail("neither perf.data nor a line of perf script: '%.*s'",
                   PK_TEXT_ARGS(pk_text_trim(line)));
}

static void start_sample(struct pk_script *script, const struct pk_script_head *head)
{
    pk_script_end_sample(script);
    pk_script_start_sample(script, head);
}

static void decide_event(struct reader *reader, bool starts_sample)
{
    struct pk_text line = pk_buffer_text(&reader->lone_event);
    reader->lone_event.size = 0;
    if (line.length && starts_sample) {
        struct pk_script_head head = pk_script_parse_head(line);
        start_sample(&reader->script, &head);
    } else if (line.length) {
        skip_line(reader, reader->lone_event_line, not_a_sample(line));
    }
}

static struct pk_error *decide(struct reader *reader, bool are_frames)
{
    struct pk_text rest = pk_buffer_text(&reader->undecided), line;
    if (reader->undecided_count)
        pk_script_end_sample(&reader->script);
    reader->undecided.size = reader->undecided_count = 0;
    while (pk_text_next_field(&rest, '\n', &line)) {
        struct pk_script_address frame;
        if (are_frames && pk_script_parse_frame(line, &frame)) {
            if (!pk_script_is_inlined_frame(pk_text_trim(line)))
                PK_TRY(pk_script_add_frame(&reader->script, frame));
        } else {
            struct pk_script_head head = pk_script_parse_head(line);
            start_sample(&reader->script, &head);
        }
    }
    return NULL;
}

/* LINE is an address, perhaps with its symbol and file, that ends where an ip would. */
static struct pk_error *add_undecided(struct reader *reader, struct pk_text line)
{
    pk_put_text(&reader->undecided, line);
    pk_put_char(&reader->undecided, '\n');
    reader->has_lone_ips |= ++reader->undecided_count == MAX_UNDECIDED_LINES;
    return reader->has_lone_ips ? decide(reader, false) : NULL;
}

/* Fields without an ip are those before a call chain. */
static bool awaits_frames(const struct pk_open_sample *sample)
{
    return sample->has_head && !sample->has_ip &&
           (sample->has_frames || sample->ip == PK_NO_ADDRESS);
}

static void add_sample_line(struct reader *reader, size_t line,
                            const struct pk_script_fields *fields)
{
    const struct pk_script_head *head = &fields->head;
    if (fields->has_head) {
        reader->is_surely_script |= head->is_padded;
        bool has_ip = head->is_padded || (head->words <= 2 && head->ip.address != PK_NO_ADDRESS);
        if (!fields->has_stack && !has_ip && !head->has_markers) {
            skip_line(reader, line, not_a_sample(fields->head_text));
            return;
        }
        if (!fields->has_stack && !has_ip && head->event.length && head->task == PK_ANY_PID) {
            pk_put_text(&reader->lone_event, fields->head_text);
            reader->lone_event_line = line;
            return;
        }
        start_sample(&reader->script, head);
    }
    reader->is_surely_script |= fields->has_stack;
    if (fields->has_stack)
        skip_line(reader, line, pk_script_add_branches(&reader->script, &fields->stack, line));
}

/* perf puts an empty line before and after a call chain that has no branches. */
static struct pk_error *add_empty_line(struct reader *reader)
{
    decide_event(reader, false);
    PK_TRY(decide(reader, reader->follows_blank && reader->undecided_count > 1));
    pk_script_end_sample(&reader->script);
    reader->follows_blank = true;
    return NULL;
}

static struct pk_error *add_address_line(struct reader *reader, const struct pk_script_line *parsed)
{
    reader->is_surely_script = true;
    if (reader->lone_event.size)
        decide_event(reader, true);
    if (parsed->shape == PK_LINE_FRAME_OR_IP && !awaits_frames(&reader->script.sample))
        return add_undecided(reader, parsed->text);
    if (reader->undecided_count)
        PK_TRY(decide(reader, false));
    reader->follows_blank = false;
    return parsed->is_inlined ? NULL : pk_script_add_frame(&reader->script, parsed->frame);
}

static struct pk_error *add_other_line(struct reader *reader, const struct pk_script_line *parsed,
                                       size_t line)
{
    struct pk_script *script = &reader->script;
    const struct pk_script_fields *fields =
        parsed->shape == PK_LINE_FIELDS ? &script->block->fields.items[parsed->fields] : NULL;
    bool ends_call_chain = fields && !fields->has_head;
    decide_event(reader, ends_call_chain);
    PK_TRY(decide(reader, ends_call_chain));
    reader->follows_blank = false;
    if (!fields) {
        pk_script_end_sample(script);
        return parsed->shape == PK_LINE_REPEATS
                   ? set_repeats(script, parsed->repeats)
                   : pk_script_add_record(
                         script, pk_text_between(parsed->record, pk_text_end(parsed->text)));
    }
    add_sample_line(reader, line, fields);
    /* Gives up early on a file that is something else. The caller words the error. */
    size_t good_lines = reader->lines - reader->skipped_lines;
    return reader->skipped_lines > FEW_LINES + 10 * good_lines ? pk_fail("too many") : NULL;
}

static struct pk_error *add_line(struct reader *reader, const struct pk_script_line *parsed,
                                 size_t line)
{
    if (parsed->shape == PK_LINE_EMPTY)
        return add_empty_line(reader);
    if (parsed->shape == PK_LINE_COMMENT)
        return NULL;
    reader->lines++;
    return parsed->shape == PK_LINE_FRAME || parsed->shape == PK_LINE_FRAME_OR_IP
               ? add_address_line(reader, parsed)
               : add_other_line(reader, parsed, line);
}

static struct pk_error *add_block(void *context, struct pk_text text PK_UNUSED, unsigned slot,
                                  size_t *line)
{
    struct reader *reader = context;
    struct pk_script_block *block = reader->script.block = &reader->blocks[slot];
    for (size_t i = 0, frame = 0; i < block->lines.count; i++, ++*line) {
        const struct pk_script_line *parsed = &block->lines.items[i];
        PK_TRY(add_line(reader, parsed, *line));
        if (!parsed->more_frames)
            continue;
        size_t before = *line;
        struct pk_error *error = pk_script_add_bare_frames(
            &reader->script, &block->more_frames.items[frame], parsed->more_frames, line);
        reader->lines += *line - before;
        frame += parsed->more_frames;
        PK_TRY(error);
    }
    struct pk_error *refusal = block->refusal;
    block->refusal = NULL;
    return refusal;
}

/* The samples of a block are delivered by the worker that next takes its slot. */
static void prepare_block(void *context, struct pk_text text, unsigned slot, unsigned worker)
{
    struct reader *reader = context;
    pk_script_block_deliver(&reader->blocks[slot], reader->script.dispatcher, worker);
    pk_script_block_parse(&reader->blocks[slot], text);
}

static struct pk_error *read_samples(struct reader *reader, struct pk_input *input)
{
    unsigned threads =
        PK_MIN(reader->script.dispatcher->options->threads, (unsigned)PK_MAX_SAMPLE_WORKERS);
    struct pk_block_stages stages = {.prepare = prepare_block, .visit = add_block, .slots = BLOCKS};
    reader->script.block = &reader->blocks[0];
    struct pk_error *error = pk_read_blocks(input, threads, &stages, reader);
    if (!error)
        error = add_empty_line(reader);
    for (size_t i = 0; i < BLOCKS; i++) {
        pk_script_block_deliver(&reader->blocks[i], reader->script.dispatcher, 0);
        pk_script_block_fini(&reader->blocks[i]);
    }
    return error;
}

/* ERROR is that of reading the lines. */
static struct pk_error *report_skips(struct reader *reader, struct pk_error *error,
                                     bool has_samples)
{
    size_t count = reader->skipped_lines;
    if (count && (has_too_many_skips(reader) || (!error && !has_samples))) {
        pk_error_free(error);
        return count == 1 ? pk_fail("%s", reader->first_skip->message)
                          : pk_fail("%s; %s lines of %s are not samples, which is too many to skip",
                                    reader->first_skip->message, pk_grouped(count).text,
                                    pk_grouped(reader->lines).text);
    }
    if (count && !error)
        pk_note_loss_of(reader->script.dispatcher->options->ledger,
                        (struct pk_loss){PK_LOSS_RECORDING, .unit = "line", .records = count},
                        "%s; skipped %s such line%s", reader->first_skip->message,
                        pk_grouped(count).text, pk_plural(count));
    return error;
}

static struct pk_error *finish(struct pk_script *script, const char *path)
{
    struct pk_dispatcher *dispatcher = script->dispatcher;
    struct pk_ledger *ledger = dispatcher->options->ledger;
    if (script->repeats)
        return pk_fail("%s: the last line is a repeat count; if it is an address, indent it", path);
    if (dispatcher->pids.count && !script->has_mappings && script->has_anonymous_samples)
        return pk_usage_error("%s: --pid needs process ids; run perf script with -F +pid or "
                              "--show-mmap-events",
                              path);
    if (dispatcher->options->binaries.count > 1 && !script->has_mappings &&
        script->has_unnamed_files)
        return pk_fail("%s: does not say which binary an address is in; run perf script with "
                       "--show-mmap-events",
                       path);
    dispatcher->stats.is_cut_short = script->cut_line;
    if (script->cut_line)
        pk_note_loss_of(ledger, (struct pk_loss){.kind = PK_LOSS_RECORDING},
                        "%s:%zu: the text was cut short in a branch stack", path, script->cut_line);
    if (script->has_unmapped_chains)
        pk_note_loss_of(
            ledger, (struct pk_loss){.kind = PK_LOSS_RECORDING},
            "%s: ignoring call chains that perf printed as file offsets; pass perf.data "
            "itself, or run perf script with -F +dso",
            path);
    return NULL;
}

struct pk_error *pk_read_perf_script(struct pk_dispatcher *dispatcher, struct pk_input *input)
{
    struct reader reader = {.script = {.dispatcher = dispatcher, .maps = &dispatcher->maps},
                            .path = input->path};
    dispatcher->stats.format = "perf script";
    uint64_t samples_before = dispatcher->stats.samples;
    struct pk_error *error = read_samples(&reader, input);
    error = report_skips(&reader, error,
                         reader.is_surely_script && dispatcher->stats.samples > samples_before);
    pk_buffer_fini(&reader.lone_event);
    pk_error_free(reader.first_skip);
    pk_buffer_fini(&reader.undecided);
    pk_vector_fini(&reader.script.frames);
    return error ? error : finish(&reader.script, input->path);
}

/* After a line that is not perf's, such as a wrapper's banner, only a sure sign counts. */
bool pk_is_perf_script(struct pk_text head)
{
    struct pk_text rest = pk_text_skip_bom(head), line;
    for (bool is_doubtful = false; pk_text_next_field(&rest, '\n', &line);) {
        enum pk_line_shape shape = pk_script_line_shape(line);
        if (shape == PK_LINE_EMPTY || shape == PK_LINE_COMMENT || shape == PK_LINE_REPEATS)
            continue;
        struct pk_script_head fields = pk_script_parse_head(line);
        if (pk_text_find(line, "PERF_RECORD_M") ||
            pk_script_find_branches(line) < pk_text_end(line) ||
            (fields.is_padded && (!is_doubtful || pk_script_has_task_and_time(line))))
            return true;
        /* The fields before a call chain leave the question open. */
        is_doubtful |= !fields.has_markers && (fields.task == PK_ANY_PID || fields.words > 2);
    }
    return false;
}
