#include "sampleprof/formats/extbinary_metadata.h"

#include "sampleprof/formats/extbinary.h"

/* Where an entry lists inlinees. A file may have several entries for one function. */
struct inlinee_list {
    const uint8_t *at;
    pk_context context;
    uint32_t next; /* the next list of that function, plus one */
};

struct reader {
    const struct pk_decoder *decoder;
    const struct pk_cursor *section;
    uint64_t flags;
    PK_VECTOR(struct inlinee_list) lists;
    uint32_t *first_lists; /* by context, plus one */
};

static void read_own(struct pk_cursor *in, uint64_t flags, uint64_t *checksum, uint32_t *attributes)
{
    *checksum = flags & PK_METADATA_PROBES ? pk_read_uleb(in) : 0;
    uint64_t bits = flags & PK_METADATA_ATTRIBUTES ? pk_read_uleb(in) : 0;
    if (bits > UINT32_MAX)
        pk_cursor_fail(in, "attributes do not fit 32 bits");
    *attributes |= (uint32_t)bits;
}

/* BODY is NULL to only check the list. Returns its length. */
static size_t read_inlinees(const struct reader *reader, struct pk_cursor *in, struct pk_body *body,
                            size_t depth)
{
    enum { INLINEE_BYTES = 4 };
    size_t count = pk_read_count(in, INLINEE_BYTES);
    for (size_t i = 0; i < count && !in->failed; i++) {
        pk_loc site = pk_decode_loc(in, UINT32_MAX);
        pk_name name = pk_decode_name(reader->decoder, in);
        if (depth == PK_MAX_DEPTH)
            pk_cursor_fail(in, PK_TOO_DEEP);
        struct pk_body *inlinee = body ? pk_body_find_inlinee(body, site, name) : NULL;
        if (inlinee)
            read_own(in, reader->flags, &inlinee->checksum, &inlinee->attributes);
        else
            read_own(in, reader->flags, &(uint64_t){0}, &(uint32_t){0});
        read_inlinees(reader, in, inlinee, depth + 1);
    }
    return count;
}

static void apply_lists(void *context, struct pk_visit *visit)
{
    const struct reader *reader = context;
    for (uint32_t id = reader->first_lists[visit->function->context]; id;
         id = reader->lists.items[id - 1].next) {
        struct pk_cursor in = *reader->section;
        in.at = reader->lists.items[id - 1].at;
        read_inlinees(reader, &in, pk_edited_body(visit), 0);
    }
}

/* One thread checks the section and finds the lists, and then all put those into the bodies. */
void pk_decode_metadata(struct pk_decoder *decoder, struct pk_cursor *in, uint64_t flags)
{
    struct pk_profile *profile = decoder->reading->profile;
    size_t count = profile->contexts.frames.count;
    struct reader reader = {decoder, in, .flags = flags};
    struct pk_function **functions = pk_alloc_zeroed(count, sizeof(struct pk_function *));
    for (size_t i = 0; i < profile->functions.count; i++)
        functions[profile->functions.items[i].context] = &profile->functions.items[i];
    if (flags & PK_METADATA_PROBES)
        profile->flags |= PK_PROBES;

    for (struct pk_function absent = {0}; pk_cursor_left(in);) {
        pk_context context = pk_decode_key(decoder, in, pk_read_uleb(in));
        struct pk_function *function =
            context < count && functions[context] ? functions[context] : &absent;
        read_own(in, flags, &function->checksum, &function->attributes);
        struct inlinee_list list = {in->at, context, 0};
        if (!(profile->flags & PK_CONTEXTS) && read_inlinees(&reader, in, NULL, 0) &&
            function->packed)
            *pk_vector_add(&reader.lists) = list;
    }
    free((void *)functions);

    if (reader.lists.count && !in->failed) {
        reader.first_lists = pk_alloc_zeroed(count, sizeof *reader.first_lists);
        for (uint32_t id = (uint32_t)reader.lists.count; id; id--) {
            struct inlinee_list *list = &reader.lists.items[id - 1];
            list->next = reader.first_lists[list->context];
            reader.first_lists[list->context] = id;
        }
        pk_profile_apply(profile, apply_lists, &reader);
        free(reader.first_lists);
    }
    pk_vector_fini(&reader.lists);
}

static void put_own(struct pk_buffer *out, uint64_t flags, uint64_t checksum, uint32_t attributes)
{
    if (flags & PK_METADATA_PROBES)
        pk_put_uleb(out, checksum);
    if (flags & PK_METADATA_ATTRIBUTES)
        pk_put_uleb(out, attributes);
}

static void put_inlinees(const struct pk_encoder *encoder, struct pk_buffer *out,
                         const struct pk_body *body)
{
    pk_put_uleb(out, body->inlinee_count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        pk_put_uleb(out, pk_loc_offset(inlinee->site));
        pk_put_uleb(out, pk_loc_discriminator(inlinee->site));
        pk_put_uleb(out, encoder->table.index_of[inlinee->name]);
        put_own(out, encoder->metadata_flags, inlinee->checksum, inlinee->attributes);
        put_inlinees(encoder, out, inlinee);
    }
}

void pk_encode_metadata(const struct pk_encoder *encoder, struct pk_buffer *out,
                        const struct pk_function *function, struct pk_body_encoder *bodies)
{
    pk_put_uleb(out, pk_key_index(encoder, function));
    put_own(out, encoder->metadata_flags, function->checksum, function->attributes);
    if (encoder->writing->profile->flags & PK_CONTEXTS)
        return;
    if (bodies->has_inlinees)
        put_inlinees(encoder, out,
                     bodies->tree ? bodies->tree : pk_unpack(&bodies->unpacker, function));
    else
        pk_put_uleb(out, 0);
}
