/*
 * profkit show. A view is one answer about a settled profile: its records, its hottest lines, its
 * calls and so on. Each has a file that writes it for people and as a document, with the help of
 * view.h. Shares are always of the whole input, whatever the patterns have selected.
 */
#ifndef PK_SAMPLEPROF_SHOW_SHOW_H
#define PK_SAMPLEPROF_SHOW_SHOW_H

#include "sampleprof/show/view.h"

PK_MUST_USE struct pk_error *pk_show(const struct pk_shown_profile *shown,
                                     const struct pk_showing *showing,
                                     const struct pk_show_options *options);

#endif
