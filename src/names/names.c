#include "names/names.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/text_sort.h"

enum { MD5_BATCH = 1024 };
/* How many lookups ahead a slot of the index is fetched, then its entry, and then the text. */
enum { SLOT_AHEAD = 12, ENTRY_AHEAD = 8, TEXT_AHEAD = 4 };

static uint32_t hash_of(struct pk_text text)
{
    return (uint32_t)pk_hash_bytes(text.start, text.length);
}

void pk_names_hash(struct pk_names *names)
{
    for (size_t i = 0; i < names->unhashed_count; i++)
        names->entries.items[i].text_hash = hash_of(names->entries.items[i].text);
    names->unhashed_count = 0;
}

static void update_index(struct pk_names *names)
{
    pk_names_hash(names);
    const struct pk_name_entry *entries = names->entries.items;
    size_t count = names->entries.count;
    pk_index_reserve(&names->index, count);
    for (size_t i = names->index.count; i < count; i++) {
        pk_index_prefetch(&names->index, entries[PK_MIN(i + SLOT_AHEAD, count - 1)].text_hash);
        pk_index_add(&names->index, entries[i].text_hash, (pk_name)i);
    }
}

PK_INLINE pk_name find(struct pk_names *names, struct pk_text text, uint32_t text_hash)
{
    if (names->index.count < names->entries.count)
        update_index(names);
    struct pk_lookup lookup = pk_index_lookup(&names->index, text_hash);
    for (pk_name name; pk_lookup_next(&lookup, &name);)
        if (pk_text_equal(names->entries.items[name].text, text))
            return name;
    return PK_NONE;
}

/* Files list their names in order, and a table that is filled so needs no index and no sorting. */
static bool keeps_order(const struct pk_names *names, const struct pk_name_entry *entry)
{
    size_t count = names->entries.count;
    if (names->sorted_count < count || entry->is_hash || names->hash_count)
        return false;
    return !count || pk_text_compare(names->entries.items[count - 1].text, entry->text) < 0;
}

PK_INLINE pk_name append(struct pk_names *names, struct pk_name_entry entry, bool copies)
{
    if (copies)
        entry.text.start = pk_arena_string(&names->arena, entry.text.start, entry.text.length);
    *pk_vector_add(&names->entries) = entry;
    names->hash_count += entry.is_hash;
    return (pk_name)names->entries.count - 1;
}

PK_INLINE pk_name intern_entry(struct pk_names *names, struct pk_name_entry entry, bool copies)
{
    if (keeps_order(names, &entry)) {
        names->sorted_count++;
    } else {
        pk_name name = find(names, entry.text, entry.text_hash);
        if (name != PK_NONE)
            return name;
    }
    return append(names, entry, copies);
}

static pk_name intern_copy(struct pk_names *names, struct pk_name_entry entry)
{
    return intern_entry(names, entry, true);
}

struct pk_name_entry pk_name_entry_of(struct pk_text text)
{
    uint64_t md5 = 0;
    bool is_hash = text.length && pk_is_digit(text.start[0]) && pk_text_to_u64(text, &md5);
    while (is_hash && text.length > 1 && text.start[0] == '0')
        text = pk_text_between(text.start + 1, pk_text_end(text));
    return (struct pk_name_entry){text, is_hash ? md5 : 0, hash_of(text), is_hash};
}

struct pk_name_entry pk_verbatim_entry_of(struct pk_text text)
{
    return (struct pk_name_entry){.text = text, .text_hash = hash_of(text)};
}

pk_name pk_names_intern(struct pk_names *names, struct pk_text text)
{
    return intern_copy(names, pk_name_entry_of(text));
}

pk_name pk_names_intern_in_place(struct pk_names *names, struct pk_text text)
{
    struct pk_name_entry unhashed = {.text = text};
    if (names->unhashed_count < names->entries.count || names->index.count || !text.length ||
        pk_is_digit(text.start[0]) || !keeps_order(names, &unhashed))
        return intern_entry(names, pk_name_entry_of(text), false);
    names->sorted_count++;
    names->unhashed_count++;
    return append(names, unhashed, false);
}

pk_name pk_names_intern_hash(struct pk_names *names, uint64_t md5)
{
    char digits[PK_MAX_DECIMAL];
    struct pk_text text = pk_text_between(digits, pk_encode_decimal(digits, md5));
    return intern_copy(names, (struct pk_name_entry){text, md5, hash_of(text), true});
}

