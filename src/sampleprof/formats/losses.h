/* What a format loses of a sample profile. */
#ifndef PK_SAMPLEPROF_FORMATS_LOSSES_H
#define PK_SAMPLEPROF_FORMATS_LOSSES_H

#include "sampleprof/formats/file.h"

/* FILE is what messages call the output. USE matters only for text. */
void pk_note_format_losses(struct pk_ledger *ledger, const struct pk_writing *writing,
                           const char *file, enum pk_text_use use);

#endif
