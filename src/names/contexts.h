/*
 * The trie of calling contexts. A plain function is a context of one frame. A parent's id is below
 * its children's. A zeroed trie is empty.
 */
#ifndef PK_NAMES_CONTEXTS_H
#define PK_NAMES_CONTEXTS_H

#include "base/sort.h"
#include "names/location.h"
#include "names/names.h"

PK_ID_TYPE(pk_context);

struct pk_frame {
    pk_loc site;       /* of the call, in the parent; 0 without one */
    pk_context parent; /* PK_NONE for the outermost frame */
    pk_name name;
};

PK_ORDER(pk_compare_siblings, struct pk_frame, PK_THEN(PK_RISING(site), PK_RISING(name)));

struct pk_contexts {
    PK_VECTOR(struct pk_frame) frames;
    struct pk_index index; /* over the first index.count frames; catches up when needed */
};

/* For a caller that knows the context to be new. That spares the index. */
pk_context pk_contexts_add(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                           pk_name name);
pk_context pk_contexts_intern(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                              pk_name name);
/* PK_NONE if absent. */
pk_context pk_contexts_find(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                            pk_name name);
/* Interns the first COUNT of OTHER, with names translated. Returns the new ids, to be freed. */
pk_context *pk_contexts_import_first(struct pk_contexts *contexts, const struct pk_contexts *other,
                                     size_t count, const pk_name *name_map);
/*
 * Renumbers in context order, given names in name order. Returns the new ids, to be freed; NULL if
 * none changed.
 */
pk_context *pk_contexts_sort(struct pk_contexts *contexts);
void pk_contexts_fini(struct pk_contexts *contexts);

static inline pk_context *pk_contexts_import(struct pk_contexts *contexts,
                                             const struct pk_contexts *other,
                                             const pk_name *name_map)
{
    return pk_contexts_import_first(contexts, other, other->frames.count, name_map);
}

/* The context of a function without callers. */
static inline pk_context pk_plain_context(struct pk_contexts *contexts, pk_name name)
{
    return pk_contexts_intern(contexts, PK_NONE, 0, name);
}

/* The children of each context, as lists in the order of their ids. PK_NONE ends a list. */
struct pk_callees {
    pk_context outermost;
    pk_context *first, *next; /* by context */
};

struct pk_callees pk_callees_of(const struct pk_contexts *contexts);
void pk_callees_fini(struct pk_callees *callees);

/* LLVM takes the callees of a context in ascending order of this, which shows in some results. */
static inline uint64_t pk_sibling_rank(uint64_t callee_md5, pk_loc site)
{
    return callee_md5 + 33 * ((uint64_t)pk_loc_discriminator(site) << 32 | pk_loc_offset(site));
}

static inline const struct pk_frame *pk_context_frame(const struct pk_contexts *contexts,
                                                      pk_context context)
{
    return &contexts->frames.items[context];
}

#endif
