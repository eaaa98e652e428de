/* Puts a sample of perf script together from its lines, and leaves it in a block to deliver. */
#ifndef PK_PERF_SCRIPT_SAMPLE_H
#define PK_PERF_SCRIPT_SAMPLE_H

#include "perf/script_block.h"

struct pk_open_sample {
    bool has_head, has_frames;
    bool has_ip; /* for certain: a short number may yet turn out to be a pid */
    pk_event_id event;
    uint32_t pid;
    pk_file_id file;
    struct pk_address_space *space;
    struct pk_window window, outside; /* of the last address in a profiled binary, and in none */
    uint64_t ip;                      /* a joint address; PK_NO_ADDRESS if there is none */
};

/* Starts zeroed but for the first two fields. */
struct pk_script {
    struct pk_dispatcher *dispatcher;
    struct pk_maps *maps;
    struct pk_script_block *block; /* whose lines are being read */

    bool has_mappings; /* until then, addresses are link-time ones */
    struct pk_open_sample sample;
    PK_VECTOR(uint64_t) frames; /* of that sample, which may go on in the next block */
    uint64_t repeats;           /* 0 if not given */

    /* What the text has lacked. */
    size_t cut_line;
    bool has_unmapped_chains, has_anonymous_samples, has_unnamed_files;
};

void pk_script_start_sample(struct pk_script *script, const struct pk_script_head *head);
/* These two start a sample if none is open. */
PK_MUST_USE struct pk_error *pk_script_add_frame(struct pk_script *script,
                                                 struct pk_script_address frame);
/* Adds STACK, which is that of LINE, and ends the sample. A damaged branch drops the sample. */
PK_MUST_USE struct pk_error *
pk_script_add_branches(struct pk_script *script, const struct pk_script_stack *stack, size_t line);
/*
 * Adds COUNT frames without paths to a sample that has one already. Counts *LINE on to the last of
 * them, or to one that fails.
 */
PK_MUST_USE struct pk_error *pk_script_add_bare_frames(struct pk_script *script,
                                                       const uint64_t *addresses, size_t count,
                                                       size_t *line);
/* Does nothing if no sample is open. */
void pk_script_end_sample(struct pk_script *script);

#endif
