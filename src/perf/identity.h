/*
 * Judges, once a recording has been read, whether the files that were taken for a binary can be
 * trusted to be that build. They cannot be in two cases that only the whole recording shows:
 *
 *   - The file at a path was replaced during the recording. perf reads the build ids when it ends,
 *     so the id of that path is the last file's, and says nothing of the earlier ones.
 *   - Files at several paths have the binary's name, and no build id tells them apart.
 *
 * Their samples have reached the sink by then. So the judgement is a list of exclusions, with which
 * the recording must be read again.
 */
#ifndef PK_PERF_IDENTITY_H
#define PK_PERF_IDENTITY_H

#include "base/error.h"
#include "loss/ledger.h"
#include "perf/files.h"

/*
 * Adds to EXCLUSIONS, and notes why as a loss of the recording PATH. Fails if a binary was
 * recorded only in another build, or if nothing tells which of several files it is.
 */
PK_MUST_USE struct pk_error *pk_judge_identity(const struct pk_mapped_files *files,
                                               const char *path, pk_exclusions *exclusions,
                                               struct pk_ledger *ledger);
/* Notes each binary that only its name identifies. NOTED, by binary, prevents repeated notes. */
void pk_note_trust(const struct pk_mapped_files *files, const char *path, bool *noted,
                   struct pk_ledger *ledger);

void pk_exclusions_fini(pk_exclusions *exclusions);

#endif
