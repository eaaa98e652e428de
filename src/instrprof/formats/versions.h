/*
 * Chooses the indexed version to write. A compiler refuses a version newer than its own. And
 * clang's front end computes its hashes in the way of the profile's version, so that an older or
 * newer label makes them stop matching.
 *
 * A raw version spans several releases. LLVM 22 changed the front end's hashes and kept raw version
 * 10, so only a program's hashes tell whether it needs version 12 or 13.
 */
#ifndef PK_INSTRPROF_FORMATS_VERSIONS_H
#define PK_INSTRPROF_FORMATS_VERSIONS_H

#include "instrprof/formats/file.h"

/* What the RECORDS of one front-end program say. */
enum pk_hash_sign pk_hash_sign_of(const pk_instr_records *records);

/* What an input needs. INFO has the sign of its hashes, if that can matter. */
struct pk_version_need pk_version_need_of(const struct pk_instr_file_info *info);

static inline void pk_add_version_need(struct pk_version_need *sum, struct pk_version_need need)
{
    *sum =
        (struct pk_version_need){PK_MAX(sum->least, need.least), PK_MAX(sum->likely, need.likely)};
}

/* The version that llvm-profdata writes in this RELEASE of LLVM. */
uint32_t pk_version_of_llvm(uint64_t release);

/* Whether clang would ignore functions of PROFILE, which has this NEED, under VERSION. */
bool pk_changes_hashes(const struct pk_instr_profile *profile, struct pk_version_need need,
                       uint32_t version);

#endif
