/*
 * The file formats of sample profiles: telling them apart, reading and writing them. Each format is
 * a row of a table in formats.c, with a reader and a writer (codecs.h). The row also says what the
 * format can hold. Before writing, one walk finds what the profile uses (usage.h), so that whatever
 * would be lost is known before the first byte (losses.h).
 */
#ifndef PK_SAMPLEPROF_FORMATS_FORMATS_H
#define PK_SAMPLEPROF_FORMATS_FORMATS_H

#include "sampleprof/formats/file.h"

/*
 * Reads INPUT, in whichever format, into the empty PROFILE, and leaves that deduplicated and keyed
 * by origins. An input without records is no error here. INFO needs pk_file_info_fini even after a
 * failure.
 */
PK_MUST_USE struct pk_error *pk_profile_read(struct pk_profile *profile, struct pk_input *input,

                                             struct pk_file_info *info);
/* How much a file that starts with HEAD looks like a sample profile. */
enum pk_likeness pk_profile_sniff(struct pk_text head);
void pk_file_info_fini(struct pk_file_info *info);

/*
 * PROFILE is settled and has no checksum conflicts, and must not change until it is written. Fails
 * if the format cannot hold it at all. WRITING needs releasing even then.
 */
PK_MUST_USE struct pk_error *pk_writing_init(struct pk_writing *writing, struct pk_profile *profile,
                                             const struct pk_write_options *options);
/* What cannot be read back is not written. */
PK_MUST_USE struct pk_error *pk_writing_run(struct pk_writing *writing, struct pk_output *output);
void pk_writing_fini(struct pk_writing *writing);
/* All three, for a caller that does not care what the format loses. */
PK_MUST_USE struct pk_error *pk_profile_write(struct pk_profile *profile, struct pk_output *output,
                                              const struct pk_write_options *options);

/* Whether a compiler would get less from PROFILE as text than as extbinary. */
bool pk_text_falls_short(const struct pk_profile *profile);

#endif
