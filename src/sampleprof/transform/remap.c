#include "base/lines.h"
#include "sampleprof/transform/transform.h"

struct rule {
    struct pk_text old_name, new_name; /* in the profile's names */
};

struct remapping {
    struct pk_names *names;
    PK_VECTOR(struct rule) rules;
};

static struct pk_error *add_rule(void *context, struct pk_text line)
{
    struct remapping *remapping = context;
    struct pk_text old_name = {line.start, strcspn(line.start, " \t")};
    struct pk_text new_name =
        pk_text_trim(pk_text_between(pk_text_end(old_name), pk_text_end(line)));
    if (new_name.length == 0 || strpbrk(new_name.start, " \t"))
        return pk_fail("expected two names, OLD NEW");
    if (new_name.length > PK_MAX_NAME_BYTES)
        return pk_fail(PK_NAME_TOO_LONG);
    struct pk_names *names = remapping->names;
    struct rule *rule = pk_vector_add(&remapping->rules);
    rule->old_name = pk_name_text(names, pk_names_intern(names, old_name));
    rule->new_name = pk_name_text(names, pk_names_intern(names, new_name));
    return NULL;
}

/* Settling joins the file's names with their hashes, so MD5 profiles are remapped too. */
static void apply_rules(struct pk_profile *profile, const struct remapping *remapping)
{
    struct pk_names *names = &profile->names;
    pk_profile_settle(profile);
    size_t capacity = pk_names_count(names) + 2 * remapping->rules.count;
    pk_name *map = pk_alloc(capacity, sizeof *map);
    for (pk_name name = 0; name < capacity; name++)
        map[name] = name;
    for (size_t i = remapping->rules.count; i-- > 0;) { /* the first rule for a name wins */
        pk_name old_name = pk_names_intern(names, remapping->rules.items[i].old_name);
        map[old_name] = pk_names_intern(names, remapping->rules.items[i].new_name);
    }
    pk_profile_rename(profile, map);
    pk_profile_settle(profile);
    free(map);
}

struct pk_error *pk_profile_remap(struct pk_profile *profile, const char *path)
{
    struct remapping remapping = {.names = &profile->names};
    struct pk_error *error = pk_read_list_file(path, add_rule, &remapping);
    if (!error)
        apply_rules(profile, &remapping);
    pk_vector_fini(&remapping.rules);
    return error;
}
