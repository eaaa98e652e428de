/* The items of a record (record.h), for the code that reads or writes whole records. */
#ifndef PK_SAMPLEPROF_MODEL_RECORD_ITEMS_H
#define PK_SAMPLEPROF_MODEL_RECORD_ITEMS_H

#include "sampleprof/model/record.h"

/* Room for a location and three more numbers, or for what a word at a time writes of fewer. */
enum { PK_ITEM_BYTES = 5 * PK_MAX_ULEB };

PK_INLINE pk_loc pk_take_loc(const uint8_t **at)
{
    const uint8_t *bytes = *at;
    if (PK_LIKELY((bytes[0] | bytes[1]) < 0x80)) {
        *at += 2;
        return pk_loc_of(bytes[0], bytes[1]);
    }
    uint32_t offset = (uint32_t)pk_take_small_uleb(at);
    return pk_loc_of(offset, (uint32_t)pk_take_small_uleb(at));
}

/* Appends the list of targets or vtables at AT to INTO, and returns its end. */
const uint8_t *pk_take_targets(const uint8_t *at, pk_loc loc, const pk_name *names,
                               pk_target_vector *into);

/* These two write into room that the caller has reserved, and return the end of what they wrote. */
PK_INLINE char *pk_encode_record_loc(char *at, pk_loc loc)
{
    uint32_t offset = pk_loc_offset(loc), discriminator = pk_loc_discriminator(loc);
    if (PK_UNLIKELY((offset | discriminator) >= 0x80))
        return pk_encode_uleb_word(pk_encode_uleb_word(at, offset), discriminator);
    at[0] = (char)offset;
    at[1] = (char)discriminator;
    return at + 2;
}

char *pk_encode_targets(char *at, struct pk_targets targets, const uint32_t *index_of);

/*
 * For a list whose length is not known at first: OUT has one byte for that at START, and the items
 * follow. They move if LENGTH needs more.
 */
PK_INLINE void pk_set_list_length(struct pk_buffer *out, size_t start, uint64_t length)
{
    if (PK_LIKELY(length < 0x80))
        out->data[start] = (char)length;
    else
        pk_buffer_widen_uleb(out, start, length);
}

#endif
