/* Decodes a mapping, and checks all that the other steps rely on. mapping.h has the format. */
#ifndef PK_COVERAGE_DECODE_H
#define PK_COVERAGE_DECODE_H

#include "coverage/decisions.h"

struct pk_cov_expression {
    uint32_t left, right;
    uint8_t tag;   /* its operator, which is stored in the counters that refer to it; else 0 */
    uint8_t state; /* in the search for the order of the steps */
};

/* One thread's memory. Starts zeroed. */
struct pk_cov_decoder {
    struct pk_arena arena;                           /* of the mappings */
    PK_VECTOR(struct pk_cov_expression) expressions; /* by slot */
    PK_VECTOR(struct pk_cov_region) regions;
    PK_VECTOR(struct pk_cov_step) steps;
    PK_VECTOR(struct pk_cov_mcdc_entry) mcdc;
    PK_VECTOR(uint32_t) stack;
    PK_CACHE_LINE_GAP;
};

/* MAPPING has its parts, with their paths, and IN stands after those. Damage fails IN. */
void pk_cov_decode(struct pk_cov_decoder *decoder, struct pk_cov_mapping *mapping,
                   struct pk_cursor *in);
void pk_cov_decoder_fini(struct pk_cov_decoder *decoder);

/* Whether a binary has the code of a function, or only says that its source never ran there. */
enum pk_cov_presence {
    PK_COV_COMPILED,
    PK_COV_UNUSED,      /* it has no counters and the hash 0 */
    PK_COV_PLACEHOLDER, /* unused, and with a single region, as clang writes it */
};

/* Looks only at the start of the stored MAPPING of a function with this HASH. */
enum pk_cov_presence pk_cov_presence_of(uint64_t hash, struct pk_text mapping);

#endif
