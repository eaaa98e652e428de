/* The file formats of every kind of profile, and what the name of an output says about them. */
#ifndef PK_KIND_FORMAT_H
#define PK_KIND_FORMAT_H

#include "base/output.h"

/* One bit for each kind of input, so that an option can list the kinds that it applies to. */
enum pk_kind_id {
    PK_SAMPLEPROF = 1 << 0,
    PK_BOLT = 1 << 1,
    PK_RECORDING = 1 << 2,
    PK_INSTRPROF = 1 << 3,
};

enum pk_format {
    PK_TEXT,
    PK_RAW_BINARY,
    PK_EXTBINARY,
    PK_COMPACT_BINARY,
    PK_GCOV,
    PK_FDATA,
    PK_PREAGG,
    PK_INDEXED,
    PK_PROPELLER,
    PK_FORMAT_UNSET,
};

const char *pk_format_name(enum pk_format format);
/* Whether FORMAT is fit for a terminal. */
bool pk_format_is_text(enum pk_format format);

/* What a file's name leads its readers to expect. */
struct pk_ending {
    const char *suffix;
    unsigned kinds;        /* of enum pk_kind_id; 0 for any */
    enum pk_format format; /* PK_FORMAT_UNSET for any format of those kinds */
};

/* How text comes to be the output, which decides what to do if a compiler would miss something. */
enum pk_text_use {
    PK_TEXT_IN_PASSING, /* to a pipe or a terminal */
    PK_TEXT_ON_REQUEST, /* to a file, by an option or by its name */
    PK_TEXT_BY_DEFAULT, /* to a file, by a shell's ">" alone */
};

/* OUTPUT was opened by PATH. CHOSEN is the format of an option, or PK_FORMAT_UNSET. */
enum pk_text_use pk_text_use_of(const struct pk_output *output, const char *path,
                                enum pk_format chosen);

#define PK_NAME_THE_OUTPUT                                                                         \
    "name the output with -o FILE in place of '>', or ask for text with --text"

/* Never NULL: a name without a known ending expects nothing. Standard output expects text. */
const struct pk_ending *pk_ending_of(const char *path);
/* The usual ending for a profile in FORMAT; none for a prefix. */
const char *pk_ending_for(enum pk_format format);

#endif
