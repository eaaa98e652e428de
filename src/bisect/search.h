/*
 * Finds the few suspects that make a test fail, among many that together do. This folder's other
 * files supply the suspects (mixtures.h) and the test (command.h).
 *
 * A binary search finds the shortest prefix of the suspects that is bad. Its last suspect is a
 * culprit, and joins every later test. The search repeats on the suspects before that one, until
 * the culprits are bad by themselves. With b and e bad only together, among a to h:
 *
 *     abcd good, abcdef bad, abcde bad      so e is a culprit
 *     e good, ab+e bad, a+e good            so b is one too
 *     b+e bad                               done
 *
 * So k culprits among n take about k log2(n) tests. Where the prefixes cannot be tested, all the
 * suspects between them are kept. A last pass then takes out whatever is not needed, which also
 * corrects for suspects that make a bad mixture good again.
 */
#ifndef PK_BISECT_SEARCH_H
#define PK_BISECT_SEARCH_H

#include "base/error.h"

enum pk_verdict { PK_GOOD, PK_BAD, PK_UNTESTABLE };

enum pk_guilt {
    PK_INNOCENT,
    PK_GUILTY,
    PK_MAYBE_GUILTY, /* the culprits without it could not be tested */
};

/* Tests the suspects I with CHOSEN[I]. The search may ask the same again. */
typedef struct pk_error *pk_test_suspects_fn(void *context, const bool *chosen,
                                             enum pk_verdict *verdict);

/*
 * All COUNT suspects together are bad, and none at all is not. Sets GUILT for each, so that those
 * which are not innocent are bad together, and are not so without any one of them.
 */
PK_MUST_USE struct pk_error *pk_find_culprits(enum pk_guilt *guilt, size_t count,
                                              pk_test_suspects_fn *test, void *context);

#endif
