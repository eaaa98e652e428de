/*
 * Cuts one raw profile into its sections. Numbers have the byte order of the magic number, pointers
 * have 4 or 8 bytes, and [N] marks what came with version N.
 *
 *     profile = header, [7] binary ids, records, counters, [9] bitmap, names, [10] vtables,
 *               [10] vtable names, a value block for each record that has sites
 *     record  = u64 hash of the name, u64 hash, pointer to the counters, [9] to the bitmap, to the
 *               function, and one more, u32 number of counters, u16 number of sites of each kind,
 *               [9] u32 size of the bitmap
 *     vtable  = u64 hash of the name, pointer, u32 size
 *
 * From version 8 on, the pointers to the counters and to the bitmap are relative to their record.
 */
#ifndef PK_INSTRPROF_RAW_SECTIONS_H
#define PK_INSTRPROF_RAW_SECTIONS_H

#include "base/cursor.h"
#include "instrprof/model/record.h"

enum { PK_RAW_MAGIC_BYTES = 8, PK_RAW_NEWEST = 10 };

struct pk_raw_encoding {
    uint32_t version;
    enum pk_byte_order order;
    size_t pointer_size;
};

/* Whether BYTES start with a magic number of raw profiles. If so, sets all but the version. */
bool pk_is_raw_magic(struct pk_text bytes, struct pk_raw_encoding *encoding);

/* The constant part of a program's profiles. */
struct pk_raw_table {
    struct pk_raw_encoding encoding;
    struct pk_cursor records, names;
    size_t record_count;
    uint64_t counters_base, bitmap_base; /* the first record's pointers to the start of each */
    bool is_relative;
};

struct pk_raw_sections {
    struct pk_raw_encoding encoding;
    uint32_t flags;
    struct pk_raw_table table;
    struct pk_cursor binary_ids, counters, bitmap, vtables, vtable_names;
    size_t values_size; /* at most: all that follows in the file */
};

/* Leaves IN at the value blocks. */
PK_MUST_USE struct pk_error *pk_read_raw_sections(struct pk_cursor *in,
                                                  struct pk_raw_sections *sections);

/* One record, decoded. */
struct pk_raw_function {
    uint64_t name_hash, hash;
    uint64_t counters_offset, bitmap_offset; /* in bytes, within their sections */
    uint32_t counter_count, bitmap_size;
    uint16_t site_counts[PK_VALUE_KINDS];
};

/* A loop over the records is faster with this encoding, as constants that the compiler can fold. */
#define PK_USUAL_ENCODING                                                                          \
    ((struct pk_raw_encoding){PK_RAW_NEWEST, PK_LITTLE_ENDIAN, sizeof(uint64_t)})

static inline bool pk_is_usual_encoding(struct pk_raw_encoding encoding)
{
    struct pk_raw_encoding usual = PK_USUAL_ENCODING;
    return encoding.version == usual.version && encoding.order == usual.order &&
           encoding.pointer_size == usual.pointer_size;
}

PK_INLINE size_t pk_raw_record_size(struct pk_raw_encoding encoding)
{
    bool is_wide = encoding.pointer_size == sizeof(uint64_t);
    return encoding.version >= 9 ? (is_wide ? 64 : 48) : (is_wide ? 48 : 40);
}

PK_INLINE uint64_t pk_load_pointer(const uint8_t *at, struct pk_raw_encoding encoding)
{
    return encoding.pointer_size == sizeof(uint64_t) ? pk_load_u64(at, encoding.order)
                                                     : pk_load_u32(at, encoding.order);
}

PK_INLINE uint64_t pk_raw_name_hash_at(const struct pk_raw_table *table, size_t index)
{
    return pk_load_u64(table->records.at + index * pk_raw_record_size(table->encoding),
                       table->encoding.order);
}

/* Where the function of record INDEX was in this run; 0 if its address is never taken. */
PK_INLINE uint64_t pk_raw_address_at(const struct pk_raw_table *table, size_t index)
{
    struct pk_raw_encoding encoding = table->encoding;
    size_t offset = 2 * sizeof(uint64_t) + (encoding.version >= 9 ? 2 : 1) * encoding.pointer_size;
    return pk_load_pointer(table->records.at + index * pk_raw_record_size(encoding) + offset,
                           encoding);
}

PK_INLINE struct pk_raw_function pk_raw_function_at(const struct pk_raw_table *table, size_t index)
{
    struct pk_raw_encoding encoding = table->encoding;
    size_t offset = index * pk_raw_record_size(encoding);
    const uint8_t *at = table->records.at + offset, *pointers = at + 2 * sizeof(uint64_t);
    const uint8_t *sizes = pointers + (encoding.version >= 9 ? 4 : 3) * encoding.pointer_size;
    uint64_t own = table->is_relative ? offset : 0,
             mask = UINT64_MAX >> (64 - 8 * encoding.pointer_size);
    struct pk_raw_function function = {
        .name_hash = pk_raw_name_hash_at(table, index),
        .hash = pk_load_u64(at + 8, encoding.order),
        .counters_offset =
            (pk_load_pointer(pointers, encoding) + own - table->counters_base) & mask,
        .counter_count = pk_load_u32(sizes, encoding.order),
        .site_counts = {pk_load_u16(sizes + 4, encoding.order),
                        pk_load_u16(sizes + 6, encoding.order),
                        encoding.version >= 10 ? pk_load_u16(sizes + 8, encoding.order) : 0}};
    if (encoding.version >= 9)
        function.bitmap_size =
            pk_load_u32(sizes + (encoding.version >= 10 ? 12 : 8), encoding.order);
    if (function.bitmap_size)
        function.bitmap_offset = (pk_load_pointer(pointers + encoding.pointer_size, encoding) +
                                  own - table->bitmap_base) &
                                 mask;
    return function;
}

static inline size_t pk_raw_vtable_size(struct pk_raw_encoding encoding)
{
    return encoding.pointer_size == sizeof(uint64_t) ? 24 : 16;
}

#endif
