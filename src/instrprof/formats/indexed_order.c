#include "instrprof/formats/indexed_order.h"

#include "base/index.h"

enum { FIRST_CHAINS = 64, FEW_SLOTS = 4, MORE_SLOTS = 64, MAX_DOUBLINGS = 64, RADIX_BITS = 11 };

size_t pk_bucket_count_for(size_t name_count)
{
    size_t count = 1;
    while (name_count > 2 && count <= name_count * 4 / 3)
        count *= 2;
    return count;
}

/* A name, and the low bits of its hash. */
struct entry {
    uint32_t bits, name;
};

/* A stable sort by the bucket among BUCKET_COUNT. Each pass writes to few enough places for the
 * cache. */
static void sort_by_bucket(struct entry **entries, size_t count, size_t bucket_count)
{
    struct entry *from = *entries, *to = pk_alloc(count, sizeof *to);
    for (unsigned shift = 0; (bucket_count - 1) >> shift; shift += RADIX_BITS) {
        size_t mask = (bucket_count - 1) >> shift & ((1U << RADIX_BITS) - 1);
        uint32_t ends[1 << RADIX_BITS] = {0};
        for (size_t i = 0; i < count; i++)
            ends[from[i].bits >> shift & mask]++;
        for (size_t digit = 0; digit < mask; digit++)
            ends[digit + 1] += ends[digit];
        for (size_t i = count; i-- > 0;)
            to[--ends[from[i].bits >> shift & mask]] = from[i];
        struct entry *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    *entries = from;
}

/*
 * LLVM takes the names in name order and puts each at the front of its chain. It doubles the table
 * when that is three quarters full, which turns every chain round. So the names that came since the
 * last doubling stand first, the newest in front; those from before it stand last, the newest at
 * the back; and so on inwards.
 */
static void order_as_in_chains(struct entry *entries, const uint64_t *hashes, size_t count)
{
    size_t starts[MAX_DOUBLINGS] = {0}, doublings = 0;
    for (size_t chains = FIRST_CHAINS; count >= chains / 4 * 3; chains *= 2)
        starts[++doublings] = chains / 4 * 3 - 1;
    size_t front = 0, back = count, name = count;
    for (size_t age = 0; age <= doublings; age++) {
        for (; name > starts[doublings - age]; name--) {
            struct entry entry = {(uint32_t)hashes[name - 1], (uint32_t)name - 1};
            entries[age % 2 ? --back : front++] = entry;
        }
    }
}

uint32_t *pk_order_names(const uint64_t *hashes, size_t count)
{
    struct entry *entries = pk_alloc_zeroed(count, sizeof *entries);
    order_as_in_chains(entries, hashes, count);
    if (pk_bucket_count_for(count) < FIRST_CHAINS) { /* the table shrinks at the end */
        sort_by_bucket(&entries, count, FIRST_CHAINS);
        for (size_t i = 0; i < count / 2; i++) {
            struct entry first = entries[i];
            entries[i] = entries[count - 1 - i];
            entries[count - 1 - i] = first;
        }
    }
    sort_by_bucket(&entries, count, pk_bucket_count_for(count));
    uint32_t *order = pk_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = entries[i].name;
    free(entries);
    return order;
}

/* The order of the slots in LLVM's table. Where two hashes collide, its own order is a matter of
 * chance. */
uint32_t *pk_order_records(const struct pk_instr_record *records, size_t count)
{
    size_t size = count < 3 ? FEW_SLOTS : MORE_SLOTS;
    while (4 * count >= 3 * size)
        size *= 2;
    uint32_t *slots = memset(pk_alloc(size, sizeof *slots), 0xff, size * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = records[i].hash * 0xbf58476d1ce4e5b9;
        size_t slot = (size_t)(mixed ^ mixed >> 31) & (size - 1);
        for (size_t step = 1; slots[slot] != PK_NONE; step++)
            slot = (slot + step) & (size - 1);
        slots[slot] = (uint32_t)i;
    }
    for (size_t slot = 0, kept = 0; slot < size; slot++)
        if (slots[slot] != PK_NONE)
            slots[kept++] = slots[slot];
    return slots;
}
