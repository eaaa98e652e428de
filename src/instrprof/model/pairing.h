/* Which records of two profiles have the same name. A zeroed pairing needs no releasing. */
#ifndef PK_INSTRPROF_MODEL_PAIRING_H
#define PK_INSTRPROF_MODEL_PAIRING_H

#include "instrprof/model/directory.h"
#include "kind/side.h"

struct pk_instr_pairing {
    struct pk_name_directory directories[PK_SIDES];
    /* By record: what the other side's directory finds for its name, or PK_NONE. */
    uint32_t *partners[PK_SIDES];
};

/* Replaces what PAIRING had. It holds for as long as no record moves. */
void pk_pair_records(struct pk_instr_pairing *pairing, const struct pk_instr_profile *old,
                     const struct pk_instr_profile *new);
void pk_instr_pairing_fini(struct pk_instr_pairing *pairing);

static inline const struct pk_instr_profile *pk_paired_side(const struct pk_instr_pairing *pairing,
                                                            int side)
{
    return pairing->directories[side].profile;
}

#endif
