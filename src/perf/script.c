/*
 * A sample is one line, or with a call chain: a line of fields, if there are any, then one for each
 * frame, then one of branches or an empty one. For llvm-profgen, a number alone at the start of a
 * line says how many times the next sample occurred.
 */
#include "perf/script.h"

#include "base/lines.h"
#include "perf/script_line.h"

enum {
    /* An address that ends further right than this is a frame whose tab became spaces. */
    LAST_IP_COLUMN = 18,
    MIN_PID_COLUMNS = 5,
    MAX_FRAMES = 1 << 16,
};

struct open_sample {
    bool has_head, has_frames;
    bool has_ip; /* for certain: a short number may yet turn out to be a pid */
    pk_event_id event;
    uint32_t pid;
    pk_file_id file;
    struct pk_address_space *space;
    struct pk_window window; /* of the last address in the profiled binary */
    uint64_t ip;             /* at link time; PK_NO_ADDRESS if there is none */
};

struct reader {
    struct pk_dispatcher *dispatcher;
    struct pk_maps *maps;
    struct pk_sample_buffer *buffer;
    const struct pk_map_view *identity; /* NULL once there are mappings */
    struct open_sample sample;
    uint64_t repeats; /* 0 if not given */
    size_t cut_line;
    bool has_unmapped_chains, has_anonymous_samples;
};

/* A task whose own mappings say nothing of ADDRESS may have inherited some from an unseen fork. */
static void choose_space(struct reader *reader, uint64_t address)
{
    struct open_sample *sample = &reader->sample;
    sample->space = pk_maps_space(reader->maps, sample->pid);
    sample->window = (struct pk_window){0};
    if (reader->identity || pk_space_had_binary(sample->space) ||
        (pk_maps_file_at(reader->maps, sample->space, address) != PK_NONE && address >> 63 == 0))
        return;
    sample->space = pk_maps_space(reader->maps, PK_ANY_PID);
}

/* Without mappings, only the name that perf prints tells the profiled binary from other files. */
static pk_file_id named_file(struct reader *reader, struct pk_text path)
{
    return path.length ? pk_files_intern(&reader->maps->files, path, NULL) : PK_NONE;
}

static uint64_t translate_unmapped(struct reader *reader, const struct pk_script_address *place)
{
    pk_file_id file = named_file(reader, place->path);
    if (file != PK_NONE && reader->maps->files.list.items[file].match != PK_FILE_PROFILED)
        return PK_EXTERNAL;
    return pk_map_view_translate(reader->identity, place->address);
}

PK_INLINE uint64_t translate(struct reader *reader, const struct pk_script_address *place)
{
    if (reader->identity)
        return translate_unmapped(reader, place);
    struct pk_window *window = &reader->sample.window;
    if (place->address - window->start >= window->size &&
        !pk_maps_window_at(reader->maps, reader->sample.space, place->address, window))
        return PK_EXTERNAL;
    return window->address + (place->address - window->start);
}

static void set_ip(struct reader *reader, const struct pk_script_address *place)
{
    struct open_sample *sample = &reader->sample;
    sample->file = reader->identity ? named_file(reader, place->path)
                                    : pk_maps_file_at(reader->maps, sample->space, place->address);
    sample->ip = translate(reader, place);
}

static void start_sample(struct reader *reader, const struct pk_script_head *head)
{
    reader->sample = (struct open_sample){
        .has_head = true,
        .has_ip = head->is_padded,
        .event = pk_dispatch_event(reader->dispatcher, head->event),
        .pid = head->is_pid ? head->task : pk_maps_process_of(reader->maps, head->task),
        .file = PK_NONE,
        .ip = PK_NO_ADDRESS};
    reader->has_anonymous_samples |= head->task == PK_ANY_PID;
    reader->buffer->frames.count = reader->buffer->branches.count = 0;
    choose_space(reader, head->ip.address);
    if (head->ip.address != PK_NO_ADDRESS)
        set_ip(reader, &head->ip);
}

