/* A small set of inputs that covers every line that all of them cover. */
#ifndef PK_COVERAGE_COVER_SET_H
#define PK_COVERAGE_COVER_SET_H

#include "coverage/line_sets.h"

typedef PK_VECTOR(size_t) pk_cover_set;

/*
 * The positions of the inputs. Each adds the most lines to those before it, and is the first of the
 * inputs that do; none can be left out. The smallest set may still be another: finding that is
 * NP-hard. Reorders the words of the SETS.
 */
pk_cover_set pk_cover_set_of(const struct pk_cov_line_sets *sets);

#endif
