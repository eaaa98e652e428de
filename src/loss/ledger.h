/* What a job has lost, and what became of its inputs. A NULL ledger discards all that. */
#ifndef PK_LOSS_LEDGER_H
#define PK_LOSS_LEDGER_H

#include <pthread.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/log.h"
#include "base/vector.h"
#include "loss/policy.h"

enum pk_input_status { PK_INPUT_USED, PK_INPUT_EMPTY, PK_INPUT_SKIPPED, PK_INPUT_BAD };

struct pk_input_entry {
    const char *file;
    enum pk_input_status status;
    const char *cause; /* NULL unless something is wrong with it */
};

struct pk_loss_entry {
    struct pk_loss loss;
    enum pk_loss_verdict verdict; /* once it is judged */
};

struct pk_ledger {
    struct pk_loss_policy policy;
    struct pk_log *log;
    bool is_reported; /* in a file, with every figure */

    pthread_mutex_t lock; /* over the rest, while threads take notes */
    PK_VECTOR(struct pk_input_entry) inputs;
    PK_VECTOR(struct pk_loss_entry) losses;
    size_t judged;         /* the losses before this one have their verdicts */
    struct pk_arena texts; /* copies of all strings but the units */
};

void pk_ledger_init(struct pk_ledger *ledger, struct pk_loss_policy policy, struct pk_log *log);
void pk_ledger_fini(struct pk_ledger *ledger);

/* Any thread may take notes. */
void pk_note_input(struct pk_ledger *ledger, struct pk_input_entry input);
void pk_note_loss(struct pk_ledger *ledger, struct pk_loss loss);
/* The same with a cause that is formatted. */
void pk_note_loss_of(struct pk_ledger *ledger, struct pk_loss loss, const char *cause_format, ...)
    PK_PRINTF(3, 4);

/* LOSS with the figures of a step that has changed the profile's total from BEFORE to AFTER. */
struct pk_loss pk_loss_between(struct pk_loss loss, uint64_t before, uint64_t after);

/*
 * Judges the losses since the last call. Fails if any is refused, and else tells of the notable
 * ones. Call this before the first byte of an output for a compiler, a linker or llvm-cov.
 */
PK_MUST_USE struct pk_error *pk_ledger_judge(struct pk_ledger *ledger);
/* The same where no such output follows, so that nothing is refused. */
void pk_ledger_tell(struct pk_ledger *ledger);

#endif
