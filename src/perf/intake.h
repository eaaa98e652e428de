/* What the readers of perf.data and of perf script share: choosing, counting and delivering. */
#ifndef PK_PERF_INTAKE_H
#define PK_PERF_INTAKE_H

#include "perf/maps.h"
#include "perf/recording.h"

/* One worker's sample under construction, and its part of the counts. */
struct pk_courier {
    PK_VECTOR(struct pk_branch) branches;
    PK_VECTOR(uint64_t) frames;
    struct pk_accounting account;
    uint64_t branch_stacks, branch_total, call_chains;
    PK_CACHE_LINE_GAP;
};

struct pk_event_choice {
    struct pk_text name;
    bool is_sampled;
};

struct pk_recordings {
    const struct pk_recording_options *options;
    PK_VECTOR(struct pk_event_choice) choices;
    PK_VECTOR(uint32_t) pids;

    struct pk_recording_stats stats;
    struct pk_index event_index;
    struct pk_accounting account; /* of samples that never reached a courier */
    struct pk_courier *couriers;  /* one per thread */
    struct pk_buffer event_names;

    /* Of the recording being read. */
    uint64_t weight;
    struct pk_maps maps;
};

/* The position in the stats of the event called NAME. */
uint32_t pk_intake_event(struct pk_recordings *recordings, struct pk_text name);
bool pk_intake_wants_pid(const struct pk_recordings *recordings, uint32_t pid);
/*
 * Counts samples whose ip is in FILE, which may be PK_NONE. If they are to be delivered, returns
 * the outcome that is theirs should they not touch the target; else PK_USED, and they are done
 * with.
 */
enum pk_outcome pk_intake_admit(struct pk_recordings *recordings, uint32_t event, uint32_t pid,
                                uint32_t file, uint64_t count);
/*
 * Hands the sink a sample at the link-time IP, with the branches and frames of WORKER's courier.
 * May run beside pk_intake_admit and other workers.
 */
void pk_intake_deliver(struct pk_recordings *recordings, unsigned worker, uint64_t ip,
                       uint64_t count, enum pk_outcome otherwise);

/* Splits the lists in the options. */
PK_MUST_USE struct pk_error *pk_intake_parse_choices(struct pk_recordings *recordings);
/* Once all is read: whether the events that were sampled fit those that were chosen. */
PK_MUST_USE struct pk_error *pk_intake_check_events(struct pk_recordings *recordings);

#endif
