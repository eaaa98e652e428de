/*
 * A sample profile in memory. The text
 *
 *     main:900:10             a function, with its total and its head count
 *      1: 100 parse:100       a line, with its count and a call target
 *      2: lex:800             an inlinee, with its total
 *       1: 800                a line of the inlinee
 *
 * is one struct pk_function, whose body (body.h) has one line, one call target and one inlinee. The
 * inlinee is a body too. Names are ids into the profile's table of names. A function's key is an id
 * into the trie of contexts, where a plain function is a context of one frame.
 *
 * While a profile is built, ids are in arbitrary order and a function may be listed twice. Writers
 * and reports need it settled: name ids then compare as the names do, context ids compare as the
 * contexts do, no function is listed twice with one checksum, and the hottest come first. A settled
 * profile does not depend on the order in which it was built. check.h tests these invariants.
 *
 * A reader may be asked to leave a profile packed (pack.h). Such a profile can be scaled, merged,
 * settled, filtered, written and compared by overlap.h. All else needs pk_profile_unpack first.
 */
#ifndef PK_SAMPLEPROF_MODEL_PROFILE_H
#define PK_SAMPLEPROF_MODEL_PROFILE_H

#include "base/error.h"
#include "names/spelling.h"
#include "sampleprof/model/origins.h"
#include "sampleprof/model/pack.h"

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

/* A top-level record. The body's name is the context's last frame's. */
struct pk_function {
    struct pk_body body;
    struct pk_packed *packed; /* records of which the body has only the totals so far */
    uint64_t head;
    pk_context context;
};

typedef PK_VECTOR(struct pk_function) pk_function_vector;

struct pk_profile {
    unsigned flags;
    struct pk_names names; /* may hold names that nothing uses */
    struct pk_contexts contexts;
    pk_function_vector functions;
    struct pk_pack *packs;   /* NULL unless the profile is packed */
    struct pk_names symbols; /* the symbol list: functions that the profiled binary had */
    struct pk_origins origins;

    unsigned threads, store_count;
    struct pk_store *stores; /* at least one per thread; together they hold every body */

    struct pk_index function_index; /* see pk_profile_merge */
};

void pk_profile_init(struct pk_profile *profile, unsigned threads);
void pk_profile_fini(struct pk_profile *profile);
/* May move the stores. */
void pk_profile_set_threads(struct pk_profile *profile, unsigned threads);

/* BODY lives in one of the profile's stores. */
void pk_profile_add(struct pk_profile *profile, pk_context context, uint64_t head,
                    const struct pk_body *body);

void pk_profile_unpack(struct pk_profile *profile);
/*
 * Adds up the records of each function, which frees those of the inputs. Leaves the profile packed
 * if it can. May renumber the names.
 */
void pk_profile_repack(struct pk_profile *profile);
/* After packed functions were removed: finds out anew which names and features the packs use. */
void pk_profile_survey_packs(struct pk_profile *profile);
/* Whether pk_profile_saturated could change if PROFILE were unpacked. */
bool pk_profile_may_yet_saturate(const struct pk_profile *profile);

/* Sums the functions that have the same context and checksum. Their order is then arbitrary. */
void pk_profile_deduplicate(struct pk_profile *profile);
/* The first step of settling: deduplicates, and makes name ids compare as the names do. */
void pk_profile_sort_names(struct pk_profile *profile);
void pk_profile_settle(struct pk_profile *profile);
/* Enough to settle a profile again after totals have changed. */
void pk_profile_sort(struct pk_profile *profile);
/* Translates every name by MAP, summing what then coincides. */
void pk_profile_rename(struct pk_profile *profile, const pk_name *map);
/* Keeps the first COUNT functions, which in a settled profile are the hottest. */
void pk_profile_truncate(struct pk_profile *profile, size_t count);
/* Keeps the functions I with KEEP[I], in order. */
void pk_profile_keep(struct pk_profile *profile, const bool *keep);

/*
 * Adds FROM to INTO, flags, symbols and origins too. Both are deduplicated, and INTO stays so.
 * FROM is then fit only for pk_profile_fini.
 */
void pk_profile_merge(struct pk_profile *into, struct pk_profile *from);

/*
 * Makes a deduplicated profile ready for adding to others, by the origins of its names as they are
 * SPELT. Until its origins are settled, the checksum of each function is the key of its file.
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

/* Calls VISIT for each function, on the profile's threads. WORKER indexes its stores. */
typedef void pk_function_fn(void *context, struct pk_function *function, unsigned worker);
void pk_profile_each(const struct pk_profile *profile, pk_function_fn *visit, void *context);
/* The same, where VISIT knows that a function may be packed. */
void pk_profile_each_packed(const struct pk_profile *profile, pk_function_fn *visit, void *context);

/* The sum of the functions' totals. */
uint64_t pk_profile_total(const struct pk_profile *profile);
bool pk_profile_saturated(const struct pk_profile *profile);
/* The head count in a context profile, where it has one; else the body's estimate. */
uint64_t pk_function_entry_estimate(const struct pk_profile *profile,
                                    const struct pk_function *function);

/* A function's key: "foo", or "[main:2 @ foo]" in a context profile. */
void pk_spell_key(struct pk_buffer *out, const struct pk_speller *speller,
                  const struct pk_profile *profile, pk_context function);
/* The same with the names as they are stored. */
void pk_put_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function);
/* The key as llvm-profdata's reports have it, where a context has no brackets. */
void pk_put_llvm_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function);

#endif
