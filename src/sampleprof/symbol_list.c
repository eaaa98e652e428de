#include "sampleprof/symbol_list.h"

#include "base/lines.h"
#include "base/table.h"
#include "sampleprof/model/usage.h"

struct hashed_name {
    uint64_t key;
    pk_name id;
};

/* Finds the names of a table by their MD5. That takes hashing them all, so it is put off. */
struct finder {
    struct pk_names *names;
    unsigned threads;
    PK_TABLE(struct hashed_name) by_md5;
};

static pk_name find_by_md5(struct finder *finder, uint64_t md5)
{
    size_t count = finder->by_md5.count ? 0 : pk_names_count(finder->names);
    if (count)
        pk_names_compute_md5(finder->names, finder->threads);
    for (pk_name id = 0; id < count; id++) {
        struct hashed_name name = {pk_name_md5(finder->names, id), id};
        if (pk_table_find(&finder->by_md5, &name.key) == PK_NONE)
            (void)pk_table_add(&finder->by_md5, name);
    }
    uint32_t found = pk_table_find(&finder->by_md5, &md5);
    return found == PK_NONE ? PK_NONE : pk_vector_at(&finder->by_md5, found)->id;
}

static pk_name find(struct finder *finder, const struct pk_name_entry *name)
{
    return name->is_hash ? find_by_md5(finder, name->md5)
                         : pk_names_find(finder->names, name->text);
}

void pk_list_mentions(pk_mentions *mentions, const struct pk_profile *profile)
{
    if (mentions->count || !pk_names_count(&profile->symbols))
        return;
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    for (pk_name id = 0; id < pk_names_count(&profile->names); id++)
        if (usage.roles[id])
            *pk_vector_add(mentions) = (struct pk_mention){profile->names.entries.items[id], id,
                                                           usage.roles[id] & PK_AS_FUNCTION};
    pk_profile_usage_fini(&usage);
}

/* Few edits renumber the names. */
static bool is_lost(const struct pk_mention *mention, struct finder *names,
                    const struct pk_profile_usage *usage)
{
    pk_name id = mention->id;
    if (id >= pk_names_count(names->names) ||
        pk_name_text(names->names, id).start != mention->name.text.start)
        id = find(names, &mention->name);
    return id == PK_NONE ||
           !(usage->roles[id] & (mention->has_record ? PK_AS_FUNCTION : UINT8_MAX));
}

static void remove_symbols(struct pk_profile *profile, const bool *leaves)
{
    struct pk_names kept = {0};
    for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++)
        if (!leaves[symbol])
            pk_names_intern_verbatim(&kept, pk_name_text(&profile->symbols, symbol));
    pk_names_fini(&profile->symbols);
    profile->symbols = kept;
}

bool pk_prune_symbol_list(struct pk_profile *profile, const pk_mentions *before)
{
    if (!before->count)
        return false;
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    struct finder names = {&profile->names, .threads = profile->threads},
                  symbols = {&profile->symbols, .threads = profile->threads};
    bool *leaves = pk_alloc_zeroed(pk_names_count(&profile->symbols), sizeof *leaves),
         changes = false;
    for (const struct pk_mention *mention = before->items; mention < before->items + before->count;
         mention++) {
        pk_name symbol =
            is_lost(mention, &names, &usage) ? find(&symbols, &mention->name) : PK_NONE;
        if (symbol != PK_NONE)
            leaves[symbol] = changes = true;
    }
    if (changes)
        remove_symbols(profile, leaves);
    free(leaves);
    pk_table_fini(&names.by_md5);
    pk_table_fini(&symbols.by_md5);
    pk_profile_usage_fini(&usage);
    return changes;
}

static struct pk_error *add_symbol(void *symbols, struct pk_text line)
{
    if (line.length > PK_MAX_NAME_BYTES)
        return pk_fail(PK_NAME_TOO_LONG);
    pk_names_intern_verbatim(symbols, line);
    return NULL;
}

struct pk_error *pk_read_symbol_list(struct pk_profile *profile, const char *path)
{
    return pk_read_list_file(path, add_symbol, &profile->symbols);
}
