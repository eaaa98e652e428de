/* Reading and writing BOLT's text profiles. */
#ifndef PK_BOLT_TEXT_H
#define PK_BOLT_TEXT_H

#include "bolt/profile.h"
#include "kind/kind.h"

/* BOLT's YAML resembles a profile, so that pk_bolt_read can refuse it by name. */
enum pk_likeness pk_bolt_sniff(struct pk_text head);

/*
 * Adds the records of INPUT to PROFILE, and describes the file in HEADER, which starts zeroed. The
 * header's event needs freeing even after a failure.
 */
PK_MUST_USE struct pk_error *pk_bolt_read(struct pk_bolt_profile *profile, struct pk_input *input,
                                          struct pk_bolt_header *header, unsigned threads);

/* PROFILE is settled. */
void pk_bolt_write(const struct pk_bolt_profile *profile, struct pk_output *output,
                   unsigned threads);
/* One line, without its newline. */
void pk_put_bolt_record(struct pk_buffer *buffer, const struct pk_bolt_profile *profile,
                        pk_name first, const struct pk_bolt_record *record);
/* The name of an event as one word, since BOLT reads it up to the first blank. */
void pk_put_bolt_event(struct pk_buffer *buffer, const char *event);

#endif
