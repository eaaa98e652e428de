/* What the readers and writers of instrumentation profiles have in common. */
#ifndef PK_INSTRPROF_FORMATS_FILE_H
#define PK_INSTRPROF_FORMATS_FILE_H

#include "base/input.h"
#include "base/output.h"
#include "instrprof/model/summary.h"

enum pk_instr_format { PK_INSTR_TEXT, PK_INSTR_RAW, PK_INSTR_INDEXED };

struct pk_instr_file_info {
    enum pk_instr_format format;
    uint32_t version, flags; /* as stored; text has version 0 */
    uint64_t size, record_count;
    bool lacks_values;  /* it has value sites, but the program never wrote their values */
    bool lacks_bitmaps; /* it has MC/DC bitmaps, but no record says whose they are */
    bool has_summaries;
    struct pk_summary summaries[PK_RECORD_CLASSES];
};

/* Lets a reader forget records, which it shows without their extras. Each thread asks in the file's
 * order. */
struct pk_record_sieve {
    bool (*keeps)(void *context, uint32_t flags, const struct pk_instr_record *record,
                  unsigned worker);
    void *context;
};

/* A reader puts the records into an empty PROFILE, in the order of the file. */
struct pk_instr_reading {
    struct pk_instr_profile *profile;
    struct pk_input *input;
    struct pk_instr_file_info *info;
    struct pk_record_sieve sieve; /* optional, and only for the indexed format */
};

#define PK_NO_MEMPROF "a memory profile is not supported: use llvm-profdata for it"

#endif
