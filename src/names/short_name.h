/*
 * The part of a function's name that people say aloud: its scopes and its own name, without types
 * and without the compiler's suffixes. The terminal and the flame graph both use this.
 *
 *     void ns::Map<int>::put<char>(char) const [clone .llvm.7]    ns::Map::put
 *     <alloc::vec::Vec<T> as core::ops::Drop>::drop               <Vec as Drop>::drop
 *
 * A lambda has no name of its own, so its own name starts at the function around it.
 */
#ifndef PK_NAMES_SHORT_NAME_H
#define PK_NAMES_SHORT_NAME_H

#include "base/buffer.h"
#include "base/vector.h"

/* Starts zeroed, and may be filled again. */
struct pk_short_name {
    struct pk_buffer text;
    PK_VECTOR(size_t) starts; /* of each scope, and lastly of the own name */
    bool keeps_rust_paths;    /* the caller's choice: "<alloc::vec::Vec as core::ops::Drop>" */
};

/* SYMBOL is a name as a profile stores it, and is NUL-terminated. */
void pk_shorten(struct pk_short_name *name, struct pk_text symbol);
/* For a name that is demangled already. A return type stays. */
void pk_shorten_demangled(struct pk_short_name *name, struct pk_text demangled);
void pk_short_name_fini(struct pk_short_name *name);

/* Appends the parameters of SYMBOL, if it tells them, without scopes and template arguments. */
void pk_put_short_parameters(struct pk_buffer *out, struct pk_text symbol);

/* The name without as many of its outer scopes as it takes to fit ROOM. The own name stays. */
struct pk_text pk_short_name_within(const struct pk_short_name *name, size_t room);

static inline struct pk_text pk_own_name(const struct pk_short_name *name)
{
    return pk_short_name_within(name, 0);
}

/* All before the own name, without the last "::". */
static inline struct pk_text pk_name_scopes(const struct pk_short_name *name)
{
    size_t own_start = *pk_vector_last(&name->starts);
    return (struct pk_text){pk_buffer_text(&name->text).start, own_start ? own_start - 2 : 0};
}

#endif
