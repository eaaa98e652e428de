#include "object/block_map.h"

#include <gelf.h>

#include "base/cursor.h"
#include "base/sort.h"

#define SECTION ".llvm_bb_addr_map"

enum { OLDEST_VERSION = 2, WIDE_FEATURES_VERSION = 5, NEWEST_VERSION = 5 };
enum { UNVERSIONED_SECTION_TYPE = 0x6fff4c08 };
enum { MIN_RANGE_BYTES = 9, MIN_BLOCK_BYTES = 4 };

enum feature {
    ENTRY_COUNT = 0x01,
    FREQUENCIES = 0x02,
    PROBABILITIES = 0x04,
    SEVERAL_RANGES = 0x08,
    NO_BLOCKS = 0x10,
    CALL_ENDS = 0x20,
    HASHES = 0x40,
    SAMPLED_COUNTS = 0x80,
    KNOWN_FEATURES = 0xff,
};

static unsigned read_features(struct pk_cursor *in)
{
    unsigned version = pk_read_byte(in);
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        pk_cursor_fail(in, "version %u is too %s; profkit reads versions %d to %d", version,
                       version < OLDEST_VERSION ? "old" : "new", OLDEST_VERSION, NEWEST_VERSION);
    unsigned features = pk_read_byte(in);
    if (version >= WIDE_FEATURES_VERSION)
        features |= (unsigned)pk_read_byte(in) << 8;
    if (features > KNOWN_FEATURES)
        pk_cursor_fail(in, "the feature 0x%x is too new; profkit reads those up to 0x%x",
                       features & ~(unsigned)KNOWN_FEATURES, (unsigned)SAMPLED_COUNTS);
    return features;
}

static uint32_t read_u32_number(struct pk_cursor *in, const char *what)
{
    uint64_t value = pk_read_uleb(in);
    if (value > UINT32_MAX)
        pk_cursor_fail(in, "%s of %" PRIu64 " does not fit in 32 bits", what, value);
    return (uint32_t)value;
}

/* Reads a distance, and moves *ADDRESS on by it. */
static void advance(struct pk_cursor *in, uint64_t *address)
{
    if (__builtin_add_overflow(*address, read_u32_number(in, "a distance"), address))
        pk_cursor_fail(in, "a block ends past the last address");
}

static struct pk_mapped_block read_block(struct pk_cursor *in, unsigned features, uint64_t address)
{
    struct pk_mapped_block block = {.id = read_u32_number(in, "a block id")};
    advance(in, &address);
    block.start = address;
    for (size_t calls = features & CALL_ENDS ? pk_read_count(in, 1) : 0; calls > 0; calls--)
        advance(in, &address);
    advance(in, &address);
    block.end = address;
    block.flags = read_u32_number(in, "a set of flags");
    if (features & HASHES)
        pk_read_u64(in);
    return block;
}

/* Returns the number of blocks, even if they are left out. */
static uint64_t read_range(struct pk_block_map *map, struct pk_cursor *in, unsigned features)
{
    uint64_t address = pk_read_u64(in);
    if (features & NO_BLOCKS)
        return read_u32_number(in, "a number of blocks");
    struct pk_block_range range = {.start = address,
                                   .end = address,
                                   .first_block = (uint32_t)map->blocks.count,
                                   .block_count = (uint32_t)pk_read_count(in, MIN_BLOCK_BYTES),
                                   .function = (uint32_t)map->functions.count};
    for (size_t i = 0; i < range.block_count && !in->failed; i++) {
        struct pk_mapped_block block = read_block(in, features, range.end);
        *pk_vector_add(&map->blocks) = block;
        range.end = block.end;
    }
    if (range.start < range.end)
        *pk_vector_add(&map->ranges) = range;
    return range.block_count;
}

static void skip_numbers(struct pk_cursor *in, size_t count)
{
    while (count--)
        pk_read_uleb(in);
}

