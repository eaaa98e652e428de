/*
 * A packed body is a body in the bytes of LLVM's binary formats, an eighth of its size as a tree.
 * U is an unsigned LEB128, a location is U offset and U discriminator, and a name is U index into
 * a table.
 *
 *     body    = U total, U n, n x line, U n, n x inlinee, tail
 *     line    = location, U count, targets
 *     inlinee = location, name, body
 *     targets = U n, n x (name, U count)
 *
 * The items of a list may come in any order, and keys may repeat. Only packed_read.h reads this
 * grammar, and only packed_write.h writes it.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACKED_H
#define PK_SAMPLEPROF_MODEL_PACKED_H

#include <stdatomic.h>

#include "base/ratio.h"
#include "names/names.h"

/* What the tail of each body is. The first two occur in files, and the last only in memory. */
enum pk_tail_kind {
    PK_NO_TAIL,
    PK_VTABLE_TAIL, /* U n, n x (location, targets) */
    PK_FULL_TAIL,   /* U 2n+m, the same n items, m x (U checksum, U attributes, U precedence) */
};

/*
 * The packed bodies from one binary file, one block of text or one pass of edits. Renaming and
 * weighting them changes only this struct.
 */
struct pk_pack {
    struct pk_pack *next;
    enum pk_tail_kind tail_kind;
    PK_VECTOR(pk_name) names; /* the profile's names, by their index in the bytes */
    struct pk_ratio weight;   /* multiplies every count of a body, once that is sealed */
    uint32_t precedence;      /* is added to every inlinee's */
    bool has_no_rivals;       /* true only if no single body has rival inlinees (body.h) */

    /* The findings (findings.h) in its bodies. They are stale if the profile has lost some. */
    atomic_bool is_stale;
    atomic_uchar *roles; /* ROWS arrays by index, to be ORed: threads fill different ones */
    size_t rows, row_length;
    atomic_uint features;
    _Atomic uint64_t long_counts; /* at least their sum, in units of PK_LONG_COUNT */

    /* The bytes lie in this, or in an arena of any pack of the same list. */
    struct pk_buffer section;
    struct pk_arena arena;
};

/* PK_ULEB_PADDING bytes can be read past a packed body, and this many past an unchecked one. */
enum { PK_GUARD_PADDING = 64 };

/* One packed body in a function's list. */
struct pk_packed {
    struct pk_packed *next;
    struct pk_pack *pack;
    const uint8_t *bytes;
    size_t size;
};

/* Puts a pack without names at the front of LIST. */
struct pk_pack *pk_pack_new(struct pk_pack **list, enum pk_tail_kind tail_kind);
/* Leaves LIST empty. */
void pk_packs_free(struct pk_pack **list);
/* Moves the packs of *FROM to *INTO. */
void pk_packs_join(struct pk_pack **into, struct pk_pack **from);
/* Translates the names of every pack of LIST by MAP. */
void pk_packs_rename(struct pk_pack *list, const pk_name *map);
/* The memory that LIST holds. */
size_t pk_packs_size(const struct pk_pack *list);

/* A body of PACK with a copy of BYTES. Both lie in ARENA. */
struct pk_packed *pk_packed_copy(struct pk_pack *pack, struct pk_arena *arena,
                                 const struct pk_buffer *bytes);

#endif
