/* Reading and writing BOLT's text profiles. */
#ifndef PK_BOLT_TEXT_H
#define PK_BOLT_TEXT_H

#include "base/input.h"
#include "base/output.h"
#include "bolt/profile.h"

/* Whether a file that starts with HEAD is one of BOLT's profiles, its YAML included. */
bool pk_is_bolt_profile(struct pk_text head);

/*
 * Adds the records of INPUT to PROFILE. The file's own HEADER starts zeroed, and
 * its event needs freeing even after a failure.
 */
PK_MUST_USE struct pk_error *pk_bolt_read(struct pk_bolt_profile *profile, struct pk_input *input,
                                          struct pk_bolt_header *header);

/* PROFILE is settled. */
void pk_bolt_write(const struct pk_bolt_profile *profile, struct pk_output *output,
                   unsigned threads);
/* One line, without its newline. */
void pk_put_bolt_record(struct pk_buffer *buffer, const struct pk_bolt_profile *profile,
                        pk_name first, const struct pk_bolt_record *record);

#endif
