/*
 * Streams a text profile through several threads. Any of them parses a block of whole functions
 * and interns its names. Then the functions are added, in the order of the file.
 */
#include "base/lines.h"
#include "names/shards.h"
#include "sampleprof/formats/codecs.h"
#include "sampleprof/formats/text_parse.h"

enum { SLOTS_PER_THREAD = 2 };

struct slot {
    struct pk_text_parser parser;
    const char *cause;
};

struct stream {
    struct pk_profile *profile;
    struct pk_encoding *encoding;
    struct slot *slots;
    struct pk_store *stores; /* by worker; their memory will belong to the packs */
    struct pk_origins origins;
    struct pk_name_shards names;
};

static const char *before_last_header(const char *start, const char *end)
{
    for (const char *at = end - 1; at > start && (at = memrchr(start, '\n', (size_t)(at - start)));)
        if (!pk_is_blank(at[1]) && at[1] != '\n' && at[1] != '#' && at[1] != '\xef')
            return at + 1;
    return NULL;
}

static void parse_block(void *context, struct pk_text text, unsigned slot, unsigned worker)
{
    const struct stream *stream = context;
    struct pk_text_parser *parser = &stream->slots[slot].parser;
    stream->slots[slot].cause = pk_parse_text_block(parser, text, &stream->stores[worker].arena);
    if (stream->slots[slot].cause)
        return;
    struct pk_pack *pack = parser->builder.pack;
    size_t count = parser->block.mentions.count;
    pk_vector_reserve(&pack->names, count);
    pk_name_shards_intern(&stream->names, parser->block.mentions.items, count, pack->names.items,
                          worker);
    pack->names.count = count;
}

static struct pk_error *add_block(void *context, struct pk_text text PK_UNUSED, unsigned slot,
                                  size_t *line)
{
    struct stream *stream = context;
    struct pk_profile *profile = stream->profile;
    struct pk_text_block *block = &stream->slots[slot].parser.block;
    struct pk_pack **pack = &stream->slots[slot].parser.builder.pack;
    const char *cause = stream->slots[slot].cause;
    *line += block->line_count - (cause != NULL);
    if (cause)
        return pk_fail("%s", cause);

    const pk_name *names = (*pack)->names.items;
    pk_context *contexts = pk_contexts_import(&profile->contexts, &block->contexts, names);
    for (size_t i = 0; i < block->functions.count; i++) {
        struct pk_function *function = &block->functions.items[i];
        function->context = contexts[function->context];
        function->name = names[function->name];
    }
    free(contexts);
    pk_vector_append(&profile->functions, block->functions.items, block->functions.count);
    pk_packs_join(&profile->packs, pack);
    profile->flags |= block->flags | block->comments.flags;
    free(pk_names_import(&profile->symbols, &block->comments.symbols));
    pk_origins_import(&stream->origins, &block->comments.origins);
    stream->encoding->gcov_version =
        PK_MAX(stream->encoding->gcov_version, block->comments.gcov_version);
    return NULL;
}

static void finish(struct stream *stream, unsigned slot_count)
{
    struct pk_profile *profile = stream->profile;
    for (unsigned i = 0; i < slot_count; i++)
        pk_text_parser_fini(&stream->slots[i].parser);
    for (unsigned i = 0; i < profile->threads; i++) {
        if (profile->packs)
            pk_arena_adopt(&profile->packs->arena, &stream->stores[i].arena);
        pk_arena_fini(&stream->stores[i].arena);
    }
    free(stream->slots);
    free(stream->stores);
    pk_name *map = pk_name_shards_join(&stream->names, &profile->names);
    pk_profile_permute_names(profile, map);
    free(map);
}

struct pk_error *pk_read_text(const struct pk_reading *reading)
{
    struct pk_profile *profile = reading->profile;
    struct pk_text head;
    PK_TRY(pk_peek_head(reading->input, &head));
    bool has_contexts = pk_text_has_contexts(head);
    profile->flags |= has_contexts ? PK_CONTEXTS : 0U;

    struct pk_block_stages stages = {.prepare = parse_block,
                                     .visit = add_block,
                                     .slots = profile->threads * SLOTS_PER_THREAD,
                                     .is_text = pk_looks_like_text_profile(head),
                                     .find_cut = before_last_header};
    struct stream stream = {.profile = profile,
                            .encoding = &reading->info->encoding,
                            .names = pk_name_shards_for(profile->threads),
                            .slots = pk_alloc_zeroed(stages.slots, sizeof *stream.slots),
                            .stores = pk_alloc_zeroed(profile->threads, sizeof *stream.stores)};
    for (unsigned i = 0; i < stages.slots; i++)
        stream.slots[i].parser.has_contexts = has_contexts;
    struct pk_error *error = pk_read_blocks(reading->input, profile->threads, &stages, &stream);
    finish(&stream, stages.slots);
    pk_profile_deduplicate(profile);
    if (!error)
        pk_profile_key_by_origins(profile, &stream.origins);
    pk_origins_fini(&stream.origins);
    return error;
}
