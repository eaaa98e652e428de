/*
 * What sample text carries in comments (kind/comments.h):
 *
 *     # profkit: flags partial fs-discriminators uniq pre-inlined probes md5
 *     # profkit: gcov-version N       of the inputs, as a file stores it; only in a partial merge
 *     # profkit: symbol NAME          one for each name of the symbol list
 *     # profkit: source-file NAME PATH
 *     # profkit: timestamp NAME N     these two are the origins of a name (model/origins.h)
 */
#ifndef PK_SAMPLEPROF_FORMATS_TEXT_COMMENTS_H
#define PK_SAMPLEPROF_FORMATS_TEXT_COMMENTS_H

#include "sampleprof/formats/file.h"

/* Starts zeroed. */
struct pk_text_comments {
    uint32_t flags, gcov_version;
    struct pk_names symbols;
    struct pk_origins origins;
};

/* Leaves them zeroed. */
void pk_text_comments_fini(struct pk_text_comments *comments);

/* LINE is a trimmed comment. Returns NULL, or what is wrong with it. */
const char *pk_read_text_comment(struct pk_text_comments *comments, struct pk_text line);

/* The comments before the records, and the lists, which may be long, after them. */
void pk_write_opening_comments(const struct pk_writing *writing);
void pk_write_closing_comments(const struct pk_writing *writing);

#endif
