/*
 * A sample profile in memory. The text
 *
 *     main:900:10             a function, with its total and its head count
 *      1: 100 parse:100       a line, with its count and a call target
 *      2: lex:800             an inlinee, with its total
 *       1: 800                a line of the inlinee
 *
 * is one struct pk_function. Its first line is in the struct, and the rest is a packed body
 * (packed.h). Adding two functions only joins their lists of packed bodies. To read or change a
 * body, visit.h gives one function's tree at a time, and forest.h gives all at once.
 *
 * Names are ids into the profile's table of names. A function's key is an id into the trie of
 * contexts, where a plain function is a context of one frame.
 *
 * While a profile is built, ids are in arbitrary order and a function may be listed twice. Writers
 * and reports need it settled: name ids then compare as the names do, context ids compare as the
 * contexts do, no function is listed twice with one checksum, and the hottest come first. A settled
 * profile does not depend on the order in which it was built.
 */
#ifndef PK_SAMPLEPROF_MODEL_PROFILE_H
#define PK_SAMPLEPROF_MODEL_PROFILE_H

#include "base/error.h"
#include "names/spelling.h"
#include "sampleprof/model/body.h"
#include "sampleprof/model/origins.h"
#include "sampleprof/model/packed.h"

enum pk_flag {
    PK_CONTEXTS = 1 << 0, /* keyed by calling context */
    PK_PROBES = 1 << 1,   /* locations are pseudo probes, and bodies have checksums */
    PK_PARTIAL = 1 << 2,
    PK_FS_DISCRIMINATORS = 1 << 3,
    PK_PREINLINED = 1 << 4,
    PK_MD5 = 1 << 5,         /* an input had MD5 hashes for names */
    PK_HASHED_UNIQ = 1 << 6, /* an input said that a hash hides a ".__uniq." suffix */
};

/* Appends what reports call each of FLAGS. PK_PROBES is left out: reports call that a kind. */
void pk_list_flags(pk_strings *words, unsigned flags);

/* A top-level record. Functions that differ in their checksum or their file key stay apart. */
struct pk_function {
    pk_context context;
    pk_name name; /* that of the context's last frame */
    uint64_t total, head;
    uint64_t checksum;
    uint32_t attributes, precedence; /* as in struct pk_body */
    uint64_t file_key;               /* of its source file, until origins are settled; else 0 */

    /* The lines and inlinees are the sum of these. Their own outermost totals are not used. */
    struct pk_packed *packed;
    size_t packed_size; /* of them all */
};

typedef PK_VECTOR(struct pk_function) pk_function_vector;

static inline bool pk_function_is_sum(const struct pk_function *function)
{
    return function->packed && function->packed->next;
}

struct pk_profile {
    unsigned flags;
    struct pk_names names; /* may hold names that nothing uses */
    struct pk_contexts contexts;
    pk_function_vector functions;
    struct pk_pack *packs;   /* hold every packed body */
    struct pk_names symbols; /* the symbol list: functions that the profiled binary had */
    struct pk_origins origins;

    unsigned threads;
    bool saturated; /* a count has stuck at 2^64-1; pk_profile_saturates also foresees that */

    struct pk_index function_index; /* by key; catches up when needed */
};

void pk_profile_init(struct pk_profile *profile, unsigned threads);
void pk_profile_fini(struct pk_profile *profile);

/* Appends a function without callers, counts or packed bodies. */
struct pk_function *pk_profile_add_function(struct pk_profile *profile, pk_name name);
/* Takes over *PACK, in which the index of each name is its id. */
void pk_profile_take_pack(struct pk_profile *profile, struct pk_pack **pack);

/* Adds FROM to INTO, whose key stays. FROM is left without packed bodies. */
void pk_function_add(struct pk_function *into, struct pk_function *from, bool *saturated);
/* Leaves FUNCTION without packed bodies. Threads may do this to different functions at once. */
void pk_function_drop_bodies(struct pk_function *function);

/* Whether two functions have one context, whatever their checksums and files. */
bool pk_profile_repeats_context(const struct pk_profile *profile);
/* Sums the functions that have the same key. */
void pk_profile_deduplicate(struct pk_profile *profile);
/* The first step of settling: deduplicates, and makes name ids compare as the names do. */
void pk_profile_sort_names(struct pk_profile *profile);
void pk_profile_settle(struct pk_profile *profile);
/* Enough to settle a profile again after totals have changed. */
void pk_profile_sort(struct pk_profile *profile);
/* Translates every name by MAP, summing what then coincides. */
void pk_profile_rename(struct pk_profile *profile, const pk_name *map);
/* The same, far quicker, for a MAP under which no two names coincide. */
void pk_profile_permute_names(struct pk_profile *profile, const pk_name *map);
/* Keeps the first COUNT functions, which in a settled profile are the hottest. */
void pk_profile_truncate(struct pk_profile *profile, size_t count);
/* Keeps the functions I with KEEP[I], in order. */
void pk_profile_keep(struct pk_profile *profile, const bool *keep);
/* Replaces the functions with copies of some that the profile has had since its last edit. */
void pk_profile_restore(struct pk_profile *profile, const struct pk_function *functions,
                        size_t count);

/*
 * Adds FROM to INTO, flags, symbols and origins too. Both are deduplicated, and INTO stays so.
 * FROM is then fit only for pk_profile_fini.
 */
void pk_profile_merge(struct pk_profile *into, struct pk_profile *from);

/*
 * Makes a deduplicated profile ready for adding to others, by giving each function its file key.
 * SPELT has the origins of the names as the profile spells them.
 */
void pk_profile_key_by_origins(struct pk_profile *profile, struct pk_origins *spelt);
/*
 * Gives a number to each function of a settled profile that has namesakes in other files. But GCC
 * prefers a record without a file, so if a name has one, all its records are added, unless the
 * caller KEEPS_APART. Returns how many have lost their files so.
 */
size_t pk_profile_settle_origins(struct pk_profile *profile, bool keeps_apart);
/* Then, for a format without origins: adds up namesakes. Returns how many had an origin. */
size_t pk_profile_drop_origins(struct pk_profile *profile);

/* The sum of the functions' totals. */
uint64_t pk_profile_total(const struct pk_profile *profile);
/* The HEAD count in a context profile, where there is one; else the estimate of BODY. */
uint64_t pk_entry_estimate(const struct pk_profile *profile, uint64_t head,
                           const struct pk_body *body);

/* A function's key: "foo", or "[main:2 @ foo]" in a context profile. */
void pk_spell_key(struct pk_buffer *out, const struct pk_speller *speller,
                  const struct pk_profile *profile, pk_context function);
/* The same with the names as they are stored. */
void pk_put_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function);
/* The key as llvm-profdata's reports have it, where a context has no brackets. */
void pk_put_llvm_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function);

#endif
