/* Sums the functions whose names count as one to a compiler. */
#include "sampleprof/transform/transform.h"

size_t pk_profile_join_namesakes(struct pk_profile *profile, const struct pk_names *used,
                                 enum pk_naming naming, struct pk_buffer *example)
{
    size_t count = pk_names_count(used), joined = 0;
    struct pk_names canonical = {0};
    pk_name *groups = pk_alloc(count, sizeof *groups);
    uint32_t *sizes = pk_alloc_zeroed(count, sizeof *sizes);
    for (pk_name name = 0; name < count; name++) {
        struct pk_text text = pk_canonical_name(pk_name_text(used, name), naming);
        groups[name] = pk_names_intern_verbatim(&canonical, text);
        sizes[groups[name]]++;
    }
    pk_name *map = pk_identity_map(pk_names_count(&profile->names) + count);
    for (pk_name name = 0; name < count; name++) {
        struct pk_text text = pk_name_text(used, name),
                       shared = pk_name_text(&canonical, groups[name]);
        if (sizes[groups[name]] == 1 || text.length == shared.length)
            continue;
        if (joined++ == 0)
            pk_put_text(example, text);
        map[pk_names_find(&profile->names, text)] = pk_names_intern(&profile->names, shared);
    }
    if (joined) {
        pk_profile_rename(profile, map);
        pk_profile_settle(profile);
    }
    free(map);
    free(sizes);
    free(groups);
    pk_names_fini(&canonical);
    return joined;
}
