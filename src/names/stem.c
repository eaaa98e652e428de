#include "names/stem.h"

#include "base/index.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/vector.h"
#include "names/canonical.h"
#include "names/demangle.h"
#include "names/itanium.h"
#include "names/local_name.h"
#include "names/rust.h"

/*
 * Each crate that uses a generic function may have a copy, whose name ends in that crate: "Cs", its
 * hash, "_", and its name after the length. Returns what follows the hash, or nothing.
 */
static struct pk_text instantiating_crate(struct pk_text name)
{
    const char *end = pk_text_end(name), *at = name.start;
    for (const char *next; (next = pk_text_find(pk_text_between(at, end), "Cs"));) {
        at = next + 2;
        const char *mark = memchr(at, '_', (size_t)(end - at)), *crate = mark ? mark + 1 : end;
        uint64_t length;
        if (mark && pk_scan_decimal(&crate, end, &length) && length == (size_t)(end - crate))
            return pk_text_between(mark, end);
    }
    return pk_text_of("");
}

/*
 * The hashes in a name of Rust's newer mangling vary in length, and the name refers to its own
 * parts by position. So only the demangled form, which has no hashes, stays the same.
 */
void pk_put_stem(struct pk_buffer *out, struct pk_text name)
{
    struct pk_text symbol = pk_name_without_file(name), bare = pk_name_without_suffix(symbol);
    char *demangled = pk_is_rust_name(bare) ? pk_demangle(symbol.start) : NULL;
    pk_put_text(out, pk_text_between(name.start, symbol.start));
    if (demangled) {
        pk_put_string(out, demangled);
        pk_put_text(out, instantiating_crate(bare));
    } else {
        pk_put_without_abi_tags(out, bare);
    }
    free(demangled);
}

struct hashing {
    const struct pk_compared_name *names;
    struct pk_sort_key *keys;
};

static void hash_stems(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct hashing *hashing = context;
    enum { AHEAD = 4 };
    struct pk_buffer stem = {0};
    for (struct pk_sort_key *key = hashing->keys + first; key < hashing->keys + end; key++) {
        if (key + AHEAD < hashing->keys + end)
            pk_text_prefetch(hashing->names[key[AHEAD].index].text);
        stem.size = 0;
        pk_put_stem(&stem, hashing->names[key->index].text);
        key->major = pk_hash_bytes(pk_buffer_text(&stem).start, stem.size);
    }
    pk_buffer_fini(&stem);
}

/* The successor is the first in name order, among the new names if there are any. */
static void join(struct pk_compared_name *names, const struct pk_sort_key *keys, size_t count)
{
    uint32_t successor = keys->index;
    for (size_t i = 1; i < count && keys[i].minor == keys->minor; i++)
        if (pk_text_compare(names[keys[i].index].text, names[successor].text) < 0)
            successor = keys[i].index;
    for (size_t i = 0; i < count; i++)
        if (keys[i].index != successor)
            names[keys[i].index].successor = successor;
}

size_t pk_find_successors(struct pk_compared_name *names, size_t count, bool joins_all,
                          unsigned threads)
{
    enum { BATCH = 128 };
    PK_VECTOR(struct pk_sort_key) keys = {0}; /* by the hash of the stem, and new names first */
    unsigned users = 0;
    for (uint32_t i = 0; i < count; i++) {
        names[i].successor = PK_NONE;
        if (!names[i].users || (names[i].users == (PK_IN_OLD | PK_IN_NEW) && !joins_all))
            continue;
        users |= names[i].users;
        *pk_vector_add(&keys) =
            (struct pk_sort_key){.minor = !(names[i].users & PK_IN_NEW), .index = i};
    }
    if (users != (PK_IN_OLD | PK_IN_NEW))
        keys.count = 0;
    pk_parallel_ranges(threads, keys.count, BATCH, hash_stems,
                       &(struct hashing){names, keys.items});
    pk_sort_keys(keys.items, keys.count);

    size_t found = 0;
    for (size_t first = 0, end = 0; first < keys.count; first = end) {
        while (++end < keys.count && keys.items[end].major == keys.items[first].major)
            continue;
        bool has_both = keys.items[first].minor != keys.items[end - 1].minor;
        if (has_both || joins_all) {
            join(names, keys.items + first, end - first);
            found += end - first - 1;
        }
    }
    pk_vector_fini(&keys);
    return found;
}
