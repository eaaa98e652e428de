/*
 * What LLVM's raw, compact and extensible binary formats share. U is an unsigned LEB128.
 *
 *     summary = U total, U maxCount, U maxHead, U lines, U functions, U n, n x (U, U, U)
 *     entry   = U head, U keyIndex, record
 *     record  = U total,
 *               U n, n x (location, U count, U m, m x (U nameIndex, U count)),
 *               U n, n x (location, U nameIndex, record),
 *               [U n, n x (location, U m, m x (U nameIndex, U count))]      with the vtable flag
 */
#ifndef PK_SAMPLEPROF_FORMATS_LLVM_BINARY_H
#define PK_SAMPLEPROF_FORMATS_LLVM_BINARY_H

#include "base/cursor.h"
#include "sampleprof/formats/codecs.h"

#define PK_RAW_MAGIC "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_EXT_MAGIC "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_COMPACT_MAGIC "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"

enum { PK_MAGIC_BYTES = 9, PK_BINARY_VERSION = 103 };

enum pk_name_encoding { PK_NAMES_AS_STRINGS, PK_NAMES_AS_ULEB_MD5, PK_NAMES_AS_FIXED_MD5 };

/*
 * Starts zeroed, but for the reading. The functions that return no error leave a failure in their
 * cursor.
 */
struct pk_decoder {
    const struct pk_reading *reading;
    PK_VECTOR(pk_name) names;       /* by index in the file */
    PK_VECTOR(pk_context) contexts; /* the same, in a context profile */
    bool has_vtables;
};

/* Where an offset table says that an entry is. */
struct pk_entry_offset {
    uint64_t key_index, offset;
};
typedef PK_VECTOR(struct pk_entry_offset) pk_entry_offsets;

/* Returns a cursor past the magic and the version. */
struct pk_cursor pk_decode_header(const struct pk_reading *reading);
void pk_decode_summary(struct pk_decoder *decoder, struct pk_cursor *in);
void pk_decode_names(struct pk_decoder *decoder, struct pk_cursor *in,
                     enum pk_name_encoding encoding);
void pk_decode_offset_table(struct pk_cursor *in, pk_entry_offsets *offsets);
/* Decodes all of IN on the profile's threads. Without OFFSETS, a first pass finds the entries. */
PK_MUST_USE struct pk_error *pk_decode_entries(struct pk_decoder *decoder, struct pk_cursor *in,
                                               pk_entry_offsets *offsets);
/* PK_NONE if the cursor fails. */
pk_context pk_decode_key(struct pk_decoder *decoder, struct pk_cursor *in, uint64_t index);
void pk_decoder_fini(struct pk_decoder *decoder);

PK_INLINE pk_name pk_decode_name(const struct pk_decoder *decoder, struct pk_cursor *in)
{
    uint64_t index = pk_read_uleb(in);
    if (PK_LIKELY(index < decoder->names.count))
        return decoder->names.items[index];
    pk_cursor_fail(in, "name index %" PRIu64 " is outside a table of %zu", index,
                   decoder->names.count);
    return 0;
}

PK_INLINE pk_loc pk_decode_loc(struct pk_cursor *in, uint32_t max_offset)
{
    uint64_t offset = pk_read_uleb(in), discriminator = pk_read_uleb(in);
    if (PK_UNLIKELY(offset > max_offset || discriminator > UINT32_MAX))
        pk_cursor_fail(in, "%s",
                       offset > max_offset ? PK_OFFSET_TOO_LARGE
                                           : "a discriminator does not fit 32 bits");
    return pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
}

struct pk_encoder {
    const struct pk_writing *writing;
    struct pk_name_table table;
    uint32_t *context_index; /* by pk_context, in a context profile */
    bool has_vtables;
};

/* The halves of the split layout. */
enum pk_selection { PK_ALL_FUNCTIONS, PK_FUNCTIONS_WITH_INLINEES, PK_FLAT_FUNCTIONS };

void pk_encode_header(struct pk_buffer *out, const char *magic);
void pk_encode_summary(struct pk_buffer *out, const struct pk_writing *writing);
void pk_encode_names(const struct pk_encoder *encoder, struct pk_output *output, bool as_md5);
/* The bytes that they take as strings. */
size_t pk_encoded_names_size(const struct pk_encoder *encoder);
/* If SIZES is given, it gets the bytes of each function's entry: 0 for those not selected. */
void pk_encode_entries(const struct pk_encoder *encoder, struct pk_output *output,
                       enum pk_selection selection, size_t *sizes);

static inline uint32_t pk_key_index(const struct pk_encoder *encoder,
                                    const struct pk_function *function)
{
    return encoder->context_index ? encoder->context_index[function->context]
                                  : encoder->table.index_of[function->body.name];
}

/* A location and one more number, which is how every item of a record starts. */
PK_INLINE void pk_encode_located(struct pk_buffer *out, pk_loc loc, uint64_t value)
{
    char *at = pk_buffer_reserve(out, 3 * PK_MAX_ULEB);
    at = pk_encode_uleb(at, pk_loc_offset(loc));
    at = pk_encode_uleb(at, pk_loc_discriminator(loc));
    pk_buffer_commit(out, pk_encode_uleb(at, value));
}

#endif
