/*
 * One sample of a recording, seen from one binary: every address is a link-time address of that
 * binary. This folder has samples by address, which perf/ produces and generate/ and bolt/ consume.
 */
#ifndef PK_ADDRESS_SAMPLE_H
#define PK_ADDRESS_SAMPLE_H

#include "address/accounting.h"

/* Anywhere but the binary's executable segments: another file, the kernel, generated code. */
#define PK_EXTERNAL (UINT64_MAX - 1)
/* The recording does not say. */
#define PK_NO_ADDRESS UINT64_MAX

static inline bool pk_is_internal(uint64_t address)
{
    return address < PK_EXTERNAL;
}

/* Unknown unless it was recorded, and unknown never means "not a return". */
enum pk_branch_kind { PK_BRANCH_UNKNOWN, PK_BRANCH_JUMP, PK_BRANCH_CALL, PK_BRANCH_RETURN };

struct pk_branch {
    uint64_t from, to;
    enum pk_branch_kind kind;
    bool mispredicted;
};

struct pk_sample {
    uint64_t count; /* how many equal samples this stands for; never 0 */
    uint64_t ip;
    const struct pk_branch *branches; /* newest first, external ones included */
    size_t branch_count;              /* 0 without a branch stack */
    const uint64_t *frames;           /* the sampled address, then return addresses outwards */
    size_t frame_count;               /* 0 without a call chain */
    bool ends_at_ip; /* the code from the newest branch's target up to the ip is a range too */
};

/*
 * Takes a sample that lasts only for the call, and says what became of it. Samples come in no
 * particular order, on several threads: WORKER is below the number of threads, and no two running
 * calls share one.
 */
typedef enum pk_outcome pk_sample_fn(void *context, const struct pk_sample *sample,
                                     unsigned worker);

#endif