pk_name pk_names_intern_verbatim(struct pk_names *names, struct pk_text text)
{
    return intern_copy(names, pk_verbatim_entry_of(text));
}

pk_name pk_names_find(struct pk_names *names, struct pk_text text)
{
    return find(names, text, hash_of(text));
}

/* The name that a lookup of WANTED will probably end at, or PK_NONE. Starts to fetch its entry. */
PK_INLINE pk_name guess(const struct pk_names *names, const struct pk_name_entry *wanted)
{
    struct pk_lookup lookup = pk_index_lookup(&names->index, wanted->text_hash);
    pk_name name;
    if (!pk_lookup_next(&lookup, &name))
        return PK_NONE;
    __builtin_prefetch(&names->entries.items[name]);
    return name;
}

/* IDS holds the guesses until each is confirmed. */
void pk_names_intern_all(struct pk_names *names, const struct pk_name_entry *entries, size_t count,
                         pk_name *ids)
{
    for (size_t i = 0; i < count + SLOT_AHEAD; i++) {
        /* Early on, these subtractions wrap around, and so fail the tests against COUNT. */
        size_t to_guess = i - (SLOT_AHEAD - ENTRY_AHEAD), to_read = i - (SLOT_AHEAD - TEXT_AHEAD);
        size_t due = i - SLOT_AHEAD;
        if (i < count)
            pk_index_prefetch(&names->index, entries[i].text_hash);
        if (to_guess < count)
            ids[to_guess] = guess(names, &entries[to_guess]);
        if (to_read < count && ids[to_read] != PK_NONE)
            pk_text_prefetch(pk_name_text(names, ids[to_read]));
        if (due < count && (ids[due] == PK_NONE ||
                            !pk_text_equal(pk_name_text(names, ids[due]), entries[due].text)))
            ids[due] = intern_entry(names, entries[due], true);
    }
}

static bool is_sorted_by_text(const struct pk_names *names, size_t count)
{
    return names->sorted_count >= count && !names->hash_count;
}

/* Walks two sorted tables in step, which needs no index. */
static void import_sorted(struct pk_names *names, const struct pk_name_entry *entries, size_t count,
                          pk_name *map)
{
    size_t own = 0, own_count = names->entries.count;
    for (size_t i = 0; i < count; i++) {
        int order = 1;
        while (own < own_count &&
               (order = pk_text_compare(names->entries.items[own].text, entries[i].text)) < 0)
            own++;
        map[i] = order == 0 ? (pk_name)own++ : append(names, entries[i], true);
    }
}

pk_name *pk_names_import_first(struct pk_names *names, struct pk_names *other, size_t count)
{
    pk_name *map = pk_alloc(count, sizeof *map);
    size_t own_count = names->entries.count;
    bool is_walk_short = own_count && own_count / 4 < count;
    if (is_walk_short && is_sorted_by_text(names, own_count) && is_sorted_by_text(other, count))
        import_sorted(names, other->entries.items, count, map);
    else {
        pk_names_hash(other);
        pk_names_intern_all(names, other->entries.items, count, map);
    }
    return map;
}

