/*
 * Sorts many texts bytewise. Mangled names share long prefixes and lie all over memory, so a plain
 * sort would spend its time fetching the same bytes again. Here a sample of the texts first cuts
 * them into ranges that fit the cache. The threads then sort a range each, by radix.
 */
#ifndef PK_BASE_TEXT_SORT_H
#define PK_BASE_TEXT_SORT_H

#include "base/sort.h"
#include "base/text.h"

typedef struct pk_text pk_text_at_fn(const void *context, size_t index);

/* The indexes below COUNT, stably sorted by their texts. To be freed. */
uint32_t *pk_text_order(size_t count, pk_text_at_fn *text_at, const void *context,
                        unsigned threads);
/*
 * Sorts KEYS, and those that are equal by the texts of their indexes. Only the first WANTED are
 * sure to be in their places.
 */
void pk_sort_keys_and_texts(struct pk_sort_key *keys, size_t count, size_t wanted,
                            pk_text_at_fn *text_at, const void *context, unsigned threads);
/*
 * Far cheaper, where most of the order does not matter. Gives each text a number, to be freed. A
 * text with a lower number comes first, but equal numbers say nothing. For each of the rising CUTS,
 * exactly the first so many texts have a number below it.
 */
uint32_t *pk_rough_text_ranks(size_t count, pk_text_at_fn *text_at, const void *context,
                              const size_t *cuts, size_t cut_count, unsigned threads);

#endif
