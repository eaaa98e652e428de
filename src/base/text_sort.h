/*
 * Sorts many texts bytewise. Mangled names share long prefixes and lie all over memory, so a plain
 * sort would spend its time fetching the same bytes again. Here a sample of the texts first cuts
 * them into ranges that fit the cache. The threads then sort a range each, eight bytes at a time.
 */
#ifndef PK_BASE_TEXT_SORT_H
#define PK_BASE_TEXT_SORT_H

#include "base/text.h"

typedef struct pk_text pk_text_at_fn(const void *context, size_t index);

/* The indexes below COUNT in the order of their texts, to be freed. Equal texts keep their order.
 */
uint32_t *pk_text_order(size_t count, pk_text_at_fn *text_at, const void *context,
                        unsigned threads);

#endif
