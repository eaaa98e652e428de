/*
 * Cuts one raw profile into its sections. Numbers have the byte order of the magic number, pointers
 * have 4 or 8 bytes, and [N] marks what came with version N.
 *
 *     profile = header, [7] binary ids, records, counters, [9] bitmap, [11] uniform counters,
 *               names, [10] vtables, [10] vtable names, a value block for each record with sites
 *     record  = u64 hash of the name, u64 hash, pointer to the counters, [11] to the uniform
 *               counters, [9] to the bitmap, to the function, and one more, u32 number of counters,
 *               u16 number of sites of each kind, [11] u16 size of a wave,
 *               [9] u32 size of the bitmap
 *     vtable  = u64 hash of the name, pointer, u32 size
 *
 * From version 8 on, the pointers into sections are relative to their record.
 */
#ifndef PK_INSTRPROF_RAW_SECTIONS_H
#define PK_INSTRPROF_RAW_SECTIONS_H

#include "base/cursor.h"
#include "instrprof/model/profile.h"

enum { PK_RAW_MAGIC_BYTES = 8, PK_RAW_NEWEST = 11 };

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
    /* The first record's pointers to the start of each section. */
    uint64_t counters_base, bitmap_base, uniform_base;
    bool is_relative;
};

struct pk_raw_sections {
    struct pk_raw_encoding encoding;
    uint32_t flags;
    struct pk_raw_table table;
    struct pk_cursor binary_ids, counters, bitmap, uniform, vtables, vtable_names;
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

#define PK_USUAL_ENCODING(version)                                                                 \
    ((struct pk_raw_encoding){version, PK_LITTLE_ENDIAN, sizeof(uint64_t)})

static inline bool pk_is_usual_encoding(struct pk_raw_encoding encoding, uint32_t version)
{
    return encoding.version == version && encoding.order == PK_LITTLE_ENDIAN &&
           encoding.pointer_size == sizeof(uint64_t);
}

/*
 * Calls the inline FUNCTION with ENCODING as its last argument. A loop over the records is faster
 * with the usual encodings as constants that the compiler can use.
 */
#define PK_WITH_ENCODING(encoding, function, ...)                                                  \
    (pk_is_usual_encoding(encoding, 11)   ? function(__VA_ARGS__, PK_USUAL_ENCODING(11))           \
     : pk_is_usual_encoding(encoding, 10) ? function(__VA_ARGS__, PK_USUAL_ENCODING(10))           \
                                          : function(__VA_ARGS__, encoding))

/* The bytes of a record before the pointer to its function. */
PK_INLINE size_t pk_raw_address_offset(struct pk_raw_encoding encoding)
{
    size_t pointers = 1U + (encoding.version >= 9) + (encoding.version >= 11);
    return 2 * sizeof(uint64_t) + pointers * encoding.pointer_size;
}

PK_INLINE size_t pk_raw_record_size(struct pk_raw_encoding encoding)
{
    size_t size = pk_raw_address_offset(encoding) + 2 * encoding.pointer_size +
                  (encoding.version >= 10  ? 16
                   : encoding.version >= 9 ? 12
                                           : 8);
    return size + pk_padding(size);
}

static inline size_t pk_raw_counter_size(uint32_t flags)
{
    return flags & PK_BYTE_COUNTERS ? 1 : sizeof(uint64_t);
}

/* In a temporal profile, the time of the first call takes the place of this many counters. */
static inline uint32_t pk_raw_timestamp_counters(uint32_t flags)
{
    return flags & PK_TEMPORAL ? (uint32_t)(sizeof(uint64_t) / pk_raw_counter_size(flags)) : 0;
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
    return pk_load_pointer(table->records.at + index * pk_raw_record_size(encoding) +
                               pk_raw_address_offset(encoding),
                           encoding);
}

/* Where pointer NUMBER of record INDEX points, in bytes from the start of the section at BASE. */
PK_INLINE uint64_t pk_raw_offset_at(const struct pk_raw_table *table, size_t index, size_t number,
                                    uint64_t base)
{
    struct pk_raw_encoding encoding = table->encoding;
    size_t own = index * pk_raw_record_size(encoding);
    uint64_t pointer = pk_load_pointer(
        table->records.at + own + 2 * sizeof(uint64_t) + number * encoding.pointer_size, encoding);
    return (pointer + (table->is_relative ? own : 0) - base) &
           UINT64_MAX >> (64 - 8 * encoding.pointer_size);
}

/* Only for a profile that has uniform counters. */
static inline uint64_t pk_raw_uniform_offset_at(const struct pk_raw_table *table, size_t index)
{
    return pk_raw_offset_at(table, index, 1, table->uniform_base);
}

PK_INLINE struct pk_raw_function pk_raw_function_at(const struct pk_raw_table *table, size_t index)
{
    struct pk_raw_encoding encoding = table->encoding;
    const uint8_t *at = table->records.at + index * pk_raw_record_size(encoding);
    const uint8_t *sizes = at + pk_raw_address_offset(encoding) + 2 * encoding.pointer_size;
    struct pk_raw_function function = {
        .name_hash = pk_raw_name_hash_at(table, index),
        .hash = pk_load_u64(at + 8, encoding.order),
        .counters_offset = pk_raw_offset_at(table, index, 0, table->counters_base),
        .counter_count = pk_load_u32(sizes, encoding.order),
        .site_counts = {pk_load_u16(sizes + 4, encoding.order),
                        pk_load_u16(sizes + 6, encoding.order),
                        encoding.version >= 10 ? pk_load_u16(sizes + 8, encoding.order) : 0}};
    if (encoding.version >= 9)
        function.bitmap_size =
            pk_load_u32(sizes + (encoding.version >= 10 ? 12 : 8), encoding.order);
    if (function.bitmap_size)
        function.bitmap_offset =
            pk_raw_offset_at(table, index, encoding.version >= 11 ? 2 : 1, table->bitmap_base);
    return function;
}

static inline bool pk_raw_section_holds(const struct pk_cursor *section, uint64_t offset,
                                        uint64_t size)
{
    return offset <= pk_cursor_left(section) && size <= pk_cursor_left(section) - offset;
}

struct pk_error *pk_raw_record_damage(const struct pk_raw_table *table, size_t index,
                                      const char *cause);

static inline size_t pk_raw_vtable_size(struct pk_raw_encoding encoding)
{
    return encoding.pointer_size == sizeof(uint64_t) ? 24 : 16;
}

#endif
