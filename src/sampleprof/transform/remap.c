#include "names/remapping.h"
#include "sampleprof/transform/transform.h"

struct rule {
    struct pk_text old_name, new_name; /* in the profile's names */
};

struct remapping {
    struct pk_names *names;
    PK_VECTOR(struct rule) rules;
};

static void add_rule(void *context, struct pk_text old_name, struct pk_text new_name)
{
    struct remapping *remapping = context;
    struct pk_names *names = remapping->names;
    struct rule *rule = pk_vector_add(&remapping->rules);
    rule->old_name = pk_name_text(names, pk_names_intern(names, old_name));
    rule->new_name = pk_name_text(names, pk_names_intern(names, new_name));
}

/* Settling joins the file's names with their hashes, so MD5 profiles are remapped too. */
static void apply_rules(struct pk_profile *profile, const struct remapping *remapping)
{
    struct pk_names *names = &profile->names;
    pk_profile_settle(profile);
    size_t capacity = pk_names_count(names) + 2 * remapping->rules.count;
    pk_name *map = pk_identity_map(capacity);
    for (size_t i = remapping->rules.count; i-- > 0;) { /* the first rule for a name wins */
        pk_name old_name = pk_names_intern(names, remapping->rules.items[i].old_name);
        map[old_name] = pk_names_intern(names, remapping->rules.items[i].new_name);
    }
    struct pk_origins origins = {0};
    for (pk_name name = 0; profile->origins.lists.count && name < pk_names_count(names); name++)
        pk_origins_add_list(&origins, pk_name_text(names, map[name]),
                            pk_origins_of(&profile->origins, pk_name_text(names, name)));
    pk_origins_fini(&profile->origins);
    profile->origins = origins;
    pk_profile_rename(profile, map);
    pk_profile_settle(profile);
    free(map);
}

struct pk_error *pk_profile_remap(struct pk_profile *profile, const char *path)
{
    struct remapping remapping = {.names = &profile->names};
    struct pk_error *error = pk_read_remapping(path, add_rule, &remapping);
    if (!error)
        apply_rules(profile, &remapping);
    pk_vector_fini(&remapping.rules);
    return error;
}