static void start_bare_sample(struct reader *reader)
{
    struct pk_script_head head = pk_script_parse_head(pk_text_of(""));
    start_sample(reader, &head);
}

static void end_sample(struct reader *reader)
{
    struct pk_dispatcher *dispatcher = reader->dispatcher;
    const struct open_sample *sample = &reader->sample;
    if (!sample->has_head)
        return;
    uint64_t count = pk_saturating_multiply(PK_MAX(reader->repeats, 1U), dispatcher->weight);
    if (pk_dispatch_admit(dispatcher, sample->event, sample->pid, sample->file, count))
        pk_dispatch_deliver(dispatcher, 0, PK_MIN(sample->ip, PK_EXTERNAL), count,
                            pk_outcome_outside(dispatcher, sample->file));
    reader->sample = (struct open_sample){0};
    reader->repeats = 0;
}

/* Some versions of perf, 6.1 among them, print a frame as an offset in its file. */
static uint64_t frame_address(const struct reader *reader, const struct pk_script_address *frame)
{
    if (reader->identity || !frame->path.length)
        return frame->address;
    const struct pk_address_space *space = reader->sample.space;
    pk_file_id file = pk_maps_file_at(reader->maps, space, frame->address);
    if (file != PK_NONE && pk_text_equal(reader->maps->files.list.items[file].path, frame->path))
        return frame->address;
    uint64_t address = pk_maps_address_of(reader->maps, space, frame->path, frame->address);
    return address == PK_NO_ADDRESS ? frame->address : address;
}

static struct pk_error *add_frame(struct reader *reader, struct pk_script_address frame)
{
    struct open_sample *sample = &reader->sample;
    if (!sample->has_head)
        start_bare_sample(reader);
    if (reader->buffer->frames.count == MAX_FRAMES)
        return pk_fail("a call chain has more than %d frames", MAX_FRAMES);
    if (!sample->has_frames)
        choose_space(reader, frame.address);
    frame.address = frame_address(reader, &frame);
    if (!sample->has_frames)
        set_ip(reader, &frame);
    sample->has_frames = true;
    *pk_vector_add(&reader->buffer->frames) = translate(reader, &frame);
    return NULL;
}

/* The newest branch stands in for an ip that was not printed, or is of no use. */
static void locate_by_branch(struct reader *reader, const struct pk_script_branch *newest)
{
    struct open_sample *sample = &reader->sample;
    bool is_unmapped = sample->has_frames && !reader->identity && sample->file == PK_NONE &&
                       pk_maps_file_at(reader->maps, sample->space, newest->to.address) != PK_NONE;
    if (!is_unmapped && (sample->has_frames || sample->has_ip))
        return;
    reader->has_unmapped_chains |= is_unmapped;
    reader->buffer->frames.count = 0;
    if (is_unmapped || sample->ip == PK_NO_ADDRESS || sample->pid != PK_ANY_PID) {
        choose_space(reader, newest->to.address);
        set_ip(reader, &newest->to);
    }
}

static struct pk_error *add_branches(struct reader *reader, const char *at,
                                     const struct pk_text_line *line)
{
    const char *end = pk_text_end(line->text);
    for (bool is_newest = true; at < end; is_newest = false) {
        struct pk_script_branch branch;
        struct pk_text rest = pk_text_between(at, end), word;
        bool is_whole = pk_script_scan_branch(&at, end, &branch);
        if (!line->has_newline && (!is_whole || (!branch.has_flags && at == end))) {
            reader->cut_line = line->number;
            break;
        }
        if (!is_whole) {
            pk_next_word(&rest, &word);
            return pk_fail("'%.*s' is not a branch such as 0x4005c8/0x4005dc/P/-/-/0",
                           PK_TEXT_ARGS(word));
        }
        if (is_newest)
            locate_by_branch(reader, &branch);
        if (branch.is_taken && (branch.from.address || branch.to.address))
            *pk_vector_add(&reader->buffer->branches) =
                (struct pk_branch){translate(reader, &branch.from), translate(reader, &branch.to),
                                   branch.kind, branch.mispredicted};
    }
    end_sample(reader);
    return NULL;
}

