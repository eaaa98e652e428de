/*
 * The file is taken in waves. While one worker reads a wave, orders it and follows the address
 * maps, the others decode the samples of the wave before and feed the sink.
 */
#include "perf/data.h"

#include "base/parallel.h"
#include "perf/data_header.h"
#include "perf/data_order.h"
#include "perf/data_parts.h"
#include "perf/data_sample.h"

enum {
    WAVE_BYTES = 4 << 20,
    SLICES_PER_WAVE = 32,
    /* Old recordings have no rounds. When this much waits, the older half is flushed anyway. */
    MAX_WAITING_BYTES = 48 << 20,
};

struct reader {
    struct pk_dispatcher *dispatcher;
    struct pk_data_header header;
    struct pk_data_parts parts;
    size_t registered_events;
    bool is_done;

    pk_timed_records waiting;
    uint64_t round_end, flush_time;
    pk_timed_records released, decoding;
    size_t released_blocks; /* spent blocks that nothing waiting points into */

    uint64_t lost_records, lost_samples;
    uint32_t trace_type;
};

static bool is_big_endian(struct pk_text head)
{
    return pk_text_starts_with(head, "2ELIFREP");
}

bool pk_is_perf_data(struct pk_text head)
{
    return pk_text_starts_with(head, "PERFILE2") || pk_text_starts_with(head, "PERFFILE") ||
           is_big_endian(head);
}

static void hold(struct reader *reader, const uint8_t *record, const struct pk_attr *attr)
{
    uint64_t time = pk_record_time(&reader->header.attrs, record);
    reader->parts.pool.latest_time = PK_MAX(reader->parts.pool.latest_time, time);
    *pk_vector_add(&reader->waiting) =
        (struct pk_timed_record){.record = record, .attr = attr, .time = time};
}

static struct pk_error *add_sample(struct reader *reader, const uint8_t *record)
{
    struct pk_attr *attr = pk_attrs_of_record(&reader->header.attrs, record);
    if (!attr)
        return pk_fail("damaged: a sample of an event that the recording does not declare");
    if (!pk_sample_record_is_whole(record, attr))
        return pk_fail("damaged: the fields of a sample do not fit in its %zu bytes",
                       pk_record_size(record));
    hold(reader, record, attr);
    return NULL;
}

static struct pk_error *too_short(const uint8_t *record)
{
    return pk_fail("damaged: %zu bytes are too few for a record of type %" PRIu32,
                   pk_record_size(record), pk_record_type(record));
}

static struct pk_error *add_change(struct reader *reader, const uint8_t *record)
{
    const struct pk_attr *attr = pk_attrs_of_record(&reader->header.attrs, record);
    size_t size = pk_record_size(record);
    if (!attr)
        return pk_fail("damaged: a mapping or process comes before any event is declared");
    if (size < pk_map_change_size(record) + attr->trailer_bytes)
        return too_short(record);
    hold(reader, record, NULL);
    return NULL;
}

/* Whether RECORD has the word at OFFSET. */
static bool get_word(const uint8_t *record, size_t offset, uint64_t *word)
{
    bool fits = pk_record_size(record) >= offset + 8;
    *word = fits ? pk_load64(record + offset) : 0;
    return fits;
}

static struct pk_error *add_loss(const uint8_t *record, size_t offset, uint64_t *sum)
{
    uint64_t count;
    if (!get_word(record, offset, &count))
        return too_short(record);
    pk_add_to(sum, count);
    return NULL;
}

static struct pk_error *add_record(struct reader *reader, const uint8_t *record)
{
    switch (pk_record_type(record)) {
    case PK_RECORD_SAMPLE:
        return add_sample(reader, record);
    case PK_RECORD_FINISHED_ROUND:
        reader->flush_time = PK_MAX(reader->flush_time, reader->round_end);
        reader->round_end = reader->parts.pool.latest_time;
        return NULL;
    case PK_RECORD_LOST:
        return add_loss(record, 16, &reader->lost_records);
    case PK_RECORD_LOST_SAMPLES:
        if (pk_record_misc(record) & PK_MISC_LOST_TO_FILTER)
            return NULL;
        return add_loss(record, 8, &reader->lost_samples);
    default:
        return pk_map_change_size(record) ? add_change(reader, record)
                                          : pk_data_header_add_record(&reader->header, record);
    }
}

