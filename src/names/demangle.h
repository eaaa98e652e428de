#ifndef PK_NAMES_DEMANGLE_H
#define PK_NAMES_DEMANGLE_H

/* The source form of a C++ or Rust symbol, to be freed; NULL if NAME is not mangled. */
char *pk_demangle(const char *name);

#endif
