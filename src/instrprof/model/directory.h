/* Finds the names that values and traces mention by their hashes. */
#ifndef PK_INSTRPROF_MODEL_DIRECTORY_H
#define PK_INSTRPROF_MODEL_DIRECTORY_H

#include "instrprof/model/profile.h"

/* What llvm-profdata's text has in the place of a name that is not known. */
#define PK_EXTERNAL_SYMBOL "** External Symbol **"

/* Threads may share a directory. The profile's records must not move while it is in use. */
struct pk_name_directory {
    const struct pk_instr_profile *profile;
    struct pk_index index; /* of one record for each name; empty if nothing mentions a name */
};

struct pk_name_directory pk_name_directory_of(const struct pk_instr_profile *profile);
/* The same for looking up any name, whether or not something mentions it. */
struct pk_name_directory pk_whole_name_directory_of(const struct pk_instr_profile *profile);
void pk_name_directory_fini(struct pk_name_directory *directory);

/* A record whose name has this HASH, or NULL. In a settled profile, it is the first. */
const struct pk_instr_record *pk_directory_record(const struct pk_name_directory *directory,
                                                  uint64_t hash);
/* The same for many HASHES, but far quicker. Sets FOUND to the index of each record, or PK_NONE. */
void pk_directory_find_all(const struct pk_name_directory *directory, const uint64_t *hashes,
                           size_t count, uint32_t *found);
/* The function or vtable with this HASH, NUL-terminated. Empty if the profile does not spell it. */
struct pk_text pk_directory_name(const struct pk_name_directory *directory, uint64_t hash);

typedef PK_VECTOR(uint64_t) pk_hashes;

/* Appends the hashes of the call targets and vtables of RECORD. */
void pk_list_mentioned(pk_hashes *hashes, const struct pk_instr_record *record);
/* Fetches what spelling the HASHES will need, far faster than each lookup would. */
void pk_directory_prefetch(const struct pk_name_directory *directory, const pk_hashes *hashes);
/* How many of the HASHES, other than 0, it does not spell. */
size_t pk_directory_count_unknown(const struct pk_name_directory *directory, const uint64_t *hashes,
                                  size_t count);

#endif
