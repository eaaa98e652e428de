/* The file formats of every kind of profile, and what the name of an output says about them. */
#ifndef PK_KIND_FORMAT_H
#define PK_KIND_FORMAT_H

#include "base/compiler.h"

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

/* Never NULL: a name without a known ending expects nothing. Standard output expects text. */
const struct pk_ending *pk_ending_of(const char *path);
/* The usual ending for a sample profile or a BOLT profile in FORMAT; none for a prefix. */
const char *pk_ending_for(enum pk_format format);

#endif
