/*
 * The samples of one function or inlinee, as a tree. A body is sealed when its arrays are sorted
 * and hold no key twice. Everything takes and leaves sealed bodies.
 */
#ifndef PK_SAMPLEPROF_MODEL_BODY_H
#define PK_SAMPLEPROF_MODEL_BODY_H

#include "base/ratio.h"
#include "base/saturate.h"
#include "base/sort.h"
#include "names/location.h"
#include "names/names.h"

enum pk_attribute {
    PK_WAS_INLINED = 1,
    PK_SHOULD_INLINE = 2,
    PK_DUPLICATED_IN_BASE = 4, /* these samples are also in the function's own record */
};

struct pk_line {
    pk_loc loc;
    uint64_t count;
};

PK_ORDER(pk_compare_lines, struct pk_line, PK_RISING(loc));

/* A call target, or a vtable. */
struct pk_target {
    pk_loc loc;
    uint64_t count;
    pk_name name;
};

/* The order of a sealed body's targets and vtables. */
PK_ORDER(pk_compare_targets, struct pk_target, PK_THEN(PK_RISING(loc), PK_RISING(name)));

/* What LLVM's formats keep apart from the counts, and what decides between two checksums. */
struct pk_metadata {
    uint64_t checksum;
    uint32_t attributes, precedence;
};

struct pk_body {
    pk_loc site;       /* where it is inlined; 0 at the top level */
    uint64_t total;    /* as stored: it need not be the sum of the lines */
    uint64_t checksum; /* bodies that differ in it stay apart until conflicts are resolved */
    pk_name name;
    uint32_t attributes;

    struct pk_line *lines;     /* by loc */
    struct pk_target *targets; /* by loc and name; each has a line at its loc */
    struct pk_target *vtables; /* by loc and name */
    struct pk_body *inlinees;  /* by site, name and checksum */
    uint32_t line_count, target_count, vtable_count, inlinee_count;

    uint32_t precedence; /* the lowest among the inputs summed here; decides checksum conflicts */
    uint8_t grown;       /* a bit for each array whose capacity is the next power of two */
};

/* Rivals compare as equal. */
PK_ORDER(pk_compare_inlinees, struct pk_body, PK_THEN(PK_RISING(site), PK_RISING(name)));

/* Whether the counts of INLINEE are in its function's own record too, and so count only there. */
static inline bool pk_is_duplicate(const struct pk_body *inlinee)
{
    return inlinee->attributes & PK_DUPLICATED_IN_BASE;
}

/* Whether two inlinees of one body differ in their checksums alone, so that one must go. */
static inline bool pk_are_rivals(const struct pk_body *a, const struct pk_body *b)
{
    return pk_compare_inlinees(a, b) == 0;
}

/* What one thread needs to change bodies. */
struct pk_store {
    struct pk_arena arena;
    bool saturated; /* a count has stuck at 2^64-1 */
    PK_CACHE_LINE_GAP;
};

/* The bodies that a walk reaches. */
enum pk_reach { PK_WITH_DUPLICATES, PK_WITHOUT_DUPLICATES };

/* Calls VISIT for BODY, and then for each inlinee that BODY has after that, at every depth. */
typedef void pk_body_fn(void *context, struct pk_body *body);
void pk_body_walk(struct pk_body *body, enum pk_reach reach, pk_body_fn *visit, void *context);

/* Whether the totals of the bodies around a dropped inlinee lose its total. */
enum pk_outer_totals { PK_LOWER_TOTALS, PK_KEEP_TOTALS };

/*
 * Drops the inlinees that are unwanted, at every depth, and returns the sum of their totals. The
 * test may change INLINEE and its later siblings, which end at END.
 */
typedef bool pk_unwanted_fn(void *context, struct pk_body *inlinee, struct pk_body *end);
uint64_t pk_body_drop_inlinees(struct pk_body *body, enum pk_outer_totals totals,
                               pk_unwanted_fn *is_unwanted, void *context);

/* Sorts BODY's own arrays and sums equal keys. Its inlinees must be sealed already. */
void pk_body_seal(struct pk_body *body, struct pk_store *store);

/* Adds FROM to INTO at every depth. INTO may take over the inlinees of FROM, but nothing else. */
void pk_body_add(struct pk_body *into, const struct pk_body *from, struct pk_store *store);
/*
 * Adding walks all of SUM. A caller with many small bodies stays linear if it starts a new sum
 * whenever this is false, and adds those up at the end.
 */
static inline bool pk_body_is_cheap_to_add(const struct pk_body *sum, const struct pk_body *body)
{
    enum { SHORT_SUM = 64, MAX_RATIO = 4 };
    size_t items =
        (size_t)sum->line_count + sum->target_count + sum->vtable_count + sum->inlinee_count;
    return items <= SHORT_SUM + (size_t)MAX_RATIO *
                                    (body->line_count + body->target_count + body->inlinee_count);
}

/* Adds all of BODIES to the first, in n log n time. */
void pk_bodies_sum(struct pk_body *bodies, size_t count, struct pk_store *store);

struct pk_body pk_body_copy(const struct pk_body *body, struct pk_store *store);
void pk_body_scale(struct pk_body *body, struct pk_ratio ratio, struct pk_store *store);
/* Sets each total to the sum of its lines and inlinees. Returns how many totals that changed. */
uint64_t pk_body_recount_totals(struct pk_body *body, bool *saturated);
/* ANDs every discriminator with MASK, summing what then coincides. */
void pk_body_mask_discriminators(struct pk_body *body, uint32_t mask, struct pk_store *store);

/* Whether A and B have the same counts and metadata at every depth, whatever their own names. */
bool pk_bodies_equal(const struct pk_body *a, const struct pk_body *b);

/* NULL if absent. */
struct pk_line *pk_body_find_line(const struct pk_body *body, pk_loc loc);
struct pk_target *pk_body_find_target(const struct pk_body *body, pk_loc loc, pk_name name);
struct pk_body *pk_body_find_inlinee(const struct pk_body *body, pk_loc site, pk_name name);

/* The sum, and the largest, of the line counts of BODY and its inlinees. */
uint64_t pk_body_line_counts(const struct pk_body *body);
uint64_t pk_body_max_count(const struct pk_body *body);
/* The total of BODY without those of its inlinees. */
uint64_t pk_body_own_total(const struct pk_body *body);
/* How often BODY was entered, judged as LLVM does: by its lowest location. */
uint64_t pk_body_entry_estimate(const struct pk_body *body);

struct pk_targets {
    const struct pk_target *items;
    size_t count;
};

/* Cuts the targets at LOC off the front of REST, for a walk in step with the lines. */
static inline struct pk_targets pk_targets_take(struct pk_targets *rest, pk_loc loc)
{
    struct pk_targets taken = {rest->items, 0};
    for (; rest->count && rest->items->loc == loc; rest->items++, rest->count--)
        taken.count++;
    return taken;
}

typedef PK_VECTOR(struct pk_target) pk_target_vector;

#define PK_TARGETS_IN(vector) ((struct pk_targets){(vector).items, (vector).count})

/* TARGETS as every format lists them: by count, falling, and then by name. May live in SCRATCH. */
struct pk_targets pk_targets_hottest_first(struct pk_targets targets, pk_target_vector *scratch);

#endif
