/* The file of --report: what became of each input, and what was lost. */
#ifndef PK_JOB_LOSS_REPORT_H
#define PK_JOB_LOSS_REPORT_H

#include "base/output.h"
#include "loss/ledger.h"

/* LEDGER is wholly judged. ERROR is what the job failed with, or NULL. */
void pk_put_loss_report(struct pk_output *output, const struct pk_ledger *ledger,
                        const struct pk_error *error);

#endif