static bool add_mmap(struct reader *reader, struct pk_text text)
{
    uint32_t pid, tid;
    struct pk_mmap mmap;
    bool is_code;
    if (!pk_script_parse_mmap(text, &pid, &tid, &mmap, &is_code))
        return false;
    if (!is_code)
        return true;
    reader->identity = NULL;
    pk_maps_mmap(reader->maps, pid, &mmap);
    if (pid == PK_KERNEL_PID)
        return true;
    pk_maps_add_thread(reader->maps, tid, pid);
    if (pk_dispatch_wants_pid(reader->dispatcher, pid))
        pk_maps_mmap(reader->maps, PK_ANY_PID, &mmap);
    return true;
}

static bool add_fork(struct reader *reader, struct pk_text text)
{
    uint32_t pid, tid, parent;
    if (!pk_script_parse_fork(text, &pid, &tid, &parent))
        return false;
    pk_maps_add_thread(reader->maps, tid, pid);
    if (pid != parent)
        pk_maps_fork(reader->maps, pid, parent);
    return true;
}

static bool add_exec(struct reader *reader, struct pk_text text)
{
    uint32_t pid;
    if (!pk_script_parse_exec(text, &pid))
        return false;
    pk_maps_exec(reader->maps, pid);
    return true;
}

static bool add_loss(struct reader *reader, struct pk_text text)
{
    struct pk_dispatcher *dispatcher = reader->dispatcher;
    uint64_t count;
    if (!pk_text_to_u64(text, &count))
        return false;
    dispatcher->stats.lost = pk_saturating_add(dispatcher->stats.lost,
                                               pk_saturating_multiply(count, dispatcher->weight));
    return true;
}

/* RECORD starts with PERF_RECORD_. */
static struct pk_error *add_record(struct reader *reader, struct pk_text record)
{
    static const struct {
        const char *name;
        bool (*add)(struct reader *reader, struct pk_text rest);
    } kinds[] = {{"PERF_RECORD_MMAP2", add_mmap},
                 {"PERF_RECORD_MMAP", add_mmap},
                 {"PERF_RECORD_FORK", add_fork},
                 {"PERF_RECORD_COMM exec:", add_exec},
                 {"PERF_RECORD_LOST lost", add_loss}};
    for (size_t i = 0; i < PK_COUNT(kinds); i++) {
        const char *at = record.start, *end = pk_text_end(record);
        if (!pk_scan_literal(&at, end, kinds[i].name))
            continue;
        if (!kinds[i].add(reader, pk_text_trim(pk_text_between(at, end))))
            return pk_fail("damaged %s line", kinds[i].name);
        break;
    }
    return NULL;
}

/* A wide number with a blank after it is a pid before a call chain. */
static bool parse_repeats(struct pk_text line, uint64_t *repeats)
{
    struct pk_text digits = pk_text_trim(line);
    return digits.start == line.start && pk_text_to_u64(digits, repeats) &&
           (digits.length == line.length || digits.length < MIN_PID_COLUMNS) &&
           digits.length < LAST_IP_COLUMN - 2;
}

static bool parse_frame(struct pk_text line, struct pk_script_address *frame)
{
    struct pk_text rest = line, word;
    pk_next_word(&rest, &word);
    return (line.start[0] == '\t' || rest.start - line.start > LAST_IP_COLUMN) &&
           pk_script_parse_frame(line, frame);
}

static struct pk_error *set_repeats(struct reader *reader, uint64_t repeats)
{
    if (reader->repeats || !repeats)
        return pk_fail("a repeat count must be positive, and have a sample after it; if this is an "
                       "address, indent it");
    reader->repeats = repeats;
    return NULL;
}

