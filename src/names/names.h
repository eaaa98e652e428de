/* Interned function names. A zeroed table is empty. */
#ifndef PK_NAMES_NAMES_H
#define PK_NAMES_NAMES_H

#include "base/arena.h"
#include "base/index.h"
#include "base/md5.h"
#include "base/vector.h"

enum { PK_MAX_NAME_BYTES = 1 << 20 };
#define PK_NAME_TOO_LONG "a name is longer than the limit of 1 MiB"

PK_ID_TYPE(pk_name);

struct pk_name_entry {
    struct pk_text text; /* NUL-terminated; the decimal value for a name known only by its MD5 */
    uint64_t md5;        /* set if is_hash, or after pk_names_compute_md5 */
    uint32_t text_hash;
    bool is_hash;
};

struct pk_names {
    PK_VECTOR(struct pk_name_entry) entries;
    size_t hash_count; /* how many are known only by their MD5 */

    struct pk_arena arena;
    char *storage;         /* holds the names that were interned in place; freed with the table */
    struct pk_index index; /* over the first index.count entries; catches up when needed */
    size_t unhashed_count; /* this many entries at the start lack their text_hash */
    size_t md5_count;      /* this many entries are known to have their md5 */
    size_t sorted_count;   /* this many are known to be in name order */
};

/* A name of digits alone that fits 64 bits is taken for a hash. */
pk_name pk_names_intern(struct pk_names *names, struct pk_text text);
/* The same without a copy: TEXT is NUL-terminated, and lies in the table's storage. */
pk_name pk_names_intern_in_place(struct pk_names *names, struct pk_text text);
pk_name pk_names_intern_hash(struct pk_names *names, uint64_t md5);
/* Takes TEXT as it is, even digits. A table gets its names either this way or the others. */
pk_name pk_names_intern_verbatim(struct pk_names *names, struct pk_text text);
/* The name spelt exactly so, or PK_NONE. */
pk_name pk_names_find(struct pk_names *names, struct pk_text text);
/* What pk_names_intern would make of TEXT, which it still points to. */
struct pk_name_entry pk_name_entry_of(struct pk_text text);
/* The same for pk_names_intern_verbatim. */
struct pk_name_entry pk_verbatim_entry_of(struct pk_text text);
/* Sets the IDS of COUNT entries. Far faster than one by one, since their cache misses overlap. */
void pk_names_intern_all(struct pk_names *names, const struct pk_name_entry *entries, size_t count,
                         pk_name *ids);
/* Interns the first COUNT names of OTHER. Returns the new id of each, to be freed. */
pk_name *pk_names_import_first(struct pk_names *names, struct pk_names *other, size_t count);
/* Interns the names of OTHER that are not hashes. */
void pk_names_add_spellings(struct pk_names *names, const struct pk_names *other);
/* Any lookup or import does this when it must. A thread with time to spare may do it sooner. */
void pk_names_hash(struct pk_names *names);
void pk_names_compute_md5(struct pk_names *names, unsigned threads);

/*
 * Renumbers the table in name order: hashes by value, then spellings bytewise. A hash whose
 * spelling is in the table joins it. Returns the new id of each old one, to be freed; NULL if none
 * changed.
 */
pk_name *pk_names_sort(struct pk_names *names, unsigned threads);

/* A map that leaves each of COUNT names as it is, to be freed. */
pk_name *pk_identity_map(size_t count);

void pk_names_fini(struct pk_names *names);

static inline size_t pk_names_count(const struct pk_names *names)
{
    return names->entries.count;
}

static inline pk_name *pk_names_import(struct pk_names *names, struct pk_names *other)
{
    return pk_names_import_first(names, other, pk_names_count(other));
}

/* Valid until the table is released. */
static inline struct pk_text pk_name_text(const struct pk_names *names, pk_name name)
{
    return names->entries.items[name].text;
}

static inline bool pk_name_is_hash(const struct pk_names *names, pk_name name)
{
    return names->entries.items[name].is_hash;
}

/* Computed on the spot unless pk_names_compute_md5 has run. */
static inline uint64_t pk_name_md5(const struct pk_names *names, pk_name name)
{
    const struct pk_name_entry *entry = &names->entries.items[name];
    return entry->is_hash || name < names->md5_count ? entry->md5 : pk_md5(entry->text);
}

#endif
