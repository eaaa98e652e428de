/*
 * The place in the record is passed around as AT, where it can stay in a register. The cursor is
 * brought up to date only near its end, or to fail.
 */
#include "sampleprof/model/record.h"

/* The least bytes that each sort of item takes, which bound the counts before them. */
enum { LINE_BYTES = 4, TARGET_BYTES = 2, INLINEE_BYTES = 6, SITE_BYTES = 3 };

struct walk {
    struct pk_record_checker checker;
    struct pk_cursor *in;
    const uint8_t *words_end; /* a word can be read at any address below this */
};

PK_INLINE uint64_t read_number(const struct walk *walk, const uint8_t **at)
{
    uint64_t value;
    if (PK_LIKELY(*at < walk->words_end && pk_scan_uleb_word(at, &value)))
        return value;
    walk->in->at = *at;
    value = pk_read_long_uleb(walk->in);
    *at = walk->in->at;
    return value;
}

PK_INLINE uint64_t read_small_number(const struct walk *walk, const uint8_t **at)
{
    return PK_LIKELY(*at < walk->words_end && **at < 0x80) ? *(*at)++ : read_number(walk, at);
}

/* A count that fits a word is not decoded: pk_check_record allows for the largest such. */
PK_INLINE void skip_count(struct walk *walk, const uint8_t **at)
{
    uint64_t value;
    if (PK_LIKELY(*at < walk->words_end && **at < 0x80))
        ++*at;
    else if (PK_UNLIKELY(*at >= walk->words_end || !pk_scan_uleb_word(at, &value)))
        walk->checker.count_bound += read_number(walk, at);
}

/* Returns where to go on, which is the end. */
static const uint8_t *fail(const struct walk *walk, const uint8_t *at, const char *cause)
{
    walk->in->at = at;
    pk_cursor_fail(walk->in, "%s", cause);
    return walk->in->end;
}

PK_INLINE size_t read_item_count(const struct walk *walk, const uint8_t **at, size_t item_bytes)
{
    uint64_t count = read_small_number(walk, at);
    if (PK_LIKELY(count < UINT32_MAX && count * item_bytes <= (uint64_t)(walk->in->end - *at)))
        return (size_t)count;
    walk->in->at = *at;
    *at = walk->in->end;
    return pk_cursor_bound(walk->in, count, item_bytes);
}

/* A location of two bytes is no feature, and is returned as 0. */
PK_INLINE pk_loc read_loc(const struct walk *walk, const uint8_t **at, uint32_t max_offset)
{
    if (PK_LIKELY(*at < walk->words_end && ((*at)[0] | (*at)[1]) < 0x80)) {
        *at += 2;
        return 0;
    }
    uint64_t offset = read_small_number(walk, at), discriminator = read_small_number(walk, at);
    const char *fault = pk_loc_fault(offset, discriminator, max_offset);
    if (PK_UNLIKELY(fault))
        *at = fail(walk, *at, fault);
    return pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
}

PK_INLINE void check_name(const struct walk *walk, const uint8_t **at, unsigned char role)
{
    uint64_t index = read_number(walk, at);
    if (PK_LIKELY(index < walk->checker.name_count)) {
        pk_mark_role(&walk->checker.roles[index], role);
        return;
    }
    walk->in->at = *at;
    *at = walk->in->end;
    pk_cursor_fail_index(walk->in, "name", index, walk->checker.name_count);
}

static const uint8_t *check_targets(struct walk *walk, const uint8_t *at, unsigned char role)
{
    for (size_t left = read_item_count(walk, &at, TARGET_BYTES); left && !walk->in->failed;
         left--) {
        check_name(walk, &at, role);
        skip_count(walk, &at);
        walk->checker.found.features |= role == PK_AS_VTABLE ? PK_HAS_VTABLES : 0U;
    }
    return at;
}

/* Most lines have a byte each for offset, discriminator and count, and then 0 for no targets. */
PK_INLINE bool is_small_line(const struct walk *walk, const uint8_t *at)
{
    return at < walk->words_end && !(pk_load_u32(at, PK_LITTLE_ENDIAN) & 0xff808080);
}

static const uint8_t *check_body(struct walk *walk, const uint8_t *at, size_t depth)
{
    const struct pk_cursor *in = walk->in;
    struct pk_record_checker *checker = &walk->checker;
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH))
        return fail(walk, at, PK_TOO_DEEP);
    skip_count(walk, &at);
    for (size_t left = read_item_count(walk, &at, LINE_BYTES); left && !in->failed; left--) {
        if (is_small_line(walk, at)) {
            at += LINE_BYTES;
            continue;
        }
        checker->found.line_bits |= read_loc(walk, &at, PK_MAX_LINE_OFFSET);
        skip_count(walk, &at);
        if (PK_LIKELY(at < walk->words_end && *at == 0))
            at++;
        else
            at = check_targets(walk, at, PK_AS_TARGET);
    }
    for (size_t left = read_item_count(walk, &at, INLINEE_BYTES); left && !in->failed; left--) {
        checker->found.site_bits |= read_loc(walk, &at, UINT32_MAX);
        check_name(walk, &at, PK_AS_INLINEE);
        at = check_body(walk, at, depth + 1);
    }
    if (PK_LIKELY(!checker->has_vtables))
        return at;
    for (size_t left = read_item_count(walk, &at, SITE_BYTES); left && !in->failed; left--) {
        read_loc(walk, &at, PK_MAX_LINE_OFFSET);
        at = check_targets(walk, at, PK_AS_VTABLE);
    }
    return at;
}

uint64_t pk_check_record(struct pk_record_checker *checker, struct pk_cursor *in)
{
    struct walk walk = {*checker, in, in->end - PK_MIN(pk_cursor_left(in), PK_ULEB_PADDING)};
    const uint8_t *start = in->at, *at = start;
    uint64_t total = read_number(&walk, &at);
    if (!in->failed)
        in->at = check_body(&walk, start, 0);
    *checker = walk.checker;
    checker->count_bound += (pk_u128)(size_t)(in->at - start) << PK_ULEB_WORD_BITS;
    return total;
}
