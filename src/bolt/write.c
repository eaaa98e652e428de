#include "bolt/text.h"

enum { RECORDS_PER_PIECE = 2048 };

struct writer {
    const struct pk_bolt_profile *profile;
    PK_VECTOR(pk_name) starts; /* of each piece, then the number of names */
    bool is_memory_pass;
};

void pk_put_bolt_record(struct pk_buffer *buffer, const struct pk_bolt_profile *profile,
                        pk_name first, const struct pk_bolt_record *record)
{
    const struct pk_bolt_key *key = &record->key;
    bool is_fdata = key->types[1];
    if (!is_fdata)
        pk_put_bytes(buffer, (char[]){key->types[0], ' '}, 2);
    for (size_t i = 0, locations = pk_bolt_location_count(key->types[0]); i < locations; i++) {
        if (is_fdata)
            pk_put_bytes(buffer, (char[]){key->types[i + 1], ' '}, 2);
        pk_put_text(buffer, pk_name_text(&profile->names, i ? key->names[i - 1] : first));
        if (is_fdata)
            pk_put_char(buffer, ' ');
        pk_put_hex(buffer, key->offsets[i]);
        pk_put_char(buffer, ' ');
    }
    if (!pk_bolt_counts_mispredictions(key->types[0]) && !record->mispredicted) {
        pk_put_decimal(buffer, record->count);
        return;
    }
    pk_put_decimal(buffer, is_fdata ? record->mispredicted : record->count);
    pk_put_char(buffer, ' ');
    pk_put_decimal(buffer, is_fdata ? record->count : record->mispredicted);
}

void pk_put_bolt_event(struct pk_buffer *buffer, const char *event)
{
    for (; *event; event++)
        pk_put_char(buffer, (char)((unsigned char)*event <= ' ' ? '_' : *event));
}

static void encode_piece(void *context, size_t piece, unsigned worker PK_UNUSED,
                         struct pk_buffer *into)
{
    const struct writer *writer = context;
    for (pk_name name = writer->starts.items[piece]; name < writer->starts.items[piece + 1];
         name++) {
        const struct pk_bolt_group *group = &writer->profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++) {
            const struct pk_bolt_record *record = &group->records.items[i];
            if ((record->key.types[0] == PK_FDATA_MEMORY) != writer->is_memory_pass)
                continue;
            pk_put_bolt_record(into, writer->profile, name, record);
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
    pk_output_pieces(output, threads, pieces, encode_piece, &writer);
    pk_vector_fini(&writer.starts);
}
