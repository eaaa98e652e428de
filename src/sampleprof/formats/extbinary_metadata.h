/*
 * Extbinary's section of checksums and attributes. FLAGS are the section's, and say which of the
 * two it has. A context profile has none for inlinees.
 *
 *     entry    = U keyIndex, metadata
 *     metadata = [U checksum], [U attributes], [U n, n x (location, name, metadata)]
 */
#ifndef PK_SAMPLEPROF_FORMATS_EXTBINARY_METADATA_H
#define PK_SAMPLEPROF_FORMATS_EXTBINARY_METADATA_H

#include "sampleprof/formats/llvm_binary.h"
#include "sampleprof/model/encode.h"

/* The profile has its functions, and is deduplicated. */
void pk_decode_metadata(struct pk_decoder *decoder, struct pk_cursor *in, uint64_t flags);
/* Writes one entry. BODIES has just encoded FUNCTION, and may still have its tree. */
void pk_encode_metadata(const struct pk_encoder *encoder, struct pk_buffer *out,
                        const struct pk_function *function, struct pk_body_encoder *bodies);

#endif
