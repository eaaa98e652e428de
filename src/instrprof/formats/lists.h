/*
 * The two lists that raw and indexed files store alike:
 *
 *     binary ids = for each: u64 length, the bytes, zeros up to a multiple of 8
 *     names      = chunks, with any zeros between them; a compiler writes one for each object file
 *     chunk      = LEB128 size, LEB128 compressed size or 0, and names separated by the byte 1
 */
#ifndef PK_INSTRPROF_FORMATS_LISTS_H
#define PK_INSTRPROF_FORMATS_LISTS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "instrprof/model/profile.h"

#define PK_NAME_SEPARATOR '\1'

/* Reads all of IN. */
PK_MUST_USE struct pk_error *pk_read_binary_ids(struct pk_cursor in, enum pk_byte_order order,
                                                struct pk_names *ids);
void pk_put_binary_ids(struct pk_buffer *out, const struct pk_names *ids);
/* In hexadecimal. */
void pk_spell_binary_id(struct pk_buffer *out, struct pk_text id);

/* Moves past the next chunk, and sets *CHUNK to its bytes. False at the end, or if IN fails. */
bool pk_next_name_chunk(struct pk_cursor *in, struct pk_text *chunk);
/* What the compressed chunks of IN claim to hold, together. */
uint64_t pk_inflated_name_bytes(struct pk_cursor in);
/* Replaces the contents of NAMES by those of CHUNK, which is one of the cursor SECTION. */
PK_MUST_USE struct pk_error *pk_unpack_name_chunk(const struct pk_cursor *section,
                                                  struct pk_text chunk, struct pk_buffer *names);

/* Reads all of IN into the profile's vtable names. */
PK_MUST_USE struct pk_error *pk_read_vtable_names(struct pk_cursor in,
                                                  struct pk_instr_profile *profile);
/* As one chunk, in name order. Appends nothing if there are none. */
void pk_put_vtable_names(struct pk_buffer *out, const struct pk_instr_profile *profile);

#endif
