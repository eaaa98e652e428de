/*
 * Tells what each line of the text is. A sample is one line, or with a call chain: a line of
 * fields, if there are any, then one for each frame, then one of branches or an empty one. For
 * llvm-profgen, a number alone at the start of a line says how many times the next sample occurred.
 */
#include "perf/script.h"

#include "perf/script_records.h"

enum {
    /* An address that ends further right than this is a frame whose tab became spaces. */
    LAST_IP_COLUMN = 18,
    ADDRESS_DIGITS = 16,
    MIN_PID_COLUMNS = 5,
    /* No call chain is this long, so so many lone addresses in a row are samples. */
    MAX_UNDECIDED_LINES = 1024,
    /* Lines that are not perf's are skipped, until they are more than both of these. */
    FEW_LINES = 100,
    FEW_PERCENT = 5,
};

struct reader {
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

/* perf repeats an address for each function that is inlined there. */
static struct pk_error *add_frame_line(struct pk_script *script, struct pk_text line,
                                       struct pk_script_address frame)
{
    return pk_text_ends_with(pk_text_trim(line), " (inlined)") ? NULL
                                                               : pk_script_add_frame(script, frame);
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
    while (pk_text_next_line(&rest, &line)) {
        struct pk_script_address frame;
        if (are_frames && pk_script_parse_frame(line, &frame)) {
            PK_TRY(add_frame_line(&reader->script, line, frame));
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

static void add_sample_line(struct reader *reader, const struct pk_text_line *line,
                            const char *branches)
{
    struct pk_text fields = pk_text_between(line->text.start, branches);
    bool has_branches = branches < pk_text_end(line->text);
    if (pk_text_trim(fields).length) {
        struct pk_script_head head = pk_script_parse_head(fields);
        reader->is_surely_script |= head.is_padded;
        bool has_ip = head.is_padded || (head.words <= 2 && head.ip.address != PK_NO_ADDRESS);
        if (!has_branches && !has_ip && !head.has_markers) {
            skip_line(reader, line->number, not_a_sample(fields));
            return;
        }
        if (!has_branches && !has_ip && head.event.length && head.task == PK_ANY_PID) {
            pk_put_text(&reader->lone_event, fields);
            reader->lone_event_line = line->number;
            return;
        }
        start_sample(&reader->script, &head);
    }
    if (has_branches)
        skip_line(reader, line->number, pk_script_add_branches(&reader->script, branches, line));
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

/* A thread's name may start with '#' too. */
static bool is_comment(struct pk_text trimmed)
{
    return trimmed.start[0] == '#' && !pk_script_has_task_and_time(trimmed);
}

static struct pk_error *add_line(void *context, const struct pk_text_line *line)
{
    struct reader *reader = context;
    struct pk_script *script = &reader->script;
    struct pk_text text = line->text, trimmed = pk_text_trim(text);
    if (!trimmed.length)
        return add_empty_line(reader);
    if (is_comment(trimmed))
        return NULL;

    /* A line that is too short for a branch need not be searched for one. */
    const char *end = pk_text_end(text);
    bool has_tab = *text.start == '\t';
    const char *branches =
        has_tab && trimmed.length <= ADDRESS_DIGITS ? end : pk_script_find_branches(text);
    size_t column = !has_tab && branches == end ? first_word_end(text) : 0;
    struct pk_script_address frame;
    bool is_address = branches == end && (has_tab || column >= LAST_IP_COLUMN - 1) &&
                      pk_script_parse_frame(text, &frame) &&
                      (has_tab || !pk_script_has_task_and_time(trimmed));
    reader->lines++;
    reader->is_surely_script |= is_address || branches < pk_text_end(text);
    decide_event(reader, is_address || branches == trimmed.start);
    if (is_address && !has_tab && column <= LAST_IP_COLUMN && !awaits_frames(&script->sample))
        return add_undecided(reader, text);
    PK_TRY(decide(reader, branches == trimmed.start));
    reader->follows_blank = false;
    if (is_address)
        return add_frame_line(script, text, frame);

    const char *record = pk_script_find_record(pk_text_between(text.start, branches));
    uint64_t repeats;
    if (record) {
        pk_script_end_sample(script);
        return pk_script_add_record(script, pk_text_between(record, pk_text_end(text)));
    }
    if (parse_repeats(text, &repeats)) {
        pk_script_end_sample(script);
        return set_repeats(script, repeats);
    }
    add_sample_line(reader, line, branches);
    /* Most of a file that is something else need not be read. */
    return reader->skipped_lines > FEW_LINES + 10 * (reader->lines - reader->skipped_lines)
               ? pk_fail("too many")
               : NULL;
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
        pk_log_warning(reader->script.dispatcher->options->log, "%s; skipped %s such line%s",
                       reader->first_skip->message, pk_grouped(count).text, pk_plural(count));
    return error;
}

static struct pk_error *finish(struct pk_script *script, const char *path)
{
    struct pk_dispatcher *dispatcher = script->dispatcher;
    struct pk_log *log = dispatcher->options->log;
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
        pk_log_warning(log, "%s:%zu: the text was cut short in a branch stack", path,
                       script->cut_line);
    if (script->has_unmapped_chains)
        pk_log_warning(log,
                       "%s: ignoring call chains that perf printed as file offsets; pass perf.data "
                       "itself, or run perf script with -F +dso",
                       path);
    return NULL;
}

struct pk_error *pk_read_perf_script(struct pk_dispatcher *dispatcher, struct pk_input *input)
{
    struct reader reader = {
        .script = {dispatcher, &dispatcher->maps, .buffer = &dispatcher->buffers[0]},
        .path = input->path};
    dispatcher->stats.format = "perf script";
    uint64_t samples_before = dispatcher->stats.samples;
    struct pk_error *error = pk_read_lines(input, add_line, &reader);
    if (!error)
        error = add_empty_line(&reader);
    error = report_skips(&reader, error,
                         reader.is_surely_script && dispatcher->stats.samples > samples_before);
    pk_buffer_fini(&reader.lone_event);
    pk_error_free(reader.first_skip);
    pk_buffer_fini(&reader.undecided);
    return error ? error : finish(&reader.script, input->path);
}

/* After a line that is not perf's, such as a wrapper's banner, only a sure sign counts. */
bool pk_is_perf_script(struct pk_text head)
{
    struct pk_text rest = pk_text_skip_bom(head), line;
    for (bool is_doubtful = false; pk_text_next_line(&rest, &line);) {
        struct pk_text trimmed = pk_text_trim(line);
        uint64_t number;
        if (!trimmed.length || is_comment(trimmed) || parse_repeats(line, &number))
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