/* What the compiler expected of the function. A recording knows better. */
static void skip_analyses(struct pk_cursor *in, unsigned features, uint64_t block_count)
{
    size_t counts = features & SAMPLED_COUNTS ? 1 : 0;
    if (features & ENTRY_COUNT)
        pk_read_uleb(in);
    if (!(features & (FREQUENCIES | PROBABILITIES)))
        return;
    for (uint64_t i = 0; i < block_count && !in->failed; i++) {
        skip_numbers(in, (features & FREQUENCIES ? 1 : 0) + counts);
        if (features & PROBABILITIES)
            skip_numbers(in, pk_read_count(in, 2 + counts) * (2 + counts));
    }
}

static void read_function(struct pk_block_map *map, struct pk_cursor *in)
{
    unsigned features = read_features(in);
    size_t first = map->blocks.count;
    uint64_t block_count = 0;
    size_t ranges = features & SEVERAL_RANGES ? pk_read_count(in, MIN_RANGE_BYTES) : 1;
    for (; ranges > 0 && !in->failed; ranges--)
        block_count += read_range(map, in, features);
    skip_analyses(in, features, block_count);
    if (map->blocks.count >= PK_NONE)
        pk_cursor_fail(in, "there are too many blocks");
    if (map->blocks.count > first)
        *pk_vector_add(&map->functions) =
            (struct pk_mapped_function){(uint32_t)first, (uint32_t)(map->blocks.count - first)};
}

struct pk_error *pk_block_map_decode(struct pk_block_map *map, struct pk_text section,
                                     const char *path)
{
    struct pk_cursor in = pk_cursor_over(section.start, section.length, path, SECTION);
    while (pk_cursor_left(&in) && !in.failed)
        read_function(map, &in);
    pk_sort(map->ranges.items, map->ranges.count, sizeof *map->ranges.items, pk_compare_starts);
    return pk_cursor_error(&in);
}

static bool is_unversioned(const struct pk_elf_file *file)
{
    GElf_Shdr header;
    return gelf_getshdr(pk_elf_section(file, SECTION), &header) &&
           header.sh_type == UNVERSIONED_SECTION_TYPE;
}

struct pk_error *pk_block_map_read(struct pk_block_map *map, const struct pk_binary *binary)
{
    const char *path = binary->file.path;
    struct pk_text section = pk_binary_section(binary, SECTION);
    if (!section.length)
        return pk_fail("%s: has no section " SECTION "; compile with -fbasic-block-address-map, "
                       "with LTO also link with -Wl,--lto-basic-block-address-map, and do not "
                       "strip the result",
                       path);
    if (pk_binary_section(binary, ".note.bolt_info").length)
        return pk_fail("%s: BOLT has moved the blocks that " SECTION " describes; record the "
                       "binary that the linker made",
                       path);
    if (is_unversioned(&binary->file) || is_unversioned(&binary->debug_file))
        return pk_fail("%s: " SECTION " has the format of LLVM 14 and before, which is too old; "
                       "profkit reads versions %d to %d",
                       path, OLDEST_VERSION, NEWEST_VERSION);
    PK_TRY(pk_block_map_decode(map, section, path));
    return map->ranges.count ? NULL
                             : pk_fail("%s: " SECTION " lists no blocks; compile without -mllvm "
                                       "-basic-block-address-map-skip-bb-entries",
                                       path);
}

void pk_block_map_fini(struct pk_block_map *map)
{
    pk_vector_fini(&map->functions);
    pk_vector_fini(&map->blocks);
    pk_vector_fini(&map->ranges);
}

PK_ORDER(compare_end_to_start, struct pk_mapped_block, a->end <= b->start ? -1 : 1);

struct pk_block_place pk_block_map_find(const struct pk_block_map *map, uint64_t address)
{
    size_t count = pk_count_up_to(&map->ranges, address);
    if (!count || address >= map->ranges.items[count - 1].end)
        return (struct pk_block_place){NULL, PK_NONE};
    const struct pk_block_range *range = &map->ranges.items[count - 1];
    size_t before = pk_count_below(&(struct pk_mapped_block){.start = address},
                                   &map->blocks.items[range->first_block], range->block_count,
                                   sizeof(struct pk_mapped_block), compare_end_to_start);
    return (struct pk_block_place){range, range->first_block + (uint32_t)before};
}