/* Notes a hardware trace. Returns the size of what follows RECORD without being part of it. */
static uint64_t note_trace(struct reader *reader, const uint8_t *record)
{
    static const char *const traces[] = {"a hardware", "an Intel PT", "an Intel BTS",
                                         "an Arm CoreSight ETM", "an Arm SPE"};
    uint32_t type = pk_record_type(record);
    if (type == PK_RECORD_SAMPLE || pk_record_size(record) < PK_RECORD_HEADER_BYTES + 4)
        return 0;
    uint32_t first = pk_load32(record + PK_RECORD_HEADER_BYTES);
    uint64_t size = 0;
    if (type == PK_RECORD_AUXTRACE_INFO)
        reader->trace_type = first < PK_COUNT(traces) ? first : 0;
    else if (type == PK_RECORD_AUXTRACE && get_word(record, PK_RECORD_HEADER_BYTES, &size))
        reader->dispatcher->stats.trace = traces[reader->trace_type];
    else if (type == PK_RECORD_TRACING_DATA)
        size = ((uint64_t)first + 7) & ~(uint64_t)7;
    return size;
}

/* Put off until samples need them, because a pipe names its events after declaring them. */
static void register_events(struct reader *reader)
{
    struct pk_dispatcher *dispatcher = reader->dispatcher;
    while (reader->registered_events < reader->header.attrs.list.count) {
        struct pk_attr *attr = reader->header.attrs.list.items[reader->registered_events++];
        struct pk_buffer name = {0};
        pk_put_attr_name(&name, attr);
        attr->event = pk_dispatch_event(dispatcher, pk_buffer_text(&name));
        if (pk_attr_filters_branches(attr) && dispatcher->stats.events.items[attr->event].is_chosen)
            pk_note_loss_of(
                dispatcher->options->ledger, (struct pk_loss){.kind = PK_LOSS_RECORDING},
                "the branch stacks of %s hold only some kinds of branch, and are ignored; record "
                "them with -b or -j any",
                pk_buffer_string(&name));
        pk_buffer_fini(&name);
    }
}

/* Releases the records up to the flush time, if that frees a block. */
static void release(struct reader *reader)
{
    const struct pk_spent_block *spent = reader->parts.pool.spent.items;
    size_t first = reader->released_blocks, count = reader->parts.pool.spent.count;
    size_t waiting_bytes =
        (count - first) * PK_BLOCK_BYTES + reader->waiting.count * sizeof *reader->waiting.items;
    if (reader->is_done)
        reader->flush_time = UINT64_MAX;
    else if (waiting_bytes > MAX_WAITING_BYTES && first < count)
        reader->flush_time = PK_MAX(reader->flush_time, spent[(first + count) / 2].time);

    size_t last = first;
    while (last < count && spent[last].time <= reader->flush_time)
        last++;
    reader->released_blocks = last;
    reader->released.count = 0;
    if (last == first && !reader->is_done)
        return;
    register_events(reader);
    pk_release_records(reader->dispatcher, &reader->waiting, reader->flush_time, &reader->released);
}

static struct pk_error *read_wave(struct reader *reader)
{
    for (size_t bytes = 0; bytes < WAVE_BYTES && !reader->is_done;) {
        const uint8_t *record;
        PK_TRY(pk_data_parts_next(&reader->parts, &reader->header.attrs, &record));
        struct pk_data_stream *stream = pk_current_stream(&reader->parts);
        reader->is_done = !record;
        if (!record)
            break;
        bytes += pk_record_size(record);
        struct pk_error *error = add_record(reader, record);
        if (error)
            return pk_data_stream_blame(stream, error);
        uint64_t attached = note_trace(reader, record);
        if (attached)
            PK_TRY(pk_data_stream_skip(stream, attached));
    }
    release(reader);
    if (reader->dispatcher->maps.is_overfull)
        return pk_fail("%s: a process maps the binary at more places than the limit of %d",
                       reader->parts.list.items->stream.input->path, PK_MAX_WINDOWS);
    return NULL;
}

static void decode_slice(const struct reader *reader, size_t slice, unsigned worker)
{
    struct pk_dispatcher *dispatcher = reader->dispatcher;
    const struct pk_timed_record *samples = reader->decoding.items;
    size_t count = reader->decoding.count, end = count * (slice + 1) / SLICES_PER_WAVE;
    uint64_t weight = dispatcher->weight;
    for (size_t i = count * slice / SLICES_PER_WAVE; i < end; i++) {
        struct pk_sample sample = pk_sample_record_decode(
            samples[i].record, samples[i].attr, samples[i].view, &dispatcher->buffers[worker]);
        sample.count = weight;
        pk_dispatch_deliver(dispatcher, worker, &sample, samples[i].outside);
    }
}

