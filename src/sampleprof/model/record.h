/*
 * A record is a body in the bytes of LLVM's binary formats, an eighth of its size as a tree. U is
 * an unsigned LEB128, a location is U offset and U discriminator, and a name is U index into a
 * table.
 *
 *     record = U total,
 *              U n, n x (location, U count, U m, m x (name, U count)),
 *              U n, n x (location, name, record),
 *              [U n, n x (location, U m, m x (name, U count))]      if the file has vtables
 *
 * A record has no checksums or attributes. Its items may come in any order, and keys may repeat.
 */
#ifndef PK_SAMPLEPROF_MODEL_RECORD_H
#define PK_SAMPLEPROF_MODEL_RECORD_H

#include "base/cursor.h"
#include "base/uleb.h"
#include "sampleprof/model/body.h"
#include "sampleprof/model/features.h"

/* Starts zeroed, but for the first three fields. */
struct pk_record_checker {
    size_t name_count;
    atomic_uchar *roles; /* by index; the checker marks the names that records use */
    bool has_vtables;

    struct pk_findings found;
    pk_u128 count_bound; /* at least the sum of all counts and totals */
};

/* Moves past the record at IN, or fails IN. Returns the record's total. */
uint64_t pk_check_record(struct pk_record_checker *checker, struct pk_cursor *in);

/* Starts zeroed, but for the first three fields. */
struct pk_record_decoder {
    const pk_name *names; /* by index */
    bool has_vtables;
    struct pk_store *store;

    pk_target_vector scratch;
};

/*
 * Returns a sealed body without a name. RECORD has been checked, and PK_ULEB_PADDING more bytes
 * after it can be read.
 */
struct pk_body pk_decode_record(struct pk_record_decoder *decoder, const uint8_t *record);

/* Starts zeroed, but for the first three fields. */
struct pk_record_encoder {
    const uint32_t *index_of; /* by name */
    bool has_vtables;
    struct pk_buffer *out;

    pk_target_vector scratch;
};

void pk_encode_record(struct pk_record_encoder *encoder, const struct pk_body *body);

#endif
