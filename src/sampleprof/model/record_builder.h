/*
 * Builds records (record.h) depth first, as builder.h does trees, but with nothing to sort or copy.
 * In return, each body must get its lines before its inlinees, and can have no vtables or metadata.
 * A builder starts zeroed.
 */
#ifndef PK_SAMPLEPROF_MODEL_RECORD_BUILDER_H
#define PK_SAMPLEPROF_MODEL_RECORD_BUILDER_H

#include "sampleprof/model/record_items.h"

/* The list that an open body is adding to. */
struct pk_open_list {
    size_t start; /* where its length will be */
    uint32_t length;
    bool has_inlinees; /* rather than lines */
};

struct pk_record_builder {
    struct pk_buffer record;
    PK_VECTOR(struct pk_open_list) open; /* outermost first */

    /* Of all the records so far, as a checker would find them. */
    struct pk_findings found;
    pk_u128 count_bound;
};

/* AT is the end of the record so far, and has room for a byte. */
PK_INLINE struct pk_open_list pk_record_start_list(struct pk_record_builder *builder, char *at,
                                                   bool has_inlinees)
{
    pk_buffer_commit(&builder->record, at + 1);
    return (struct pk_open_list){builder->record.size - 1, 0, has_inlinees};
}

/* Starts a record in place of the last. */
static inline void pk_record_open_function(struct pk_record_builder *builder, uint64_t total)
{
    builder->record.size = builder->open.count = 0;
    builder->count_bound += total;
    char *at = pk_encode_uleb(pk_buffer_reserve(&builder->record, PK_ITEM_BYTES), total);
    *pk_vector_add(&builder->open) = pk_record_start_list(builder, at, false);
}

/* Returns the list of the innermost open body's inlinees. */
PK_INLINE struct pk_open_list *pk_record_end_lines(struct pk_record_builder *builder)
{
    struct pk_open_list *list = &builder->open.items[builder->open.count - 1];
    if (!list->has_inlinees) {
        pk_set_list_length(&builder->record, list->start, list->length);
        *list = pk_record_start_list(builder, pk_buffer_reserve(&builder->record, 1), true);
    }
    return list;
}

/* INDEX is that of the name in the record's table. */
PK_INLINE void pk_record_open_inlinee(struct pk_record_builder *builder, pk_loc site,
                                      uint32_t index, uint64_t total)
{
    pk_record_end_lines(builder)->length++;
    builder->found.site_bits |= site;
    builder->count_bound += total;
    char *at = pk_encode_record_loc(pk_buffer_reserve(&builder->record, PK_ITEM_BYTES), site);
    at = pk_encode_small_uleb(pk_encode_uleb_word(at, index), total);
    *pk_vector_add(&builder->open) = pk_record_start_list(builder, at, false);
}

/* The names of TARGETS are indexes too. False, with nothing added, if the body has inlinees. */
PK_INLINE bool pk_record_add_line(struct pk_record_builder *builder, struct pk_line line,
                                  struct pk_targets targets)
{
    struct pk_open_list *list = &builder->open.items[builder->open.count - 1];
    if (PK_UNLIKELY(list->has_inlinees))
        return false;
    list->length++;
    builder->found.line_bits |= line.loc;
    builder->count_bound += line.count;
    char *at = pk_buffer_reserve(&builder->record, (1 + targets.count) * PK_ITEM_BYTES);
    at = pk_encode_small_uleb(pk_encode_record_loc(at, line.loc), line.count);
    at = pk_encode_small_uleb(at, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        at = pk_encode_uleb(pk_encode_uleb(at, targets.items[i].name), targets.items[i].count);
        builder->count_bound += targets.items[i].count;
    }
    pk_buffer_commit(&builder->record, at);
    return true;
}

/* Closes the innermost open body. The record is whole when that was its function. */
PK_INLINE void pk_record_close(struct pk_record_builder *builder)
{
    const struct pk_open_list *inlinees = pk_record_end_lines(builder);
    pk_set_list_length(&builder->record, inlinees->start, inlinees->length);
    builder->open.count--;
}

static inline void pk_record_builder_fini(struct pk_record_builder *builder)
{
    pk_buffer_fini(&builder->record);
    pk_vector_fini(&builder->open);
}

#endif