static struct pk_error *work(void *context, size_t item, unsigned worker)
{
    if (item == 0)
        return read_wave(context);
    decode_slice(context, item - 1, worker);
    return NULL;
}

static struct pk_error *read_records(struct reader *reader)
{
    unsigned threads =
        PK_MIN(reader->dispatcher->options->threads, (unsigned)PK_MAX_SAMPLE_WORKERS);
    do {
        pk_timed_records decoded = reader->decoding;
        reader->decoding = reader->released;
        reader->released = decoded;
        size_t blocks = reader->released_blocks;
        PK_TRY(pk_parallel_for(threads, reader->decoding.count ? 1 + SLICES_PER_WAVE : 1, work,
                               reader));
        pk_block_pool_recycle(&reader->parts.pool, blocks);
        reader->released_blocks -= blocks;
    } while (!reader->is_done || reader->released.count);
    return NULL;
}

/* With PK_READ_LOST, perf reports each loss twice: in a LOST and in a LOST_SAMPLES record. */
static uint64_t total_lost(const struct reader *reader)
{
    const struct pk_attrs *attrs = &reader->header.attrs;
    if (attrs->list.count && attrs->list.items[0]->read_format & PK_READ_LOST)
        return PK_MAX(reader->lost_records, reader->lost_samples);
    return pk_saturating_add(reader->lost_records, reader->lost_samples);
}

static void finish(struct reader *reader)
{
    struct pk_dispatcher *dispatcher = reader->dispatcher;
    struct pk_recording_stats *stats = &dispatcher->stats;
    pk_add_to(&stats->lost, pk_saturating_multiply(total_lost(reader), dispatcher->weight));
    for (size_t i = 0; i < reader->parts.list.count; i++) {
        const struct pk_data_stream *stream = &reader->parts.list.items[i].stream;
        if (!stream->is_cut_short && (i || !reader->header.is_cut_short))
            continue;
        stats->is_cut_short = true;
        pk_note_loss_of(
            dispatcher->options->ledger, (struct pk_loss){.kind = PK_LOSS_RECORDING},
            "%s: the recording was cut short, as when perf record is killed; using the records "
            "before offset %#" PRIx64,
            stream->input->path, stream->record_offset);
    }
}

static struct pk_error *read_input(struct pk_dispatcher *dispatcher, struct pk_input *input,
                                   bool is_pipe)
{
    struct reader reader = {.dispatcher = dispatcher,
                            .header = {.dispatcher = dispatcher,
                                       .data_start = PK_PIPE_HEADER_BYTES,
                                       .data_end = UINT64_MAX}};
    struct pk_error *error = is_pipe ? NULL : pk_data_header_read(&reader.header, input);
    if (!error)
        error = pk_data_parts_add(&reader.parts, input, reader.header.data_start,
                                  reader.header.data_end);
    if (!error && reader.header.has_parts)
        error = pk_data_parts_add_numbered(&reader.parts);
    if (!error)
        error = read_records(&reader);
    if (!error)
        finish(&reader);
    pk_data_parts_fini(&reader.parts);
    pk_attrs_fini(&reader.header.attrs);
    pk_vector_fini(&reader.waiting);
    pk_vector_fini(&reader.released);
    pk_vector_fini(&reader.decoding);
    return error;
}

struct pk_error *pk_read_perf_data(struct pk_dispatcher *dispatcher, struct pk_input *input)
{
    struct pk_text head;
    PK_TRY(pk_input_peek(input, PK_PIPE_HEADER_BYTES, &head));
    if (!pk_text_starts_with(head, "PERFILE2"))
        return pk_fail("%s: %s; convert it with 'perf script --show-mmap-events'", input->path,
                       is_big_endian(head) ? "recorded on a big-endian machine"
                                           : "recorded by a perf older than 3.3");
    bool is_pipe = head.length >= PK_PIPE_HEADER_BYTES &&
                   pk_load64((const uint8_t *)head.start + 8) == PK_PIPE_HEADER_BYTES;
    dispatcher->stats.format = is_pipe ? "perf.data (pipe)" : "perf.data";
    if (is_pipe || input->is_regular || input->fd < 0)
        return read_input(dispatcher, input, is_pipe);

    /* The build ids come after the samples, but are needed first. */
    struct pk_input copy;
    struct pk_error *error = pk_input_spool(input, &copy);
    if (!error)
        error = read_input(dispatcher, &copy, false);
    pk_input_close(&copy);
    return error;
}
