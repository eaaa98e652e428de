/*
 * Mixtures of a good profile and a bad one. A difference is a part that is not the same in both,
 * and a mixture takes each difference from one side. Every mixture has the summary and the flags of
 * the bad profile. Each kind of profile has a struct that starts with a struct pk_mixtures.
 */
#ifndef PK_BISECT_MIXTURES_H
#define PK_BISECT_MIXTURES_H

#include "instrprof/formats/file.h"
#include "sampleprof/compare/pair.h"
#include "sampleprof/formats/file.h"

/* The sides of the pair. */
#define PK_GOOD_SIDE PK_OLD
#define PK_BAD_SIDE PK_NEW

/* The functions come first. */
PK_ID_TYPE(pk_difference_id);

struct pk_mixtures {
    const char *paths[PK_SIDES];
    uint64_t hot_counts[PK_SIDES]; /* by the summaries */
    const char *suffix;            /* for the name of a mixture's file */

    size_t (*count)(const struct pk_mixtures *mixtures); /* of the differences */
    void (*choose)(struct pk_mixtures *mixtures, pk_difference_id id, enum pk_side side);
    /* Optional. Adds the parts of a difference as further ones, on its own side. */
    void (*split)(struct pk_mixtures *mixtures, pk_difference_id id);

    /* Writes the good profile as it is, or else the current mixture. */
    struct pk_error *(*write)(struct pk_mixtures *mixtures, bool is_good_profile,
                              struct pk_output *output);
    /* Appends a literal pattern, on a line, for each record that is taken from the bad side. */
    void (*put_culprits)(const struct pk_mixtures *mixtures, struct pk_buffer *out, bool demangle);
    void (*destroy)(struct pk_mixtures *mixtures);
};

/* PAIR is aligned, and outlives the result. There is one of INFOS for each side. */
struct pk_mixtures *pk_sample_mixtures_new(struct pk_profile_pair *pair,
                                           const struct pk_file_info *infos);

struct pk_instr_mixture_side {
    const char *path;
    const struct pk_instr_profile *profile; /* sorted, and outlives the mixtures */
    const struct pk_instr_file_info *info;
    uint32_t version; /* to write it in */
};

struct pk_mixtures *pk_instr_mixtures_new(const struct pk_instr_mixture_side sides[PK_SIDES]);

#endif
