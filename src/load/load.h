/* Many inputs to one profile, in memory that follows the result and not their number. */
#ifndef PK_LOAD_LOAD_H
#define PK_LOAD_LOAD_H

#include "load/sources.h"
#include "sampleprof/formats/formats.h"
#include "sampleprof/transform/transform.h"

enum pk_failure_mode { PK_FAIL_IF_ANY, PK_FAIL_IF_ALL, PK_FAIL_NEVER };

/* --fs-discriminator-pass */
enum pk_fs_pass { PK_FS_BASE, PK_FS_PASS_1, PK_FS_PASS_2, PK_FS_PASS_3, PK_FS_PASS_LAST };

struct pk_load_options {
    bool allow_empty, normalize;
    bool refuse_empty_text; /* even with allow_empty, as llvm-profdata does */
    bool assume_fs;         /* inputs without flags have flow-sensitive discriminators */
    bool partial_merge;     /* refuse a result that would not merge further exactly */
    enum pk_fs_pass fs_pass;
    enum pk_failure_mode failure_mode;
    enum pk_checksum_policy checksum_policy;
    struct pk_read_options read;
};

/* Leaves PROFILE, which starts empty, folded. FIRST gets the info of the first input that loads.
 */
PK_MUST_USE struct pk_error *pk_load(struct pk_profile *profile, struct pk_source *sources,
                                     size_t count, const struct pk_load_options *options,
                                     struct pk_file_info *first, struct pk_log *log);

#endif
