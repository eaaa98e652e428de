#include "sampleprof/restore_names.h"

#include "sampleprof/model/usage.h"

void pk_profile_restore_names(struct pk_profile *profile, const struct pk_names *known,
                              struct pk_log *log)
{
    for (pk_name name = 0; name < pk_names_count(known); name++)
        if (!pk_name_is_hash(known, name))
            pk_names_intern(&profile->names, pk_name_text(known, name));
    pk_profile_settle(profile); /* which joins each hash to its name */

    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    uint64_t used = 0, unknown = 0;
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++) {
        used += usage.roles[name] != 0;
        unknown += usage.roles[name] && pk_name_is_hash(&profile->names, name);
    }
    pk_profile_usage_fini(&usage);
    if (unknown) {
        pk_log_warning(
            log, "--names-from: %s of %s names stay unknown, so the profile keeps its MD5 names",
            pk_grouped(unknown).text, pk_grouped(used).text);
    } else {
        pk_log_verbose(log, "--names-from: all %s names are known", pk_grouped(used).text);
        profile->flags &= ~(unsigned)(PK_MD5 | PK_HASHED_UNIQ);
    }
}
