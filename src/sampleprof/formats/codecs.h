/* Each format's reader and writer. Only formats.c calls them. */
#ifndef PK_SAMPLEPROF_FORMATS_CODECS_H
#define PK_SAMPLEPROF_FORMATS_CODECS_H

#include "sampleprof/formats/file.h"

struct pk_reading {
    struct pk_profile *profile;
    struct pk_input *input;
    struct pk_file_info *info;
};

static inline struct pk_summary pk_summary_to_write(const struct pk_writing *writing)
{
    return writing->options.summary ? *writing->options.summary : pk_summary_of(writing->profile);
}

/* Whether the first line of HEAD that says anything is a function's header. */
bool pk_looks_like_text_profile(struct pk_text head);

struct pk_error *pk_read_text(const struct pk_reading *reading);
struct pk_error *pk_read_raw_binary(const struct pk_reading *reading);
struct pk_error *pk_read_compact_binary(const struct pk_reading *reading);
struct pk_error *pk_read_extbinary(const struct pk_reading *reading);
struct pk_error *pk_read_gcov(const struct pk_reading *reading);

struct pk_error *pk_write_text(const struct pk_writing *writing);
struct pk_error *pk_write_raw_binary(const struct pk_writing *writing);
struct pk_error *pk_write_extbinary(const struct pk_writing *writing);
struct pk_error *pk_write_gcov(const struct pk_writing *writing);

#endif