static struct pk_error *add_sample_line(struct reader *reader, const struct pk_text_line *line,
                                        const char *branches)
{
    struct pk_text fields = pk_text_between(line->text.start, branches);
    bool has_branches = branches < pk_text_end(line->text);
    if (pk_text_trim(fields).length) {
        struct pk_script_head head = pk_script_parse_head(fields);
        bool is_bare_number = head.words <= 2 && head.ip.address != PK_NO_ADDRESS;
        if (!has_branches && !head.has_markers && !head.is_padded && !is_bare_number)
            return pk_fail("neither perf.data nor a line of perf script: '%.*s'",
                           PK_TEXT_ARGS(pk_text_trim(fields)));
        end_sample(reader);
        start_sample(reader, &head);
    } else if (!reader->sample.has_head) {
        start_bare_sample(reader);
    }
    return has_branches ? add_branches(reader, branches, line) : NULL;
}

static struct pk_error *add_line(void *context, const struct pk_text_line *line)
{
    struct reader *reader = context;
    struct pk_text text = line->text, trimmed = pk_text_trim(text);
    if (!trimmed.length || trimmed.start[0] == '#') {
        end_sample(reader);
        return NULL;
    }
    const char *branches = pk_script_find_branches(text);
    const char *record = pk_text_find(pk_text_between(text.start, branches), "PERF_RECORD_");
    struct pk_script_address frame;
    uint64_t repeats;
    if (record) {
        end_sample(reader);
        return add_record(reader, pk_text_between(record, pk_text_end(text)));
    }
    if (parse_repeats(text, &repeats)) {
        end_sample(reader);
        return set_repeats(reader, repeats);
    }
    /* perf repeats an address for each function that is inlined there. */
    if (branches == pk_text_end(text) && parse_frame(text, &frame))
        return pk_text_ends_with(trimmed, " (inlined)") ? NULL : add_frame(reader, frame);
    return add_sample_line(reader, line, branches);
}

static void warn_of_gaps(const struct reader *reader, const char *path)
{
    struct pk_log *log = reader->dispatcher->options->log;
    if (reader->cut_line)
        pk_log_warning(log, "%s:%zu: the text was cut short in a branch stack", path,
                       reader->cut_line);
    if (reader->has_unmapped_chains)
        pk_log_warning(log,
                       "%s: ignoring call chains that perf printed as file offsets; pass perf.data "
                       "itself, or run perf script with -F +dso",
                       path);
}

struct pk_error *pk_read_perf_script(struct pk_dispatcher *dispatcher, struct pk_input *input)
{
    struct reader reader = {.dispatcher = dispatcher,
                            .maps = &dispatcher->maps,
                            .buffer = &dispatcher->buffers[0],
                            .identity = pk_maps_identity(&dispatcher->maps)};
    dispatcher->stats.format = "perf script";
    PK_TRY(pk_read_lines(input, add_line, &reader));
    end_sample(&reader);
    if (reader.repeats)
        return pk_fail("%s: the last line is a repeat count; if it is an address, indent it",
                       input->path);
    if (dispatcher->pids.count && reader.identity && reader.has_anonymous_samples)
        return pk_usage_error("%s: --pid needs process ids; run perf script with -F +pid or "
                              "--show-mmap-events",
                              input->path);
    dispatcher->stats.is_cut_short = reader.cut_line;
    warn_of_gaps(&reader, input->path);
    return NULL;
}

bool pk_is_perf_script(struct pk_text head)
{
    struct pk_text rest = pk_text_skip_bom(head), line;
    while (pk_text_next_line(&rest, &line)) {
        struct pk_text trimmed = pk_text_trim(line);
        uint64_t number;
        if (!trimmed.length || trimmed.start[0] == '#' || parse_repeats(line, &number))
            continue;
        struct pk_script_head fields = pk_script_parse_head(line);
        if (pk_text_find(line, "PERF_RECORD_M") || fields.is_padded ||
            pk_script_find_branches(line) < pk_text_end(line))
            return true;
        /* Only the fields before a call chain leave the question open. */
        if (!fields.has_markers && (fields.task == PK_ANY_PID || fields.words > 2))
            return false;
    }
    return false;
}
