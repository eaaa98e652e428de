/*
 * What LLVM's raw, compact and extensible binary formats share. U is an unsigned LEB128.
 *
 *     summary = U total, U maxCount, U maxHead, U lines, U functions, U n, n x (U, U, U)
 *     entry   = U head, U keyIndex, body                    (model/packed.h)
 */
#ifndef PK_SAMPLEPROF_FORMATS_LLVM_BINARY_H
#define PK_SAMPLEPROF_FORMATS_LLVM_BINARY_H

#include "base/cursor.h"
#include "sampleprof/formats/codecs.h"

#define PK_RAW_MAGIC "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_EXT_MAGIC "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_COMPACT_MAGIC "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"

/* Version 104 differs in its number alone, so 103 is written, which every release reads. */
enum { PK_MAGIC_BYTES = 9, PK_BINARY_VERSION = 103, PK_NEWEST_BINARY_VERSION = 104 };

enum pk_name_encoding {
    PK_NAMES_AS_STRINGS,
    PK_NAMES_AS_LASTING_STRINGS, /* the table of names owns the bytes, so needs no copy */
    PK_NAMES_AS_ULEB_MD5,
    PK_NAMES_AS_FIXED_MD5
};

/* Starts zeroed, but for the reading. A function that returns no error fails its cursor. */
struct pk_decoder {
    const struct pk_reading *reading;
    PK_VECTOR(pk_name) names;             /* by index in the file */
    PK_VECTOR(pk_context) contexts;       /* the same, in a context profile */
    PK_VECTOR(pk_context) plain_contexts; /* by name, in any other */
    enum pk_tail_kind tail_kind;
};

/* One function in a file. Its fields are filled in from the first to the last. */
struct pk_entry {
    uint64_t key_index, offset;
    uint64_t head, total;
    const uint8_t *body, *end;
};

/* A section of entries. It starts zeroed, but for the cursor. */
struct pk_entries {
    struct pk_cursor in;
    bool has_offsets;
    PK_VECTOR(struct pk_entry) list;
    struct pk_pack *pack;
};

/* Moves past the magic and the version. */
void pk_decode_header(struct pk_cursor *in);
void pk_decode_summary(struct pk_decoder *decoder, struct pk_cursor *in);
void pk_decode_names(struct pk_decoder *decoder, struct pk_cursor *in,
                     enum pk_name_encoding encoding);
void pk_decode_offset_table(struct pk_cursor *in, struct pk_entries *entries);
/*
 * Checks every entry, and gives the profile a pack that takes over BYTES. The cursor
 * lies in those, and they have room for PK_GUARD_PADDING more. This needs only the number of names,
 * so another thread may decode them meanwhile. Without offsets, only one thread can do the work.
 */
PK_MUST_USE struct pk_error *pk_check_entries(const struct pk_decoder *decoder,
                                              struct pk_entries *entries, struct pk_buffer *bytes,
                                              size_t name_count);
/* Then adds them to the profile. */
PK_MUST_USE struct pk_error *pk_add_entries(struct pk_decoder *decoder, struct pk_entries *entries);
/* PK_NONE if the cursor fails. */
pk_context pk_decode_key(struct pk_decoder *decoder, struct pk_cursor *in, uint64_t index);
void pk_decoder_fini(struct pk_decoder *decoder);

PK_INLINE pk_name pk_decode_name(const struct pk_decoder *decoder, struct pk_cursor *in)
{
    uint64_t index = pk_read_uleb(in);
    if (PK_LIKELY(index < decoder->names.count))
        return decoder->names.items[index];
    pk_cursor_fail_index(in, "name", index, decoder->names.count);
    return 0;
}

PK_INLINE pk_loc pk_decode_loc(struct pk_cursor *in, uint32_t max_offset)
{
    uint64_t offset = pk_read_uleb(in), discriminator = pk_read_uleb(in);
    const char *fault = pk_loc_fault(offset, discriminator, max_offset);
    if (PK_UNLIKELY(fault))
        pk_cursor_fail(in, "%s", fault);
    return pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
}

struct pk_encoder {
    const struct pk_writing *writing;
    struct pk_name_table table;
    uint32_t *context_index; /* by pk_context, in a context profile */
    enum pk_tail_kind tail_kind;
    uint64_t metadata_flags;    /* of extbinary's section */
    struct pk_buffer *metadata; /* its entries, by piece; NULL if it has none */
    struct pk_tally *tallies;   /* of the entries so far, if that gives the summary */
};

/* The name table has the names that are used in ROLES. */
struct pk_encoder pk_encoder_for(const struct pk_writing *writing, unsigned roles);

/* The halves of a split file. */
enum pk_selection { PK_ALL_FUNCTIONS, PK_FUNCTIONS_WITH_INLINEES, PK_FLAT_FUNCTIONS };

void pk_encode_header(struct pk_buffer *out, const char *magic);
/* Called once, after all the entries have been encoded. */
void pk_encode_summary(const struct pk_encoder *encoder, struct pk_buffer *out);
void pk_encode_names(const struct pk_encoder *encoder, struct pk_output *output, bool as_md5);
/* The bytes that they take as strings. */
size_t pk_encoded_names_size(const struct pk_encoder *encoder);
/* If SIZES is given, it gets the bytes of each function's entry: 0 for those not selected. */
struct pk_buffer pk_encode_entries(const struct pk_encoder *encoder, enum pk_selection selection,
                                   size_t *sizes);

static inline uint32_t pk_key_index(const struct pk_encoder *encoder,
                                    const struct pk_function *function)
{
    return encoder->context_index ? encoder->context_index[function->context]
                                  : encoder->table.index_of[function->name];
}

#endif
