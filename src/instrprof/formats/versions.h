/*
 * Chooses the indexed version to write. A compiler refuses a version newer than its own. And
 * clang's front end computes its hashes in the way of the profile's version, so that an older or
 * newer label makes them stop matching.
 */
#ifndef PK_INSTRPROF_FORMATS_VERSIONS_H
#define PK_INSTRPROF_FORMATS_VERSIONS_H

#include "instrprof/formats/file.h"

/* What the inputs have said. Starts zeroed. */
struct pk_version_evidence {
    uint32_t least;
    bool has_text, has_newest_raw; /* neither of which tells version 12 from 13 */
};

void pk_note_input_version(struct pk_version_evidence *evidence,
                           const struct pk_instr_file_info *info);
/* The version that the compilers behind the inputs can use. PROFILE has all the inputs' records. */
uint32_t pk_version_for_inputs(struct pk_version_evidence evidence,
                               const struct pk_instr_profile *profile);

/* The version that llvm-profdata writes in this RELEASE of LLVM. */
uint32_t pk_version_of_llvm(uint64_t release);
/* Whether clang's front end hashes and counts alike in both versions. */
bool pk_front_ends_agree(uint32_t a, uint32_t b);

#endif
