/*
 * The order of an indexed file's contents. No reader depends on it, but it is llvm-profdata's, so
 * that both tools write the same bytes. That tool's order is a by-product of its hash tables, and
 * is worked out here without building them.
 */
#ifndef PK_INSTRPROF_FORMATS_INDEXED_ORDER_H
#define PK_INSTRPROF_FORMATS_INDEXED_ORDER_H

#include "base/text_sort.h"
#include "instrprof/model/record.h"

size_t pk_bucket_count_for(size_t name_count);

/* Orders names, which have these HASHES, by bucket and within each. To be freed. */
uint32_t *pk_order_names(const uint64_t *hashes, size_t count, pk_text_at_fn *name_at,
                         const void *context, unsigned threads);

/* Orders the RECORDS of one name, which have different hashes, for that VERSION. To be freed. */
uint32_t *pk_order_records(const struct pk_instr_record *records, size_t count, uint32_t version);

#endif
