/* Writes an instrumentation profile in either format. What that loses is known beforehand. */
#ifndef PK_INSTRPROF_FORMATS_WRITE_H
#define PK_INSTRPROF_FORMATS_WRITE_H

#include "instrprof/formats/file.h"

/*
 * PROFILE is settled and has one shape for each name and hash. Its value sites are cut to fit, and
 * it must not change again until it is written.
 */
void pk_instr_writing_init(struct pk_instr_writing *writing, struct pk_instr_profile *profile,
                           const struct pk_instr_write_options *options);
PK_MUST_USE struct pk_error *pk_instr_writing_run(const struct pk_instr_writing *writing,
                                                  struct pk_output *output);
void pk_instr_writing_fini(struct pk_instr_writing *writing);

/* All three, for a caller that does not care what the format loses. */
PK_MUST_USE struct pk_error *pk_instr_write(struct pk_instr_profile *profile,
                                            struct pk_output *output,
                                            const struct pk_instr_write_options *options);

#endif
