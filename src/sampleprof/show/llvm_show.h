/* The parts of llvm-profdata's show, in its style, for the scripts that parse them. */
#ifndef PK_SAMPLEPROF_SHOW_LLVM_SHOW_H
#define PK_SAMPLEPROF_SHOW_LLVM_SHOW_H

#include "sampleprof/formats/formats.h"

/* Prints the PARTS that were asked for. The record filter, if there is one, changes PROFILE. */
PK_MUST_USE struct pk_error *pk_llvm_show(struct pk_output *output, struct pk_profile *profile,
                                          const struct pk_file_info *info,
                                          const struct pk_llvm_show_options *parts,
                                          const struct pk_options *options);

void pk_llvm_show_dump(struct pk_output *output, const struct pk_profile *profile);
/* What llvm-profdata prints for a --function that is not there. */
void pk_llvm_show_no_function(struct pk_buffer *out);
/* Contexts, checksums, attributes and vtables, which LLVM leaves out, get keys of their own. */
void pk_llvm_show_json(struct pk_output *output, const struct pk_profile *profile);

void pk_llvm_show_sections(struct pk_buffer *out, const struct pk_file_info *info);
void pk_llvm_show_symbols(struct pk_buffer *out, const struct pk_profile *profile);
void pk_llvm_show_summary(struct pk_buffer *out, const struct pk_summary *summary);

/* It can be shown even after the profile has been filtered. Its vector needs freeing. */
struct pk_hot_list {
    const struct pk_profile *profile;
    uint64_t threshold, total;
    size_t all_functions;
    PK_VECTOR(struct pk_hot_function) functions;
};

/* PROFILE is settled. */
struct pk_hot_list pk_hot_list_of(const struct pk_profile *profile,
                                  const struct pk_summary *summary);
void pk_llvm_show_hot_list(struct pk_output *output, struct pk_hot_list list, uint64_t rows);

#endif
