/*
 * The pseudo probes that clang's -fpseudo-probe-for-profiling leaves in a binary. A probe marks a
 * basic block or a call of a function as it was before optimisation. It takes no code, and tells
 * only at which address that block or call has ended up.
 */
#ifndef PK_OBJECT_PROBES_H
#define PK_OBJECT_PROBES_H

#include "base/table.h"
#include "object/binary.h"

PK_ID_TYPE(pk_probed_function_id);
PK_ID_TYPE(pk_probe_scope_id);

enum { PK_ENTRY_PROBE = 1 }; /* the id of the first block of a function */

enum pk_probe_kind { PK_BLOCK_PROBE, PK_INDIRECT_CALL_PROBE, PK_DIRECT_CALL_PROBE };

/* A function as the compiler saw it, before inlining. */
struct pk_probed_function {
    uint64_t key, checksum; /* the key is the GUID */
    struct pk_text name;    /* within the section, so not NUL-terminated */
};

/* A node of an inline tree: a compiled function, or a copy of one that is inlined into PARENT. */
struct pk_probe_scope {
    pk_probe_scope_id parent; /* below this scope's own id; PK_NONE at the top */
    uint32_t site;            /* the id of the parent's call probe; 0 at the top */
    pk_probed_function_id function;
};

struct pk_probe {
    uint64_t address;
    pk_probe_scope_id scope;
    uint32_t id; /* within its function */
    uint32_t discriminator;
    uint8_t kind; /* an enum pk_probe_kind */
};

/* A zeroed set is empty. Each part of a split function has a tree of its own. */
struct pk_probes {
    PK_TABLE(struct pk_probed_function) functions;
    PK_VECTOR(struct pk_probe_scope) scopes;
    PK_VECTOR(struct pk_probe) probes; /* by address, and then as the section has them */
};

/* The encoded form. It must outlive what is decoded from it. */
struct pk_probe_sections {
    const char *path;
    struct pk_text probes, descriptors; /* .pseudo_probe and .pseudo_probe_desc */
    const struct pk_symbol *symbols;    /* probe addresses count from these */
    size_t symbol_count;
};

static inline struct pk_probe_sections pk_probe_sections_of(const struct pk_binary *binary)
{
    return (struct pk_probe_sections){binary->file.path, pk_binary_section(binary, ".pseudo_probe"),
                                      pk_binary_section(binary, ".pseudo_probe_desc"),
                                      binary->symbols.items, binary->symbols.count};
}

/* Fills the empty PROBES, which needs pk_probes_fini even on failure. The sections may be empty. */
PK_MUST_USE struct pk_error *pk_probes_decode(struct pk_probes *probes,
                                              const struct pk_probe_sections *sections);
void pk_probes_fini(struct pk_probes *probes);

/* The index of the first probe at or after ADDRESS; their count if there is none. */
size_t pk_probes_from(const struct pk_probes *probes, uint64_t address);
/* The function with that GUID, or PK_NONE. */
pk_probed_function_id pk_probed_function_find(const struct pk_probes *probes, uint64_t guid);

/* The compiled function that SCOPE is, or is inlined into. */
static inline pk_probed_function_id pk_outermost_function(const struct pk_probes *probes,
                                                          pk_probe_scope_id scope)
{
    while (probes->scopes.items[scope].parent != PK_NONE)
        scope = probes->scopes.items[scope].parent;
    return probes->scopes.items[scope].function;
}

#endif
