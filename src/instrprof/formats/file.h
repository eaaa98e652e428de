/* What the readers and writers of instrumentation profiles have in common. */
#ifndef PK_INSTRPROF_FORMATS_FILE_H
#define PK_INSTRPROF_FORMATS_FILE_H

#include "base/input.h"
#include "base/output.h"
#include "instrprof/model/directory.h"
#include "instrprof/model/summary.h"

enum pk_instr_format { PK_INSTR_TEXT, PK_INSTR_RAW, PK_INSTR_INDEXED };

/* Whether the hashes of a front-end program are those of clang 22 and later (versions.h). */
enum pk_hash_sign { PK_NO_SHORT_HASHES, PK_LIKELY_SHORT_HASHES, PK_SURELY_SHORT_HASHES };

/* The indexed version that some inputs need. The two differ where the inputs leave it in doubt. */
struct pk_version_need {
    uint32_t least, likely;
};

/* What a raw file should have held, and did not. */
struct pk_raw_gaps {
    bool lacks_values;           /* it has value sites, but the program never wrote their values */
    bool lacks_bitmaps;          /* it has MC/DC bitmaps, but no record says whose they are */
    uint64_t unclaimed_counters; /* that no record says anything about */
    bool has_unclaimed_counts;   /* some of those ran */
    uint64_t wild_records;       /* that were left out for a count that no run can reach */
};

struct pk_instr_file_info {
    enum pk_instr_format format;
    uint32_t version, flags;            /* as stored; text has version 0 */
    struct pk_version_need stated_need; /* by the text of a partial merge; else zeros */
    enum pk_hash_sign hash_sign;        /* the strongest among its programs */
    uint64_t size, record_count;
    struct pk_raw_gaps gaps;
    bool has_uniform_counters;
    bool is_correlated; /* some of its records came from a binary */
    bool has_summaries;
    struct pk_summary summaries[PK_RECORD_CLASSES];
};

/*
 * Chooses which records a reader keeps. It is shown each record without the extras, and each thread
 * shows its records in the file's order. What KEEPS appends to REMARKS reaches PASS_ON in that
 * order.
 */
struct pk_record_sieve {
    bool (*keeps)(void *context, uint32_t flags, const struct pk_instr_record *record,
                  unsigned worker, struct pk_buffer *remarks);
    void (*pass_on)(void *context, struct pk_text remarks);
    void *context;
};

/* A reader puts the records into an empty PROFILE, in the order of the file. */
struct pk_instr_reading {
    struct pk_instr_profile *profile;
    struct pk_input *input;
    struct pk_instr_file_info *info;
    struct pk_record_sieve sieve; /* optional, and only for the indexed format */
};

struct pk_instr_write_options {
    uint32_t version;  /* of the indexed format; 0 for text */
    bool has_comments; /* text carries in them a flag that it has no word for */
    /* If not zeros, text also carries this and the binary ids, for a later merge. */
    struct pk_version_need need;
    /* As in LLVM, the summary lacks the front-end records whose hash has the bit of a CS record. */
    bool uses_llvm_summary;
    const struct pk_summary *summaries; /* by class of records; NULL to compute them */
};

/* A profile on its way into one format. A zeroed one needs no releasing. */
struct pk_instr_writing {
    const struct pk_instr_profile *profile;
    struct pk_instr_write_options options;
    _Atomic uint64_t with_bitmaps, with_vtables, with_uniformity; /* records */
    _Atomic uint64_t cut_sites, cut_values;

    /* Only for text. */
    uint32_t *order; /* of the records */
    struct pk_name_directory directory;
    _Atomic uint64_t nameless; /* values and steps of traces whose names the profile lacks */
};

#define PK_NO_MEMPROF "a memory profile is not supported: use llvm-profdata for it"

#endif
