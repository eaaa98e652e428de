#ifndef PK_NAMES_DEMANGLE_H
#define PK_NAMES_DEMANGLE_H

/*
 * The demangler keeps its tables on the stack, so long names are left alone. And a name can refer
 * to its own parts, so that 500 bytes stand for gigabytes; such a name is left alone too.
 */
enum { PK_MAX_MANGLED_BYTES = 16 << 10, PK_MAX_DEMANGLED_BYTES = 256 << 10 };

/* The source form of a C++ or Rust symbol, to be freed. NULL if NAME has none within the limits. */
char *pk_demangle(const char *name);
/* The same without the return type, the parameters and any suffix. */
char *pk_demangle_without_signature(const char *name);

#endif
