/* The entry of one function in llvm-profdata's show, and the statistics of the entries' values. */
#ifndef PK_INSTRPROF_SHOW_LLVM_FUNCTIONS_H
#define PK_INSTRPROF_SHOW_LLVM_FUNCTIONS_H

#include "instrprof/model/directory.h"
#include "kind/options.h"

struct pk_llvm_listing {
    const struct pk_llvm_instr_show_options *parts;
    uint32_t flags;                            /* of the profile */
    const struct pk_name_directory *directory; /* may be NULL if no values are shown */
};

/* What one thread has listed. Starts zeroed. */
struct pk_llvm_listed {
    size_t functions;
    PK_VECTOR(uint64_t) sites_by_size[PK_VALUE_KINDS];
};

void pk_put_llvm_function(struct pk_buffer *out, const struct pk_llvm_listing *listing,
                          struct pk_llvm_listed *listed, const struct pk_instr_record *record);
void pk_llvm_listed_add(struct pk_llvm_listed *sum, const struct pk_llvm_listed *more);
void pk_llvm_listed_fini(struct pk_llvm_listed *listed);

void pk_put_llvm_site_statistics(struct pk_buffer *out,
                                 const struct pk_llvm_instr_show_options *parts,
                                 const struct pk_llvm_listed *listed);

#endif
