#include "address/counts.h"

#include "base/sort.h"

/* Below SPARSE_SLOTS a table fits the cache, so it is kept sparser to save mispredicted probes. */
enum { FIRST_SLOTS = 256, SPARSE_SLOTS = 1 << 17 };

static void place(struct pk_counts *counts, struct pk_count item)
{
    size_t position = pk_counts_hash(item.key[0], item.key[1], item.key[2]);
    while (counts->items[position & counts->mask].count)
        position++;
    counts->items[position & counts->mask] = item;
}

static size_t slot_count(const struct pk_counts *counts)
{
    return counts->items ? counts->mask + 1 : 0;
}

static void grow(struct pk_counts *counts)
{
    struct pk_count *old = counts->items;
    size_t old_slots = slot_count(counts), slots = old ? 2 * old_slots : FIRST_SLOTS;
    counts->items = pk_alloc_cleared(slots, sizeof *counts->items);
    counts->mask = slots - 1;
    for (size_t i = 0; i < old_slots; i++)
        if (old[i].count)
            place(counts, old[i]);
    free(old);
}

void pk_counts_insert(struct pk_counts *counts, struct pk_count item)
{
    size_t slots = slot_count(counts);
    if (!slots || counts->count >= slots / (slots < SPARSE_SLOTS ? 4 : 2))
        grow(counts);
    place(counts, item);
    counts->count++;
}

void pk_counts_absorb(struct pk_counts *counts, struct pk_counts *other)
{
    /* Keys taken in slot order would pile up in a table with fewer slots. */
    if (slot_count(other) > slot_count(counts)) {
        struct pk_counts larger = *other;
        *other = *counts;
        *counts = larger;
    }
    for (size_t i = 0; i < slot_count(other); i++) {
        const struct pk_count *item = &other->items[i];
        if (item->count)
            pk_counts_add(counts, item->key[0], item->key[1], item->key[2], item->count);
    }
    pk_counts_fini(other);
}

PK_ORDER(compare_keys, struct pk_count,
         PK_THEN(PK_RISING(key[0]), PK_THEN(PK_RISING(key[1]), PK_RISING(key[2]))));

void pk_counts_sort(struct pk_counts *counts)
{
    if (!counts->items)
        return;
    for (size_t i = 0, kept = 0; i <= counts->mask; i++)
        if (counts->items[i].count)
            counts->items[kept++] = counts->items[i];
    pk_sort(counts->items, counts->count, sizeof *counts->items, compare_keys);
}

void pk_counts_fini(struct pk_counts *counts)
{
    free(counts->items);
    *counts = (struct pk_counts){0};
}
