/*
 * Call-chain clustering, or C3 (Ottoni and Maher, 2017), puts each function behind the one that
 * calls it most, so that a call tends to stay within a page.
 *
 * Each function starts as a chain of its own. The functions are taken by falling number of calls,
 * and each one's chain is appended to that of its main caller. With
 *
 *     main -> parse 10     parse -> lex 900     main -> print 40     print -> lex 5
 *
 * lex goes first, and makes (parse lex). Then print makes (main print), and parse makes (main print
 * parse lex).
 *
 * A function stays where it is if its main caller makes under a tenth of its calls, if the chain
 * would outgrow a huge page, or if it would thin the caller's chain to under an eighth of its
 * density, which is samples for each byte. The chains that are left go by falling density.
 */
#ifndef PK_LAYOUT_C3_H
#define PK_LAYOUT_C3_H

#include "layout/graph.h"

/* The nodes of the sealed GRAPH in their new order, to be freed. */
PK_NOT_NULL uint32_t *pk_c3_order(const struct pk_layout_graph *graph);

#endif
