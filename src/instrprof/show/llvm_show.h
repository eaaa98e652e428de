/*
 * The report of llvm-profdata's show. That goes through a file in its stored order and adds
 * nothing. So a census can count the functions, and usually list them too, while the file is read.
 * The reader then keeps only those that may be needed afterwards.
 */
#ifndef PK_INSTRPROF_SHOW_LLVM_SHOW_H
#define PK_INSTRPROF_SHOW_LLVM_SHOW_H

#include "instrprof/formats/file.h"
#include "kind/options.h"

struct pk_census;

/* PARTS and OUTPUT must outlive the census. */
struct pk_census *pk_census_new(const struct pk_llvm_show_options *parts, struct pk_output *output,
                                unsigned threads);
void pk_census_free(struct pk_census *census);
/* For a reader on that many threads, which must then pass every record through it. */
struct pk_record_sieve pk_census_sieve(struct pk_census *census);

/* PROFILE has the records that the sieve kept. Afterwards CENSUS can only be freed. */
void pk_instr_llvm_show(struct pk_output *output, const struct pk_instr_profile *profile,
                        const struct pk_instr_file_info *info, struct pk_census *census);

/* What "show --debug-info" prints of the binary at PATH. */
PK_MUST_USE struct pk_error *pk_show_correlation(struct pk_output *output, const char *path,
                                                 const struct pk_llvm_show_options *parts);

#endif