void pk_names_add_spellings(struct pk_names *names, const struct pk_names *other)
{
    enum { BATCH = 256 };
    struct pk_name_entry batch[BATCH];
    pk_name ids[BATCH];
    pk_vector_reserve(&names->entries, other->entries.count);
    pk_index_reserve(&names->index, names->entries.count + other->entries.count);
    for (pk_name name = 0; name < other->entries.count;) {
        size_t count = 0;
        for (; name < other->entries.count && count < BATCH; name++)
            if (!pk_name_is_hash(other, name))
                batch[count++] = pk_name_entry_of(pk_name_text(other, name));
        pk_names_intern_all(names, batch, count, ids);
    }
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

struct spellings {
    const struct pk_names *names;
    pk_name *ids;
};

static struct pk_text spelling_at(const void *context, size_t index)
{
    const struct spellings *spellings = context;
    return pk_name_text(spellings->names, spellings->ids[index]);
}

/* The ids in name order, to be freed. */
static pk_name *sorted_order(const struct pk_names *names, unsigned threads)
{
    size_t count = names->entries.count, hash_count = 0, spelt = 0;
    struct pk_sort_key *hashes = pk_alloc(names->hash_count, sizeof *hashes);
    struct spellings spellings = {names, pk_alloc(count - names->hash_count, sizeof(pk_name))};
    for (pk_name name = 0; name < count; name++) {
        if (pk_name_is_hash(names, name))
            hashes[hash_count++] = (struct pk_sort_key){names->entries.items[name].md5, 0, name};
        else
            spellings.ids[spelt++] = name;
    }
    pk_sort_keys(hashes, hash_count);
    uint32_t *by_text = pk_text_order(spelt, spelling_at, &spellings, threads);
    pk_name *order = pk_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i < hash_count ? hashes[i].index : spellings.ids[by_text[i - hash_count]];
    free(by_text);
    free(spellings.ids);
    free(hashes);
    return order;
}

/* The same for a table without hashes, of which only a short tail is out of order. */
static pk_name *merged_order(const struct pk_names *names, unsigned threads)
{
    size_t count = names->entries.count, sorted = names->sorted_count;
    struct spellings tail = {names, pk_alloc(count - sorted, sizeof(pk_name))};
    for (size_t name = sorted; name < count; name++)
        tail.ids[name - sorted] = (pk_name)name;
    uint32_t *by_text = pk_text_order(count - sorted, spelling_at, &tail, threads);
    pk_name *order = pk_alloc(count, sizeof *order);
    for (size_t early = 0, late = 0; early + late < count;) {
        bool is_late =
            early == sorted ||
            (sorted + late < count && pk_text_compare(spelling_at(&tail, by_text[late]),
                                                      pk_name_text(names, (pk_name)early)) < 0);
        order[early + late] = is_late ? tail.ids[by_text[late]] : (pk_name)early;
        late += is_late;
        early += !is_late;
    }
    free(by_text);
    free(tail.ids);
    return order;
}

/* Sets SPELLING[hash] to the first name in ORDER with that MD5, where there is one. */
static void find_spellings(struct pk_names *names, const pk_name *order, pk_name *spelling,
                           unsigned threads)
{
    pk_names_compute_md5(names, threads);
    const struct pk_name_entry *entries = names->entries.items;
    struct pk_index hashes = {0};
    pk_index_reserve(&hashes, names->hash_count);
    for (size_t i = 0; i < names->hash_count; i++)
        pk_index_add(&hashes, (uint32_t)entries[order[i]].md5, order[i]);
    for (size_t i = names->hash_count; i < names->entries.count; i++) {
        uint64_t md5 = entries[order[i]].md5;
        pk_index_prefetch(
            &hashes,
            (uint32_t)entries[order[PK_MIN(i + SLOT_AHEAD, names->entries.count - 1)]].md5);
        struct pk_lookup lookup = pk_index_lookup(&hashes, (uint32_t)md5);
        for (pk_name hash; pk_lookup_next(&lookup, &hash);)
            if (entries[hash].md5 == md5 && spelling[hash] == PK_NONE)
                spelling[hash] = order[i];
    }
    pk_index_fini(&hashes);
}

pk_name *pk_names_sort(struct pk_names *names, unsigned threads)
{
    size_t count = names->entries.count, kept = 0;
    if (names->sorted_count == count)
        return NULL;
    pk_names_hash(names);
    bool has_short_tail = !names->hash_count && names->sorted_count > count / 2;
    pk_name *order = (has_short_tail ? merged_order : sorted_order)(names, threads);
    pk_name *spelling = memset(pk_alloc(count, sizeof *spelling), 0xff, count * sizeof *spelling);
    if (names->hash_count > 0 && names->hash_count < count)
        find_spellings(names, order, spelling, threads);

    pk_name *map = pk_alloc(count, sizeof *map);
    struct pk_name_entry *entries = pk_alloc(names->entries.capacity, sizeof *entries);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        pk_name old = order[i];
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

pk_name *pk_identity_map(size_t count)
{
    pk_name *map = pk_alloc(count, sizeof *map);
    for (pk_name name = 0; name < count; name++)
        map[name] = name;
    return map;
}

void pk_names_fini(struct pk_names *names)
{
    pk_vector_fini(&names->entries);
    pk_arena_fini(&names->arena);
    free(names->storage);
    pk_index_fini(&names->index);
    *names = (struct pk_names){0};
}
