#include "sampleprof/dotted_names.h"

#include "sampleprof/model/usage.h"
#include "sampleprof/transform/transform.h"

void pk_join_dotted_names(struct pk_profile *profile, const char *path, struct pk_log *log)
{
    pk_profile_unpack(profile);
    struct pk_buffer example = {0};
    struct pk_names used = {0};
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        if (usage.roles[name] & ~PK_AS_VTABLE)
            pk_names_intern_verbatim(&used, pk_name_text(&profile->names, name));
    pk_profile_usage_fini(&usage);
    size_t count = pk_profile_join_namesakes(profile, &used, PK_GCC_15_NAMING, &example);
    pk_names_fini(&used);
    if (count)
        pk_log_warning(
            log,
            "%s: GCC before 16 reads a name only up to its first dot, so %s name%s such as "
            "%.*s had to be added to others",
            path, pk_grouped(count).text, pk_plural(count), PK_TEXT_ARGS(pk_buffer_text(&example)));
    pk_buffer_fini(&example);
}
