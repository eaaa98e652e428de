/*
 * The text format. It has one item a line, and passes over blank lines and comments.
 *
 *     file   = flags such as ":ir", traces if there is ":temporal_prof_traces", records
 *     traces = number, number seen; for each: weight, "NAME,NAME,..."
 *     record = name, hash, number of counters, counters,
 *              optionally "$" and the size of the bitmap, and its bytes,
 *              optionally the number of kinds; for each: kind, number of sites, sites
 *     site   = number of values; for each: "NAME:COUNT" or "SIZE:COUNT"
 *
 * A name such as "2" or "$1" could continue the record before it. It is taken for a name if the
 * comment that writers put before a hash comes next.
 */
#ifndef PK_INSTRPROF_FORMATS_TEXT_H
#define PK_INSTRPROF_FORMATS_TEXT_H

#include "instrprof/formats/file.h"
#include "instrprof/model/directory.h"

#define PK_HASH_COMMENT "# Func Hash:"

/* A line of the header. A list of them ends with a row of zeros. */
struct pk_text_flag {
    const char *word;
    uint32_t sets, denies;
    const char *comment; /* that is written before it; NULL if it is never written */
};

extern const struct pk_text_flag pk_text_flags[];

/* How many of the first three items of HEAD are as in a profile. A known flag counts for all three.
 */
int pk_instr_text_likeness(struct pk_text head);
/* Front-end text has no header, so its first bytes are a function's name, which may look like the
 * start of any other format. This tells by the comment that writers put after a name. */
bool pk_starts_with_instr_record(struct pk_text head);

PK_MUST_USE struct pk_error *pk_read_instr_text(const struct pk_instr_reading *reading);

/* What a text could not spell. Any thread may add to it. */
struct pk_unspelt {
    _Atomic uint64_t hashes;    /* values and steps of traces whose names the profile lacks */
    _Atomic(const char *) name; /* one that would not be read back as it is; else NULL */
};

void pk_put_instr_record(struct pk_buffer *out, const struct pk_instr_record *record,
                         const struct pk_name_directory *directory, struct pk_unspelt *unspelt);
/* PROFILE is settled. Sets *NAMELESS to the number of hashes that are lost for want of a name. */
PK_MUST_USE struct pk_error *pk_write_instr_text(const struct pk_instr_profile *profile,
                                                 struct pk_output *output, uint64_t *nameless);

#endif
