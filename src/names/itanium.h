/*
 * C++ names, as the Itanium ABI mangles them. This is no demangler. It follows the grammar only far
 * enough to tell where each part ends, so it needs no table of substitutions and no memory:
 *
 *     _ZN 4http 4send B5cxx11 IiE E vT_        void http::send[abi:cxx11]<int>(int)
 *         scope name  tag     types, which are skipped
 */
#ifndef PK_NAMES_ITANIUM_H
#define PK_NAMES_ITANIUM_H

#include "base/buffer.h"

/* Appends "http::send", as pk_put_qualified_name does. */
void pk_put_itanium_name(struct pk_buffer *out, struct pk_text symbol, size_t enough);
/* Appends SYMBOL without its ABI tags. That stays a valid name, as nothing refers to a tag. */
void pk_put_without_abi_tags(struct pk_buffer *out, struct pk_text symbol);

#endif
