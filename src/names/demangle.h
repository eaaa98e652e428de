#ifndef PK_NAMES_DEMANGLE_H
#define PK_NAMES_DEMANGLE_H

#include "base/buffer.h"

/*
 * The demangler keeps its tables on the stack, so long names are left alone. And a name can refer
 * to its own parts, so that 500 bytes stand for gigabytes; such a name is left alone too.
 */
enum { PK_MAX_MANGLED_BYTES = 16 << 10, PK_MAX_DEMANGLED_BYTES = 256 << 10 };

/* The source form of a C++ or Rust symbol, to be freed. NULL if NAME has none within the limits. */
char *pk_demangle(const char *name);
/*
 * The same without the return type, the parameters and any suffix. Where the demangler fails, this
 * and the next give the qualified name.
 */
char *pk_demangle_without_signature(const char *name);
/* The source form, and after its NUL the same without its return type, or "" if it has none. */
char *pk_demangle_both_ways(const char *name);

/*
 * Appends the scopes and the own name of a C++ or Rust symbol, as in "http::Server::run", without
 * types or tags. That needs no demangler. It stops at damage, and after the part that makes the
 * result longer than ENOUGH. False if NAME is neither.
 */
bool pk_put_qualified_name(struct pk_buffer *out, struct pk_text name, size_t enough);

#endif
