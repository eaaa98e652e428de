/*
 * Mixtures of a good profile and a bad one. A difference is a record that is not the same in both,
 * and a mixture takes each difference from one side. A difference can be split into parts: the
 * record's own counts, and each inlinee that differs. Those are differences too, so they form a
 * tree.
 */
#ifndef PK_BISECT_MIXTURE_H
#define PK_BISECT_MIXTURE_H

#include "sampleprof/compare/pair.h"
#include "sampleprof/formats/file.h"

/* The sides of the pair. */
#define PK_GOOD_SIDE PK_OLD
#define PK_BAD_SIDE PK_NEW

PK_ID_TYPE(pk_difference_id);

struct pk_difference {
    struct pk_body_pair record;
    pk_context function;     /* that it is, or is in */
    pk_difference_id parent; /* PK_NONE for a function */
    bool is_own_counts;      /* of its parent's record, without the inlinees; the last part */

    pk_difference_id first_part; /* the parts have consecutive ids */
    uint32_t part_count;         /* 0 unless it has been split */
    enum pk_side side;           /* that a mixture takes it from, unless it has been split */
};

struct pk_mixer {
    struct pk_profile_pair *pair;
    struct pk_function_pair *functions;          /* by context */
    PK_VECTOR(struct pk_difference) differences; /* the functions first, all from the good side */
};

/* PAIR is aligned, and outlives the mixer. */
struct pk_mixer pk_mixer_of(struct pk_profile_pair *pair);
void pk_mixer_fini(struct pk_mixer *mixer);

/* Splits a difference, unless no inlinee of it differs. Its parts start on its own side. */
void pk_split_difference(struct pk_mixer *mixer, pk_difference_id id);
/* The side that a difference's own counts, and a function's head count, come from. */
enum pk_side pk_own_side(const struct pk_mixer *mixer, const struct pk_difference *difference);
/* Appends the literal pattern for the record of a difference. */
void pk_spell_difference(struct pk_buffer *out, const struct pk_mixer *mixer,
                         const struct pk_speller *speller, pk_difference_id id);

/* Writes the current mixture, with the flags and the symbol list of the bad profile. */
PK_MUST_USE struct pk_error *pk_write_mixture(const struct pk_mixer *mixer,
                                              struct pk_output *output,
                                              const struct pk_write_options *options);

#endif
