/*
 * The name under which a compiler looks a function up in a sample profile. LLVM calls it the
 * canonical name. It is seldom the symbol, for two reasons.
 *
 * A compiler reads the profile early, and afterwards clones and splits functions. The symbols of
 * the pieces have suffixes that the function did not have when it was looked up:
 *
 *     parse.constprop.0.cold     parse     a clone of GCC's, and its cold part
 *     parse.llvm.8412            parse     made global by ThinLTO
 *     _Z4pumpl.resume            _Z4pumpl  a part of a coroutine of clang's
 *
 * Other suffixes are there from the start, and compilers differ in what they do with those:
 *
 *                                clang          GCC up to 15   GCC 16
 *     work.omp_outlined          work           -              -
 *     work._omp_fn.0             -              work           work._omp_fn.0
 *     work.__uniq.77             work.__uniq.77 -              -
 *
 * Where two functions have one canonical name, the compiler gives one record to both.
 */
#ifndef PK_NAMES_CANONICAL_H
#define PK_NAMES_CANONICAL_H

#include "base/buffer.h"

#define PK_UNIQ_SUFFIX ".__uniq."

/* Whose rules hold. rustc has LLVM's. */
enum pk_naming { PK_LLVM_NAMING, PK_GCC_15_NAMING, PK_GCC_16_NAMING };

/* The name of a top-level record or a call target, for the compiled function SYMBOL. */
struct pk_text pk_canonical_name(struct pk_text symbol, enum pk_naming naming);
/* The name of an inlinee. LLVM does not cut these at a dot. */
struct pk_text pk_canonical_inlinee_name(struct pk_text symbol, enum pk_naming naming);

/* The name that the function had when the profile was read. */
struct pk_text pk_name_before_cloning(struct pk_text symbol);
/* Whether a branch to SYMBOL enters its function, and does not go on in a later part of it. */
bool pk_is_entry_symbol(struct pk_text symbol);
/* Whether SYMBOL is of blocks that a compiler has moved out of the way. */
bool pk_is_cold_symbol(struct pk_text symbol);

/*
 * Whether no top-level record can serve the function NAME. Rust's legacy mangling has dots inside
 * names. LLVM cuts those too, and what is left is the same for all the methods of a type.
 */
bool pk_is_beyond_lookup(struct pk_text name, enum pk_naming naming);

/* SYMBOL without all that compilers append to a copy or a local function, ".__uniq.N" included. */
struct pk_text pk_name_without_suffix(struct pk_text symbol);

#endif
