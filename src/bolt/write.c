#include "bolt/text.h"

enum { RECORDS_PER_PIECE = 1024 };

struct writer {
    const struct pk_bolt_profile *profile;
    PK_VECTOR(pk_name) starts; /* of each piece, then the number of names */
    bool is_memory_pass;
    _Atomic bool has_other_records; /* than those of this pass */
};

/* TYPE is 0 in the pre-aggregated form, where a name ends in a colon. */
PK_INLINE void put_location(struct pk_buffer *buffer, char type, struct pk_text name,
                            uint64_t offset)
{
    char *at = pk_buffer_reserve(buffer, name.length + sizeof "1   " + PK_HEX_DIGITS);
    if (type) {
        *at++ = type;
        *at++ = ' ';
    }
    at = mempcpy(at, name.start, name.length);
    if (type)
        *at++ = ' ';
    at = pk_encode_hex(at, offset);
    *at++ = ' ';
    pk_buffer_commit(buffer, at);
}

PK_INLINE void put_record(struct pk_buffer *buffer, const struct pk_bolt_profile *profile,
                          pk_name first, const struct pk_bolt_record *record)
{
    const struct pk_bolt_key *key = &record->key;
    bool is_fdata = key->types[1];
    if (!is_fdata)
        pk_put_bytes(buffer, (char[]){key->types[0], ' '}, 2);
    put_location(buffer, key->types[1], pk_name_text(&profile->names, first), key->offsets[0]);
    for (size_t i = 1, locations = pk_bolt_location_count(key->types[0]); i < locations; i++)
        put_location(buffer, key->types[i + 1], pk_name_text(&profile->names, key->names[i - 1]),
                     key->offsets[i]);
    char *at = pk_buffer_reserve(buffer, 2 * PK_MAX_DECIMAL + 1);
    bool has_both = pk_bolt_counts_mispredictions(key->types[0]) || record->mispredicted;
    if (has_both) {
        at = pk_encode_short_decimal(at, is_fdata ? record->mispredicted : record->count);
        *at++ = ' ';
    }
    pk_buffer_commit(buffer, pk_encode_decimal(at, has_both && !is_fdata ? record->mispredicted
                                                                         : record->count));
}

void pk_put_bolt_record(struct pk_buffer *buffer, const struct pk_bolt_profile *profile,
                        pk_name first, const struct pk_bolt_record *record)
{
    put_record(buffer, profile, first, record);
}

void pk_put_bolt_event(struct pk_buffer *buffer, const char *event)
{
    for (; *event; event++)
        pk_put_char(buffer, (char)((unsigned char)*event <= ' ' ? '_' : *event));
}

static void prefetch_targets(const struct pk_names *names, const struct pk_bolt_group *group)
{
    for (size_t i = 0; i < group->records.count; i++)
        pk_text_prefetch(pk_name_text(names, group->records.items[i].key.names[0]));
}

static void encode_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                         struct pk_buffer *into)
{
    struct writer *writer = context;
    for (pk_name name = writer->starts.items[piece]; name < writer->starts.items[piece + 1];
         name++) {
        const struct pk_bolt_group *group = &writer->profile->groups.items[name];
        if (name + 1 < writer->profile->groups.count)
            pk_bolt_prefetch(writer->profile, name + 1, group[1].records.count);
        prefetch_targets(&writer->profile->names, group);
        for (size_t i = 0; i < group->records.count; i++) {
            const struct pk_bolt_record *record = &group->records.items[i];
            if ((record->key.types[0] == PK_FDATA_MEMORY) != writer->is_memory_pass) {
                writer->has_other_records = true;
                continue;
            }
            put_record(into, writer->profile, name, record);
            pk_put_char(into, '\n');
        }
    }
}

/* BOLT reads these lines in this order only. */
static void put_header(struct pk_buffer *buffer, const struct pk_bolt_header *header)
{
    if (header->form == PK_FDATA_SAMPLES)
        pk_put_format(buffer, "no_lbr%s%s\n", header->event ? " " : "",
                      header->event ? header->event : "");
    else if (header->event)
        pk_put_format(buffer, "E %s\n", header->event);
    if (header->is_bolted)
        pk_put_string(buffer, "boltedcollection\n");
}

void pk_bolt_write(const struct pk_bolt_profile *profile, struct pk_output *output,
                   unsigned threads)
{
    struct writer writer = {.profile = profile};
    for (size_t name = 0, records = RECORDS_PER_PIECE; name < profile->groups.count; name++) {
        if (records >= RECORDS_PER_PIECE) {
            *pk_vector_add(&writer.starts) = (pk_name)name;
            records = 0;
        }
        records += profile->groups.items[name].records.count;
    }
    size_t pieces = writer.starts.count;
    *pk_vector_add(&writer.starts) = (pk_name)profile->groups.count;

    put_header(&output->buffer, &profile->header);
    pk_output_pieces(output, threads, pieces, encode_piece, &writer);
    /* BOLT looks for memory accesses only after everything else. */
    writer.is_memory_pass = true;
    if (writer.has_other_records)
        pk_output_pieces(output, threads, pieces, encode_piece, &writer);
    pk_vector_fini(&writer.starts);
}
