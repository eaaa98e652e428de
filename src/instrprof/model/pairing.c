#include "instrprof/model/pairing.h"

#include "base/parallel.h"

enum { BATCH = 2048 };

struct search {
    const struct pk_instr_record *records;
    const struct pk_name_directory *other;
    uint32_t *partners;
};

static void find_partners(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct search *search = context;
    uint64_t hashes[BATCH];
    for (size_t i = first; i < end; i++)
        hashes[i - first] = search->records[i].name_hash;
    pk_directory_find_all(search->other, hashes, end - first, search->partners + first);
}

void pk_pair_records(struct pk_instr_pairing *pairing, const struct pk_instr_profile *old,
                     const struct pk_instr_profile *new)
{
    pk_instr_pairing_fini(pairing);
    pairing->directories[PK_OLD] = pk_whole_name_directory_of(old);
    pairing->directories[PK_NEW] = pk_whole_name_directory_of(new);
    for (int side = 0; side < PK_SIDES; side++) {
        const pk_instr_records *records = &pk_paired_side(pairing, side)->records;
        pairing->partners[side] = pk_alloc(records->count, sizeof(uint32_t));
        pk_parallel_ranges(new->threads, records->count, BATCH, find_partners,
                           &(struct search){records->items, &pairing->directories[!side],
                                            pairing->partners[side]});
    }
}

void pk_instr_pairing_fini(struct pk_instr_pairing *pairing)
{
    for (int side = 0; side < PK_SIDES; side++) {
        pk_name_directory_fini(&pairing->directories[side]);
        free(pairing->partners[side]);
    }
    *pairing = (struct pk_instr_pairing){0};
}
