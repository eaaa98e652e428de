/* What readers tell of a file, and what writers are told. */
#ifndef PK_SAMPLEPROF_FORMATS_FILE_H
#define PK_SAMPLEPROF_FORMATS_FILE_H

#include "kind/kind.h"
#include "names/canonical.h"
#include "sampleprof/model/summary.h"
#include "sampleprof/model/usage.h"
#include "sampleprof/model/visit.h"

/* The gcov variant that LLVM reads. GCC's are versions 1, 2 and 3. */
enum { PK_GCOV_LLVM = 0x3430372a, PK_GCOV_WITH_ORIGINS = 3 };

/* How a profile is stored, apart from what it holds. */
struct pk_encoding {
    enum pk_format format;
    bool compressed, split;
    uint32_t gcov_version;
};

/* Whose rules for names hold for a profile that is stored so. */
static inline enum pk_naming pk_naming_of(struct pk_encoding encoding)
{
    if (encoding.format != PK_GCOV || encoding.gcov_version == PK_GCOV_LLVM)
        return PK_LLVM_NAMING;
    return encoding.gcov_version < 3 ? PK_GCC_15_NAMING : PK_GCC_16_NAMING;
}

/* A row of an extbinary file's section table. */
struct pk_section {
    uint64_t type, flags, offset, size;
};

/* What a reader learns about the file itself. */
struct pk_file_info {
    struct pk_encoding encoding;
    uint64_t size;
    bool has_summary;
    struct pk_summary summary; /* as stored */
    PK_VECTOR(struct pk_section) sections;
};

struct pk_write_options {
    struct pk_encoding encoding;
    bool use_md5;
    bool vtable_flag;                 /* set it in extbinary even without vtable counts */
    bool has_comments;                /* text carries the flags and the symbol list in them */
    bool is_partial;                  /* text also carries what only a later merge needs */
    uint32_t inputs_gcov_version;     /* for that; 0 if there is none */
    const struct pk_summary *summary; /* to store instead of the profile's own; or NULL */
};

/* A profile on its way into one format. A zeroed one needs no releasing. */
struct pk_writing {
    struct pk_profile *profile;
    struct pk_write_options options;
    struct pk_profile_usage usage;
    unsigned lost_flags, lost_features; /* that a compiler will not find in the output */
    pk_pieces pieces;
    struct pk_output *output; /* only while it is being written */
};

#endif
