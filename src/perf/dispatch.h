/* What the readers of recordings share: choosing samples, counting them and delivering them. */
#ifndef PK_PERF_DISPATCH_H
#define PK_PERF_DISPATCH_H

#include "base/input.h"
#include "perf/maps.h"
#include "perf/options.h"
#include "perf/stats.h"

/* Arm's SPE also samples untaken branches. Each is kept as a branch this many bytes forward. */
enum { PK_SPE_INSTRUCTION_BYTES = 4 };

/* One reader cannot keep more workers busy, and a sink has tables for each worker. */
enum { PK_MAX_SAMPLE_WORKERS = 8 };

/* One worker's sample under construction, and its part of the counts. */
struct pk_sample_buffer {
    PK_VECTOR(struct pk_branch) branches;
    PK_VECTOR(uint64_t) frames;

    /* With several binaries: which ones the sample touches, and the sample as one sees it. */
    PK_VECTOR(pk_binary_id) touched;
    PK_VECTOR(struct pk_branch) own_branches;
    PK_VECTOR(uint64_t) own_frames;

    struct pk_accounting outside;   /* of the samples that concern no binary */
    struct pk_accounting *accounts; /* by binary; NULL until the worker delivers a sample */
    uint64_t inside;                /* the samples in those, each counted once */
    uint64_t branch_stacks, branch_total, call_chains;
    PK_CACHE_LINE_GAP;
};

struct pk_event_choice {
    struct pk_text name;
    bool is_sampled;
};

struct pk_dispatcher {
    const struct pk_recording_options *options;
    PK_VECTOR(struct pk_event_choice) choices;
    PK_VECTOR(uint32_t) pids;

    struct pk_recording_stats stats;
    struct pk_index event_index;
    struct pk_accounting account;     /* of samples that never reached a buffer */
    struct pk_sample_buffer *buffers; /* one per thread */

    /* Of the recording being read. */
    uint64_t weight;
    struct pk_maps maps;
};

/* Adds the event called NAME to the stats, if it is new. */
pk_event_id pk_dispatch_event(struct pk_dispatcher *dispatcher, struct pk_text name);
bool pk_dispatch_wants_pid(const struct pk_dispatcher *dispatcher, uint32_t pid);
/*
 * Counts samples whose ip is in FILE, which may be PK_NONE. Returns whether their event and process
 * are chosen. Chosen samples must then be delivered, and the others have been accounted for.
 */
bool pk_dispatch_admit(struct pk_dispatcher *dispatcher, pk_event_id event, uint32_t pid,
                       pk_file_id file, uint64_t count);

/* What becomes of a sample if none of its addresses is in a binary. */
struct pk_outside {
    enum pk_outcome outcome;
    pk_binary_id binary; /* for PK_OTHER_BUILD */
};

/* For a sample whose ip is in FILE. */
struct pk_outside pk_outside(const struct pk_dispatcher *dispatcher, pk_file_id file);
/*
 * Delivers SAMPLE, which has joint addresses. The sink gets it for each binary that it touches, and
 * otherwise it counts as OUTSIDE. Workers may run this while another thread admits samples.
 */
void pk_dispatch_deliver(struct pk_dispatcher *dispatcher, unsigned worker,
                         const struct pk_sample *sample, struct pk_outside outside);
/* Once all is read: what became of every sample, as BINARY sees it. */
struct pk_accounting pk_dispatch_account(const struct pk_dispatcher *dispatcher,
                                         pk_binary_id binary);
void pk_sample_buffer_fini(struct pk_sample_buffer *buffer);

/* Splits the lists in the options. */
PK_MUST_USE struct pk_error *pk_dispatch_parse_choices(struct pk_dispatcher *dispatcher);
/* Once all is read: whether the events that were sampled fit those that were chosen. */
PK_MUST_USE struct pk_error *pk_dispatch_check_events(struct pk_dispatcher *dispatcher);

#endif
