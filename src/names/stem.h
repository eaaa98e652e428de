/*
 * The stem of a name is what stays the same when only the build or the toolchain changes. Two names
 * with one stem may be one function, renamed. A stem lacks:
 *
 *     suffixes       parse.llvm.8412, _ZL5parsev.__uniq.77
 *     ABI tags       B8nn200000, which libc++ changes with each release
 *     crate hashes   Cs1234_ or 17h0123456789abcdef in a Rust name
 */
#ifndef PK_NAMES_STEM_H
#define PK_NAMES_STEM_H

#include "base/buffer.h"

/* NAME is NUL-terminated. */
void pk_put_stem(struct pk_buffer *out, struct pk_text name);

enum { PK_IN_OLD = 1, PK_IN_NEW = 2 };

/* A name that one of two profiles uses, or both. */
struct pk_compared_name {
    struct pk_text text; /* NUL-terminated */
    unsigned users;      /* PK_IN_OLD, PK_IN_NEW or both; 0 leaves the name out */
    uint32_t successor;  /* the index of the name that it has become, or PK_NONE */
};

/*
 * Sets the successors. The names of a stem that have vanished and those that are new all become one
 * of the new ones, if there are both: Rust's legacy names give one stem to all the instances of a
 * generic function. With JOINS_ALL, so do all the names of any stem. Returns how many have one.
 */
size_t pk_find_successors(struct pk_compared_name *names, size_t count, bool joins_all,
                          unsigned threads);

/* Whether reports say that FROM was renamed to its successor TO, and not just added to it. */
static inline bool pk_is_rename(const struct pk_compared_name *from,
                                const struct pk_compared_name *to)
{
    return from->users == PK_IN_OLD && to->users & PK_IN_NEW;
}

#endif
