/*
 * Explains a miss. Other readings of the pattern are tried on the profile, from the closest, and
 * the first that matches becomes the pattern's hint. For the literal "hash(int)", the trials go:
 *
 *     as typed                with --leaf, and then with --anywhere
 *     with --demangle         matches _Z4hashi, so the hint is to add that option
 *
 * Each trial is a search of the whole profile, so only the first few misses are explained.
 */
#ifndef PK_PATTERN_HINTS_H
#define PK_PATTERN_HINTS_H

#include "pattern/patterns.h"

/* Gives hints to patterns of SET that have matched nothing, and have no hint yet. */
void pk_find_hints(struct pk_pattern_set *set, const struct pk_filterable *subject);

#endif
