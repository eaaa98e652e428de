/*
 * The pre-inliner decides, ahead of the compiler, which calls of a context profile to inline.
 *
 * A context is of use only if the compiler inlines along it. A compiler that works on one file at a
 * time cannot give the samples of a context that it does not inline back to a function of another
 * file. The pre-inliner sees the whole program, and the true sizes of its code. It takes functions
 * callers first (top_down.h), and for each one
 *
 *     1. promotes the function's contexts that no caller has inlined (context_tree.h);
 *     2. goes through the function's calls, the most frequent first, and inlines a callee whose
 *        size (code_sizes.h) is below a threshold that grows with the frequency. The callee's own
 *        calls then join the queue. This stops when the function has grown too much.
 *
 * If main inlines parse at line 2, and lex is too large for anyone:
 *
 *     before                       after
 *     [main:2 @ parse]             [main:2 @ parse], with the attribute PK_SHOULD_INLINE
 *     [main:2 @ parse:4 @ lex]     [lex], with the counts of both
 *     [main:3 @ lex]
 *
 * clang inlines wherever that attribute says so.
 */
#ifndef PK_SAMPLEPROF_PREINLINE_PREINLINER_H
#define PK_SAMPLEPROF_PREINLINE_PREINLINER_H

#include "sampleprof/model/profile.h"
#include "sampleprof/preinline/code_sizes.h"
#include "sampleprof/preinline/options.h"

/* A call that ran at most COLD times is cold, and one that ran TOP times is as hot as any. */
struct pk_call_counts {
    uint64_t cold, top;
};

/* The cutoff of a profile's summary that gives the top count. */
enum { PK_TOP_CUTOFF = 100000 };

/*
 * PROFILE has contexts, has sorted names, and is free of checksum conflicts. It is left unsettled.
 * SIZES is read only if the options say so.
 */
void pk_profile_preinline(struct pk_profile *profile, const struct pk_code_sizes *sizes,
                          struct pk_call_counts counts, const struct pk_preinline_options *options);

/* Tells the compiler to inline every context and every inlinee, whether that pays or not. */
void pk_profile_mark_preinlined(struct pk_profile *profile);

#endif
