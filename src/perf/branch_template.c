#include "perf/branch_template.h"

#include "base/hex.h"
#include "base/lines.h"

enum { LOW_DIGITS = 8, FLAG_BYTES = sizeof "/P/-/-/" - 1 };

_Static_assert(PK_TEMPLATE_BYTES + PK_VECTOR_BYTES <= PK_BLOCK_SLACK,
               "reads stay within the slack");

/* A mask of the COUNT bits below bit END. */
static uint64_t bits_below(unsigned end, unsigned count)
{
    return ((UINT64_C(1) << count) - 1) << (end - count);
}

PK_INLINE bool is_first_flag(char flag)
{
    return flag >= 'A' || flag == '-';
}

void pk_learn_branch(struct pk_branch_templates *templates, struct pk_text printed,
                     const struct pk_branch *branch)
{
    unsigned from_width = pk_hex_width(branch->from), to_width = pk_hex_width(branch->to);
    unsigned from_end = 2 + from_width, to_end = from_end + 3 + to_width;
    unsigned cycles = to_end + FLAG_BYTES;
    const char *text = printed.start;
    if (from_end < LOW_DIGITS || printed.length < cycles || text[1] != 'x' ||
        memcmp(text + from_end, "/0x", 3) != 0 || text[to_end] != '/' ||
        !is_first_flag(text[to_end + 1]) || memcmp(text + to_end + 2, "/-/-/", FLAG_BYTES - 2) != 0)
        return;
    unsigned from_low = PK_MIN(from_width, LOW_DIGITS), to_low = PK_MIN(to_width, LOW_DIGITS);
    uint64_t differing =
        bits_below(from_end, from_low) | bits_below(to_end, to_low) | bits_below(to_end + 2, 1);
    /* The first byte of the next branch shows that the blanks have ended. */
    unsigned whole = (unsigned)printed.length + 1;
    struct pk_branch_template *made = &templates->latest[templates->made++ % PK_BRANCH_TEMPLATES];
    *made = (struct pk_branch_template){
        .fixed = bits_below(cycles, cycles) & ~differing,
        .fixed_with_rest =
            whole <= PK_TEMPLATE_BYTES ? bits_below(whole, whole) & ~differing : UINT64_MAX,
        .from_end = from_end,
        .to_end = to_end,
        .length = (unsigned)printed.length,
        .high = {.from = branch->from >> 32 << 32,
                 .to = branch->to >> 32 << 32,
                 .kind = branch->kind},
        .digit_bits =
            (unsigned)(bits_below(LOW_DIGITS, from_low) | bits_below(2 * LOW_DIGITS, to_low)),
        .value_mask =
            bits_below(32 + 4 * from_low, 4 * from_low) | bits_below(4 * to_low, 4 * to_low)};
    memcpy(made->text, text, sizeof made->text);
}

/* A bit for each byte of TEXT that differs from the template, and for all bytes past that. */
PK_INLINE uint64_t find_differences(const struct pk_branch_template *like, const char *text)
{
    uint64_t same = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < PK_TEMPLATE_BYTES; i += PK_VECTOR_BYTES)
        same |= (uint64_t)pk_match_bits(pk_load_vector(text + i) == pk_load_vector(like->text + i))
                << i;
    return ~same;
}

/*
 * From the cycles on. Returns where the next branch starts, or NULL if these fields are longer than
 * a vector, as they are on a wrong path.
 */
PK_INLINE const char *scan_rest(const char *cycles, const char *end, enum pk_branch_kind *kind)
{
    pk_byte_vector rest = pk_load_vector(cycles);
    unsigned length = pk_first_match(pk_match_bits(rest <= ' '));
    unsigned field_ends = pk_match_bits(rest == '/') | ~0U << length;
    unsigned type = pk_first_match(field_ends) + 1;
    unsigned type_length = pk_first_match(field_ends >> type);
    *kind = type_length ? pk_script_branch_kind((struct pk_text){cycles + type, type_length})
                        : PK_BRANCH_UNKNOWN;
    const char *after = cycles + length;
    return after == end || pk_is_blank(*after) ? pk_skip_blanks(after, end) : NULL;
}

/* Returns where the next branch starts, or NULL if the one at TEXT does not fit the template. */
PK_INLINE const char *match_branch(const struct pk_branch_template *like, const char *text,
                                   const char *end, struct pk_branch *branch)
{
    typedef uint64_t words __attribute__((vector_size(PK_VECTOR_BYTES)));
    uint64_t differences = find_differences(like, text);
    if (differences & like->fixed)
        return NULL;
    const char *flags = text + like->to_end;
    words digits = {pk_load_u64(text + like->from_end - LOW_DIGITS, PK_HOST_ORDER),
                    pk_load_u64(flags - LOW_DIGITS, PK_HOST_ORDER)};
    unsigned others;
    uint64_t values = pk_hex_vector((pk_byte_vector)digits, &others) & like->value_mask;
    if (PK_UNLIKELY(others & like->digit_bits || !values || !is_first_flag(flags[1])))
        return NULL;
    *branch = (struct pk_branch){like->high.from | values >> 32, like->high.to | (uint32_t)values,
                                 like->high.kind, flags[1] == 'M'};
    /* Where the processor counts no cycles, the rest tends to be the same too. */
    return differences & like->fixed_with_rest ? scan_rest(flags + FLAG_BYTES, end, &branch->kind)
                                               : text + like->length;
}

/* Adds branches at *BRANCH while they fit LIKE. Out of line, so that LIKE stays in registers. */
static __attribute__((noinline)) const char *
match_run(const struct pk_branch_template *restrict like, const char *at, const char *end,
          struct pk_branch **branch)
{
    struct pk_branch *into = *branch;
    for (const char *next; at < end && (next = match_branch(like, at, end, into)); at = next)
        into++;
    *branch = into;
    return at;
}

const char *pk_match_branches(const struct pk_branch_templates *templates, const char *at,
                              const char *end, pk_branches *into)
{
    pk_vector_reserve(into, (size_t)(end - at) / (LOW_DIGITS + FLAG_BYTES) + 1);
    struct pk_branch *branch = &into->items[into->count];
    size_t count = PK_MIN(templates->made, PK_BRANCH_TEMPLATES);
    for (size_t i = 0, misses = 0; at < end && misses < count; i = i + 1 < count ? i + 1 : 0) {
        const char *start = at;
        at = match_run(&templates->latest[i], at, end, &branch);
        misses = at == start ? misses + 1 : 1;
    }
    into->count = (size_t)(branch - into->items);
    return at;
}
