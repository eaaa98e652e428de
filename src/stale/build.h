/*
 * What a build shows of its source functions: their lines, calls and checksums. All copies of a
 * function, inlined or not, are joined. In a build with pseudo probes, a "line" is a probe id.
 */
#ifndef PK_STALE_BUILD_H
#define PK_STALE_BUILD_H

#include "base/error.h"
#include "base/log.h"
#include "base/table.h"
#include "names/canonical.h"
#include "names/location.h"
#include "names/names.h"

/* Lines from here on lie before their function's first. Compilers never match them. */
enum { PK_NEGATIVE_LINES = 0x8000 };

/* Callees that have no name. */
#define PK_INDIRECT_CALLEE (PK_NONE - 1)
#define PK_OUTSIDE_CALLEE (PK_NONE - 2) /* reached through the PLT, for one */

/* Where a call is put when the optimiser has merged away its line. */
#define PK_NO_LOC UINT64_MAX

/* A call instruction, a tail call or an inlined call. */
struct pk_call {
    pk_loc loc;
    pk_name callee;
    uint32_t rank; /* of loc, among the function's distinct ones */
};

struct pk_calls {
    const struct pk_call *items;
    size_t count;
};

struct pk_built_function {
    uint64_t checksum;
    bool described; /* by probes or DWARF; else only its symbol is known */
    bool makes_tail_calls, is_tail_called;
    /* Where a profile of this very build files the code that has no line; as a rule one place. */
    PK_VECTOR(uint32_t) lineless_offsets;

    /* Sorted and without repeats, once the build is sealed. */
    PK_VECTOR(uint32_t) lines;
    PK_VECTOR(struct pk_call) calls; /* by loc and callee */
    struct pk_call *by_callee;       /* the same, by callee and loc */
};

/* A second name by which the compiler finds a function. */
struct pk_alias {
    uint64_t key;     /* its MD5 */
    pk_name function; /* PK_NONE if several have it, since one record cannot fit them all */
};

/* A zeroed build is empty. */
struct pk_build {
    bool has_probes;
    enum pk_naming naming;       /* its names are canonical by these rules */
    uint32_t discriminator_mask; /* the bits that tell one call site from another */
    struct pk_names names;
    PK_VECTOR(struct pk_built_function) functions; /* indexed by name */
    struct pk_index by_md5;
    PK_TABLE(struct pk_alias) aliases;
};

struct pk_build_options {
    const char *path, *debug_path; /* the second may be NULL */
    bool probes;                   /* read these and not the lines */
    bool ignore_discriminators;
    enum pk_naming naming;
};

/* Fills and seals the empty BUILD, which needs pk_build_fini even on failure. */
PK_MUST_USE struct pk_error *
pk_build_read(struct pk_build *build, const struct pk_build_options *options, struct pk_log *log);
void pk_build_fini(struct pk_build *build);

pk_name pk_build_add_function(struct pk_build *build, struct pk_text name);
void pk_build_add_alias(struct pk_build *build, uint64_t md5, pk_name function);
void pk_build_add_line(struct pk_build *build, pk_name function, uint32_t line);
void pk_build_add_lineless(struct pk_build *build, pk_name function, uint32_t offset);
void pk_build_add_call(struct pk_build *build, pk_name function, pk_loc loc, pk_name callee);
void pk_build_seal(struct pk_build *build);

/* The rest need a sealed build. PK_NONE stands for absent. */
pk_name pk_build_find(const struct pk_build *build, uint64_t md5);
uint32_t pk_built_find_line(const struct pk_built_function *function, int64_t line);
bool pk_built_is_lineless(const struct pk_built_function *function, uint32_t offset);
struct pk_calls pk_calls_at(const struct pk_built_function *function, pk_loc loc);
/* By loc; the one at PK_NO_LOC, if there is one, is last. */
struct pk_calls pk_calls_to(const struct pk_built_function *function, pk_name callee);

static inline bool pk_built_has_line(const struct pk_built_function *function, int64_t line)
{
    return pk_built_find_line(function, line) != PK_NONE;
}

static inline bool pk_callee_has_name(pk_name callee)
{
    return callee < PK_OUTSIDE_CALLEE;
}

/* LOC without the bits that play no part in matching. */
static inline pk_loc pk_build_site(const struct pk_build *build, pk_loc loc)
{
    return pk_loc_of(pk_loc_offset(loc), pk_loc_discriminator(loc) & build->discriminator_mask);
}

#endif
