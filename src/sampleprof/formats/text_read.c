/*
 * Streams a text profile through several threads. Each in turn takes a block of whole records from
 * the input, and parses it into a profile of its own; those are merged at the end.
 */
#include "base/parallel.h"
#include "sampleprof/formats/codecs.h"
#include "sampleprof/formats/text_parse.h"

/* Small enough to be parsed while it is still in the cache. */
enum { BLOCK_BYTES = 256 << 10 };

struct stream {
    struct pk_input *input;
    bool packs;
    struct pk_profile *parts; /* one per thread */

    pthread_mutex_t lock;   /* over the rest, and the input */
    struct pk_buffer carry; /* the start of the record that the last block ended in */
    bool ended, kind_known;
    unsigned kind;
    PK_VECTOR(size_t) line_counts; /* of each block */

    const char *cause; /* of the earliest syntax error */
    size_t bad_block;
};

/* Where the last header in [START, END) begins, or NULL. */
static const char *last_header(const char *start, const char *end)
{
    for (const char *at = end - 1; at > start && (at = memrchr(start, '\n', (size_t)(at - start)));)
        if (!pk_is_blank(at[1]) && at[1] != '\n' && at[1] != '#' && at[1] != '\xef')
            return at + 1;
    return NULL;
}

static struct pk_error *read_block(struct stream *stream, struct pk_buffer *block)
{
    block->size = 0;
    pk_put_text(block, pk_buffer_text(&stream->carry));
    for (const char *cut = NULL; !cut;) {
        size_t old_size = block->size, got;
        stream->ended = true;
        PK_TRY(
            pk_input_read(stream->input, pk_buffer_reserve(block, BLOCK_BYTES), BLOCK_BYTES, &got));
        block->size += got;
        if (got < BLOCK_BYTES)
            return NULL;
        const char *end = block->data + block->size;
        cut = last_header(block->data + old_size, end);
        if (!cut && memchr(block->data + old_size, '\0', got))
            return NULL; /* not text, and perhaps endless: let the parser say so */
        stream->ended = false;
        if (cut) {
            stream->carry.size = 0;
            pk_put_text(&stream->carry, pk_text_between(cut, end));
            pk_buffer_commit(block, cut);
        }
    }
    return NULL;
}

/* With the lock held. The first header decides whether all are contexts. */
static struct pk_error *take_block(struct stream *stream, struct pk_buffer *block)
{
    PK_TRY(read_block(stream, block));
    if (!stream->kind_known) {
        struct pk_text first = pk_first_significant_line(pk_buffer_text(block));
        stream->kind_known = first.length > 0;
        stream->kind = pk_text_starts_with(first, "[") ? PK_CONTEXTS : 0;
    }
    *pk_vector_add(&stream->line_counts) = 0;
    return NULL;
}

static struct pk_error *parse_blocks(void *context, size_t part, unsigned worker PK_UNUSED)
{
    struct stream *stream = context;
    struct pk_profile profile = stream->parts[part]; /* a copy, off its neighbours' cache lines */
    struct pk_text_parser parser = {.profile = &profile};
    struct pk_buffer block = {0};
    struct pk_error *error = NULL;
    pthread_mutex_lock(&stream->lock);
    while (!stream->ended && !stream->cause && !(error = take_block(stream, &block))) {
        size_t number = stream->line_counts.count - 1;
        profile.flags |= stream->kind;
        if (stream->packs && !stream->kind && !parser.pack)
            parser.pack = pk_pack_new(&profile.packs);
        pthread_mutex_unlock(&stream->lock);
        const char *cause = pk_parse_text_block(&parser, pk_buffer_text(&block));
        pthread_mutex_lock(&stream->lock);
        stream->line_counts.items[number] = parser.line_number;
        if (cause && (!stream->cause || number < stream->bad_block)) {
            stream->cause = cause;
            stream->bad_block = number;
        }
    }
    pthread_mutex_unlock(&stream->lock);
    pk_buffer_fini(&block);
    pk_text_parser_fini(&parser);
    stream->parts[part] = profile;
    return error;
}

static struct pk_error *syntax_error(const struct stream *stream)
{
    size_t line = 0;
    for (size_t block = 0; block <= stream->bad_block; block++)
        line += stream->line_counts.items[block];
    return pk_fail("%s:%zu: %s", stream->input->path, line, stream->cause);
}

struct pk_error *pk_read_text(const struct pk_reading *reading)
{
    struct pk_profile *profile = reading->profile;
    unsigned count = profile->threads;
    if (reading->input->size)
        count = (unsigned)PK_MIN(count, reading->input->size / BLOCK_BYTES + 1);
    struct stream stream = {.input = reading->input,
                            .packs = reading->options->packs,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    stream.parts = pk_alloc(count, sizeof *stream.parts);
    for (unsigned i = 0; i < count; i++)
        pk_profile_init(&stream.parts[i], profile->threads);

    struct pk_error *error = pk_parallel_for(count, count, parse_blocks, &stream);
    if (!error && stream.cause)
        error = syntax_error(&stream);
    for (unsigned i = 0; i < count; i++) {
        if (!error) {
            pk_profile_deduplicate(&stream.parts[i]);
            pk_profile_absorb(profile, &stream.parts[i]);
        }
        pk_profile_fini(&stream.parts[i]);
    }
    free(stream.parts);
    pk_buffer_fini(&stream.carry);
    pk_vector_fini(&stream.line_counts);
    return error;
}
