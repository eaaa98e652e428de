/*
 * While profiles are added, a function is known by its name without a number, and by the key of its
 * source file. So one static function meets itself in every input, whatever its number is there,
 * and stays apart from its namesakes.
 */
#include "base/table.h"
#include "sampleprof/model/profile.h"

static bool can_have_keys(const struct pk_profile *profile)
{
    return !(profile->flags & (PK_PROBES | PK_CONTEXTS));
}

void pk_profile_key_by_origins(struct pk_profile *profile, struct pk_origins *spelt)
{
    if (!spelt->lists.count)
        return;
    struct pk_names *names = &profile->names;
    size_t count = pk_names_count(names);
    struct pk_function **records = pk_alloc_zeroed(count, sizeof(struct pk_function *));
    for (size_t i = 0; can_have_keys(profile) && i < profile->functions.count; i++)
        records[profile->functions.items[i].name] = &profile->functions.items[i];
    pk_name *map = pk_identity_map(2 * count);
    for (pk_name name = 0; name < count; name++) {
        struct pk_text text = pk_name_text(names, name);
        pk_origin_list list = pk_origins_of(spelt, text);
        struct pk_origin joint = pk_joint_origin(list);
        if (joint.path.length) {
            text = pk_name_without_number(text);
            map[name] = pk_names_intern(names, text);
        }
        if (records[name]) {
            records[name]->file_key = pk_file_key(joint.path);
            pk_origins_add(&profile->origins, text, joint);
        } else {
            pk_origins_add_list(&profile->origins, text, list);
        }
    }
    pk_profile_rename(profile, map);
    free(map);
    free((void *)records);
}

/* What the records of one name are. */
struct namesakes {
    uint32_t with_file, numbered;
    bool has_one_without;
};

struct numbering {
    struct pk_profile *profile;
    struct pk_origins settled;
    struct namesakes *namesakes; /* by name */
    bool keeps_apart;
    struct pk_buffer spelling;
};

static void rename_function(struct pk_profile *profile, struct pk_function *function,
                            struct pk_text name)
{
    function->name = pk_names_intern(&profile->names, name);
    function->context = pk_contexts_intern(&profile->contexts, PK_NONE, 0, function->name);
}

/* A name's records come in the order of their files. Returns whether FUNCTION loses its file. */
static bool settle_function(struct numbering *numbering, struct pk_function *function,
                            struct pk_origin origin)
{
    struct pk_profile *profile = numbering->profile;
    struct namesakes *namesakes = &numbering->namesakes[function->name];
    struct pk_text name = pk_name_text(&profile->names, function->name);
    bool is_mixed = namesakes->has_one_without;
    bool joins = is_mixed && !numbering->keeps_apart,
         loses_file = joins && namesakes->with_file > 1 && origin.path.length;
    if (origin.path.length && !joins && namesakes->with_file + is_mixed > 1) {
        numbering->spelling.size = 0;
        pk_put_numbered_name(&numbering->spelling, name, namesakes->numbered++);
        name = pk_buffer_text(&numbering->spelling);
        rename_function(profile, function, name);
    }
    if (loses_file)
        origin.path.length = 0;
    pk_origins_add(&numbering->settled, name, origin);
    return loses_file;
}

struct keyed_function {
    struct {
        uint64_t name, file;
    } key;
};

size_t pk_profile_settle_origins(struct pk_profile *profile, bool keeps_apart)
{
    struct pk_origins *origins = &profile->origins;
    if (!can_have_keys(profile))
        pk_origins_fini(origins);
    if (!origins->lists.count)
        return 0;
    size_t count = pk_names_count(&profile->names), joined = 0;
    struct numbering numbering = {profile,
                                  .namesakes = pk_alloc_zeroed(count, sizeof(struct namesakes)),
                                  .keeps_apart = keeps_apart};
    /* The ids are those of the profile's functions. */
    PK_TABLE(struct keyed_function) functions = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        (void)pk_table_add(&functions,
                           ((struct keyed_function){{function->name, function->file_key}}));
        numbering.namesakes[function->name].with_file += function->file_key != 0;
        numbering.namesakes[function->name].has_one_without |= !function->file_key;
        function->file_key = 0;
    }
    for (pk_name name = 0; name < count; name++) {
        struct pk_text text = pk_name_text(&profile->names, name);
        pk_origin_list list = pk_origins_of(origins, text);
        if (!numbering.namesakes[name].with_file && !numbering.namesakes[name].has_one_without)
            pk_origins_add_list(&numbering.settled, text, list);
        for (size_t i = 0; i < list.count; i++) {
            struct keyed_function wanted = {{name, pk_file_key(list.items[i].path)}};
            uint32_t id = pk_table_find(&functions, &wanted.key);
            if (id != PK_NONE)
                joined += settle_function(&numbering, &profile->functions.items[id], list.items[i]);
        }
    }
    pk_origins_fini(origins);
    *origins = numbering.settled;
    pk_table_fini(&functions);
    pk_buffer_fini(&numbering.spelling);
    free(numbering.namesakes);
    pk_profile_settle(profile);
    return joined;
}

size_t pk_profile_drop_origins(struct pk_profile *profile)
{
    size_t count = 0;
    if (!profile->origins.lists.count)
        return count;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        struct pk_text name = pk_name_text(&profile->names, function->name);
        pk_origin_list list = pk_origins_of(&profile->origins, name);
        count += list.count > 0;
        if (pk_joint_origin(list).path.length)
            rename_function(profile, function, pk_name_without_number(name));
    }
    pk_origins_fini(&profile->origins);
    pk_profile_settle(profile);
    return count;
}
