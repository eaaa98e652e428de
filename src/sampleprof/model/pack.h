/*
 * Building a tree for every function costs most of a merge's time, and nearly all of its memory. So
 * a function may stay packed: it keeps the records (record.h) that the inputs had for it. A writer
 * then adds up one function at a time, in memory that stays in the cache: without a tree if it can
 * (record_sum.h), and else by unpacking it.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACK_H
#define PK_SAMPLEPROF_MODEL_PACK_H

#include "sampleprof/model/record.h"

/* What the records from one input, or one block of text, have in common. */
struct pk_pack {
    struct pk_pack *next;
    PK_VECTOR(pk_name) names;      /* the profile's names, by index in the records */
    PK_VECTOR(atomic_uchar) roles; /* by the same index */
    bool has_vtables;
    uint64_t weight; /* of every count */

    unsigned features;
    pk_u128 count_bound; /* at least the sum of all counts, before the weight */

    PK_VECTOR(struct pk_buffer) sections; /* records lie in these, or in an arena of the list */
    struct pk_arena arena;
};

/* One of a function's records. */
struct pk_packed {
    struct pk_packed *next;
    const struct pk_pack *pack;
    const uint8_t *record;
    size_t size;
};

/* Puts an empty pack at the front of LIST. */
struct pk_pack *pk_pack_new(struct pk_pack **list);
/* Leaves LIST empty. */
void pk_packs_free(struct pk_pack **list);
/* Moves the packs of *FROM to *INTO. */
void pk_packs_join(struct pk_pack **into, struct pk_pack **from);
/* Translates the names of every pack of LIST by MAP. */
void pk_packs_rename(struct pk_pack *list, const pk_name *map);
/* Marks in ROLES, which is by name, how LIST uses each. Returns the features that it uses. */
unsigned pk_packs_mark_roles(const struct pk_pack *list, atomic_uchar *roles);
/* The memory that LIST holds. */
size_t pk_packs_size(const struct pk_pack *list);
/* At least the sum of all counts in LIST. */
uint64_t pk_packs_count_bound(const struct pk_pack *list);
/* False if no count can saturate when the records of LIST are added up. */
bool pk_packs_may_saturate(const struct pk_pack *list);

/* Takes over SECTION, which ends in PK_ULEB_PADDING spare bytes. */
void pk_pack_keep(struct pk_pack *pack, struct pk_buffer *section);
/* For a pack that has no names yet. None has a role at first. */
void pk_pack_set_names(struct pk_pack *pack, const pk_name *names, size_t count);
/* For records of PACK. */
struct pk_record_checker pk_pack_checker(const struct pk_pack *pack);
/* Notes what is known of some of its records. One thread at a time may do that. */
void pk_pack_note(struct pk_pack *pack, const struct pk_findings *found, pk_u128 count_bound);
/* RECORD lasts as long as PACK, and is checked before it is unpacked. */
struct pk_packed *pk_pack_add(struct pk_pack *pack, const uint8_t *record, size_t size);

/* The same for a copy of RECORD in ARENA, which must last as long. */
struct pk_packed *pk_packed_copy(const struct pk_pack *pack, struct pk_arena *arena,
                                 const struct pk_buffer *record);

/* Moves the records of FROM to *INTO. */
void pk_packed_join(struct pk_packed **into, struct pk_packed *from);

/*
 * Each record that is added to a sum costs a walk over that. So more than this many are added in
 * groups, whose sums are then added in pairs.
 */
enum { PK_MAX_ADDENDS = 256 };

/* What one thread needs to unpack functions. */
struct pk_unpacker {
    pk_target_vector scratch;
    struct pk_store sum, addend;
};

/* One for each thread. */
struct pk_unpacker *pk_unpackers_new(unsigned threads);
void pk_unpackers_free(struct pk_unpacker *unpackers, unsigned threads);

/* Adds RECORDS to BODY, which lives in STORE and whose total includes theirs already. */
void pk_unpack_into(struct pk_unpacker *unpacker, struct pk_body *body,
                    const struct pk_packed *records, struct pk_store *store);
/* The same, but BODY stays as it is. The sum lasts until the next call. */
struct pk_body pk_unpack(struct pk_unpacker *unpacker, const struct pk_body *body,
                         const struct pk_packed *records);

#endif
