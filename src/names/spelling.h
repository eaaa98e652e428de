/*
 * The one way to write out a name, a calling context or a path into a function. Text profiles,
 * reports and the subjects of patterns all use it, so what is printed is also what matches:
 *
 *     main:2 @ foo:3.1 @ bar      a context, or an inlinee
 *     main:2 @ foo:4 @@ baz       a call target
 */
#ifndef PK_NAMES_SPELLING_H
#define PK_NAMES_SPELLING_H

#include <stdatomic.h>

#include "names/contexts.h"

#define PK_FRAME_SEPARATOR " @ "
#define PK_TARGET_SEPARATOR " @@ "

enum pk_spelling_flag {
    PK_DEMANGLED = 1 << 0,    /* C++ and Rust names in their source form */
    PK_PRINTABLE = 1 << 1,    /* control characters escaped, for a terminal */
    PK_FOR_PATTERNS = 1 << 2, /* with PK_DEMANGLED: as pk_demangle_both_ways gives them */
};

/*
 * Spells the names of one table, and demangles each at most once. Threads may share a speller. With
 * only NAMES set, it spells them as they are stored and needs no pk_speller_fini.
 */
struct pk_speller {
    const struct pk_names *names;
    bool printable, is_for_patterns;
    bool drops_return_types; /* set in a copy of a speller for patterns */
    bool hides_hashes;       /* each is spelt "?", since its digits say nothing of its name */
    size_t cache_size;       /* 0 unless demangling */
    _Atomic(const struct pk_demangled *)
        *cache; /* by name; NULL until the name has been demangled */
};

/* NAMES must not change while the speller is in use. FLAGS are of enum pk_spelling_flag. */
struct pk_speller pk_speller_of(const struct pk_names *names, unsigned flags);
/* The speller of a report for people. */
static inline struct pk_speller pk_printable_speller(const struct pk_names *names, bool demangle)
{
    return pk_speller_of(names, PK_PRINTABLE | (demangle ? PK_DEMANGLED : 0));
}

void pk_speller_fini(struct pk_speller *speller);

struct pk_text pk_changed_spelling(const struct pk_speller *speller, pk_name name);

/* NAME, demangled if the speller does that, but not escaped. NUL-terminated. */
PK_INLINE struct pk_text pk_spelling(const struct pk_speller *speller, pk_name name)
{
    return speller->cache || pk_name_is_hash(speller->names, name)
               ? pk_changed_spelling(speller, name)
               : pk_name_text(speller->names, name);
}

/* Starts to fetch what spelling NAME will need. */
PK_INLINE void pk_prefetch_spelling(const struct pk_speller *speller, pk_name name)
{
    enum { USUAL_BYTES = 128 };
    const void *known =
        speller->cache ? atomic_load_explicit(&speller->cache[name], memory_order_relaxed) : NULL;
    pk_text_prefetch(known ? (struct pk_text){known, USUAL_BYTES}
                           : pk_name_text(speller->names, name));
}

void pk_spell_name(struct pk_buffer *out, const struct pk_speller *speller, pk_name name);
/* Extends a path by the callee NAME at SITE: ":2 @ foo" or ":4 @@ baz", by the SEPARATOR. */
void pk_spell_step(struct pk_buffer *out, const struct pk_speller *speller, pk_loc site,
                   const char *separator, pk_name name);
/* "main:2 @ foo", or "[main:2 @ foo]" if IN_BRACKETS. */
void pk_spell_context(struct pk_buffer *out, const struct pk_speller *speller,
                      const struct pk_contexts *contexts, pk_context context, bool in_brackets);

/* One frame of a spelt path. */
struct pk_frame_text {
    struct pk_text name;
    pk_loc site;
    bool has_any_site; /* a "*" stands in its place, as it may in a pattern */
    bool has_callee;   /* a site and a separator follow the name */
    bool calls;        /* the separator is that of a call target */
};

/* Cuts the first frame off REST. A separator that follows no site is part of a name. */
struct pk_frame_text pk_next_frame_text(struct pk_text *rest);

#endif
