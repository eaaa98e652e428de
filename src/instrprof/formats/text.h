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
 *
 * These comments (kind/comments.h) carry the rest. All but the first are only in a partial merge.
 *
 *     # profkit: flags entries-only
 *     # profkit: indexed-version N      that the inputs need
 *     # profkit: likely-version N       a higher one that they may need
 *     # profkit: binary-id HEX          one for each id
 */
#ifndef PK_INSTRPROF_FORMATS_TEXT_H
#define PK_INSTRPROF_FORMATS_TEXT_H

#include "instrprof/formats/file.h"
#include "kind/comments.h"

#define PK_HASH_COMMENT "# Func Hash:"

/* A line of the header. A list of them ends with a row of zeros. */
struct pk_text_flag {
    const char *word;
    uint32_t sets, denies;
    const char *comment; /* that is written before it; NULL if it is never written */
};

extern const struct pk_text_flag pk_text_flags[];
extern const struct pk_flag_word pk_commented_instr_flags[];

/* How many of HEAD's first three items fit the format. A known flag counts for all three. */
int pk_instr_text_likeness(struct pk_text head);
/*
 * Front-end text has no header, so it starts with a function's name, which may look like the start
 * of any other format. This recognises it by the comment that writers put after a name.
 */
bool pk_starts_with_instr_record(struct pk_text head);

PK_MUST_USE struct pk_error *pk_read_instr_text(const struct pk_instr_reading *reading);

/* A name that would not be read back as it is; else NULL. Any thread may set it. */
typedef _Atomic(const char *) pk_unspelt_name;

void pk_put_instr_record(struct pk_buffer *out, const struct pk_instr_record *record,
                         const struct pk_name_directory *directory, pk_unspelt_name *unspelt);
PK_MUST_USE struct pk_error *pk_write_instr_text(const struct pk_instr_writing *writing,
                                                 struct pk_output *output);

#endif
