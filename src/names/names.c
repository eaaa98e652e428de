#include "names/names.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/sort.h"

enum { MD5_BATCH = 1024 };

static pk_name find(struct pk_names *names, struct pk_text text, uint32_t text_hash)
{
    for (size_t i = names->index.count; i < names->entries.count; i++)
        pk_index_add(&names->index, names->entries.items[i].text_hash, (pk_name)i);
    struct pk_lookup lookup = pk_index_lookup(&names->index, text_hash);
    for (pk_name name; pk_lookup_next(&lookup, &name);)
        if (pk_text_equal(names->entries.items[name].text, text))
            return name;
    return PK_NONE;
}

static uint32_t hash_of(struct pk_text text)
{
    return (uint32_t)pk_hash_bytes(text.start, text.length);
}

static pk_name intern_entry(struct pk_names *names, struct pk_name_entry entry)
{
    pk_name name = find(names, entry.text, entry.text_hash);
    if (name != PK_NONE)
        return name;
    entry.text.start = pk_arena_string(&names->arena, entry.text.start, entry.text.length);
    *pk_vector_add(&names->entries) = entry;
    names->hash_count += entry.is_hash;
    return (pk_name)names->entries.count - 1;
}

pk_name pk_names_intern_hash(struct pk_names *names, uint64_t md5)
{
    char digits[PK_MAX_DECIMAL];
    struct pk_text text = pk_text_between(digits, pk_encode_decimal(digits, md5));
    return intern_entry(names, (struct pk_name_entry){text, md5, hash_of(text), true});
}

pk_name pk_names_intern_verbatim(struct pk_names *names, struct pk_text text)
{
    return intern_entry(names, (struct pk_name_entry){.text = text, .text_hash = hash_of(text)});
}

pk_name pk_names_intern(struct pk_names *names, struct pk_text text)
{
    uint64_t md5;
    if (pk_text_to_u64(text, &md5))
        return pk_names_intern_hash(names, md5);
    return pk_names_intern_verbatim(names, text);
}

pk_name pk_names_find(struct pk_names *names, struct pk_text text)
{
    return find(names, text, hash_of(text));
}

pk_name *pk_names_import(struct pk_names *names, const struct pk_names *other)
{
    pk_name *map = pk_alloc(other->entries.count, sizeof *map);
    for (size_t i = 0; i < other->entries.count; i++)
        map[i] = intern_entry(names, other->entries.items[i]);
    return map;
}

static void hash_range(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct pk_names *names = context;
    for (size_t i = names->md5_count + first; i < names->md5_count + end; i++)
        names->entries.items[i].md5 = pk_name_md5(names, (pk_name)i);
}

void pk_names_compute_md5(struct pk_names *names, unsigned threads)
{
    size_t missing = names->entries.count - names->md5_count;
    pk_parallel_ranges(threads, missing, MD5_BATCH, hash_range, names);
    names->md5_count = names->entries.count;
}

/* An entry and the id that it had. */
struct moved {
    struct pk_text text;
    uint64_t rank; /* the MD5 of a hash, or the first bytes of a spelling */
    pk_name old;
    bool is_hash;
};

static int compare_moved(const void *left, const void *right)
{
    const struct moved *a = left, *b = right;
    if (a->is_hash != b->is_hash)
        return a->is_hash ? -1 : 1;
    return a->rank != b->rank ? PK_COMPARE(a->rank, b->rank) : pk_text_compare(a->text, b->text);
}

static struct moved *sorted_order(const struct pk_names *names, unsigned threads)
{
    struct moved *order = pk_alloc(names->entries.count, sizeof *order);
    for (size_t i = 0; i < names->entries.count; i++) {
        const struct pk_name_entry *entry = &names->entries.items[i];
        uint64_t prefix = 0;
        memcpy(&prefix, entry->text.start, PK_MIN(sizeof prefix, entry->text.length));
        uint64_t rank = entry->is_hash ? entry->md5 : be64toh(prefix);
        order[i] = (struct moved){entry->text, rank, (pk_name)i, entry->is_hash};
    }
    pk_sort_in_parallel(order, names->entries.count, sizeof *order, compare_moved, threads);
    return order;
}

/* Sets SPELLING[hash] to the first name in ORDER with that MD5, where there is one. */
static void find_spellings(struct pk_names *names, const struct moved *order, pk_name *spelling,
                           unsigned threads)
{
    pk_names_compute_md5(names, threads);
    const struct pk_name_entry *entries = names->entries.items;
    struct pk_index hashes = {0};
    for (size_t i = 0; i < names->hash_count; i++)
        pk_index_add(&hashes, (uint32_t)order[i].rank, order[i].old);
    for (size_t i = names->hash_count; i < names->entries.count; i++) {
        uint64_t md5 = entries[order[i].old].md5;
        struct pk_lookup lookup = pk_index_lookup(&hashes, (uint32_t)md5);
        for (pk_name hash; pk_lookup_next(&lookup, &hash);)
            if (entries[hash].md5 == md5 && spelling[hash] == PK_NONE)
                spelling[hash] = order[i].old;
    }
    pk_index_fini(&hashes);
}

pk_name *pk_names_sort(struct pk_names *names, unsigned threads)
{
    size_t count = names->entries.count, kept = 0;
    if (names->sorted_count == count)
        return NULL;
    struct moved *order = sorted_order(names, threads);
    pk_name *spelling = memset(pk_alloc(count, sizeof *spelling), 0xff, count * sizeof *spelling);
    if (names->hash_count > 0 && names->hash_count < count)
        find_spellings(names, order, spelling, threads);

    pk_name *map = pk_alloc(count, sizeof *map);
    struct pk_name_entry *entries = pk_alloc(names->entries.capacity, sizeof *entries);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        pk_name old = order[i].old;
        changed |= old != i || spelling[old] != PK_NONE;
        if (spelling[old] == PK_NONE) {
            map[old] = (pk_name)kept;
            entries[kept++] = names->entries.items[old];
        }
    }
    for (size_t old = 0; old < count; old++)
        if (spelling[old] != PK_NONE)
            map[old] = map[spelling[old]];
    free(spelling);
    free(order);

    free(names->entries.items);
    names->entries.items = entries;
    names->entries.count = names->sorted_count = kept;
    names->hash_count -= count - kept;
    names->md5_count = names->md5_count == count ? kept : 0;
    if (changed) {
        pk_index_fini(&names->index);
        return map;
    }
    free(map);
    return NULL;
}

void pk_names_fini(struct pk_names *names)
{
    pk_vector_fini(&names->entries);
    pk_arena_fini(&names->arena);
    pk_index_fini(&names->index);
    *names = (struct pk_names){0};
}
