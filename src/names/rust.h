/*
 * Rust's names, in both its manglings. A method is in its type, as demanglers print it. If that
 * type has no path, as a slice or a reference has none, the method is where its code stands:
 *
 *     <http::Server<T> as core::fmt::Debug>::fmt     http::Server::fmt
 *     <&T as core::fmt::Debug>::fmt                  core::fmt::fmt, after the module of the impl
 */
#ifndef PK_NAMES_RUST_H
#define PK_NAMES_RUST_H

#include "base/buffer.h"

/* Whether NAME, which has no suffix, is in the older mangling. That looks like a C++ name. */
bool pk_is_legacy_rust(struct pk_text name);

static inline bool pk_is_rust_name(struct pk_text name)
{
    return pk_text_starts_with(name, "_R") || pk_is_legacy_rust(name);
}

/* Appends the path of the Rust NAME, as pk_put_qualified_name does. */
void pk_put_rust_name(struct pk_buffer *out, struct pk_text name, size_t enough);

#endif
