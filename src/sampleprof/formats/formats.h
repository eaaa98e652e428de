/*
 * The file formats of sample profiles: telling them apart, reading and writing them. Each format is
 * a row of a table in formats.c, with a reader and a writer (codecs.h). The row also says what the
 * format can hold. Before writing, one walk finds what the profile uses (usage.h), so that whatever
 * would be lost is refused or warned of in one place.
 */
#ifndef PK_SAMPLEPROF_FORMATS_FORMATS_H
#define PK_SAMPLEPROF_FORMATS_FORMATS_H

#include "sampleprof/formats/file.h"

/*
 * Reads INPUT, in whichever format, into the empty PROFILE, and leaves that deduplicated. An input
 * without records is no error here. INFO needs pk_file_info_fini even after a failure.
 */
PK_MUST_USE struct pk_error *pk_profile_read(struct pk_profile *profile, struct pk_input *input,
                                             const struct pk_read_options *options,
                                             struct pk_file_info *info);
/* How much a file that starts with HEAD looks like a sample profile. */
enum pk_likeness pk_profile_sniff(struct pk_text head);
void pk_file_info_fini(struct pk_file_info *info);

/* PROFILE is settled and has no checksum conflicts. What cannot be read back is not written. */
PK_MUST_USE struct pk_error *pk_profile_write(struct pk_profile *profile, struct pk_output *output,
                                              const struct pk_write_options *options);

#endif
