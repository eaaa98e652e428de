/*
 * The basic-block address map: where clang put each block of each function. It is the section
 * .llvm_bb_addr_map, a series of functions. U is a ULEB128 number, and 0xNN a bit of the features.
 *
 *     function  u8 version, 2 to 5; features, u8 or from version 5 u16;
 *               with 0x08, U number of ranges, or else one; the ranges;
 *               with 0x01, U entry count; with 0x02 or 0x04, an analysis for each block
 *     range     u64 address; U number of blocks; the blocks, unless 0x10
 *     block     U id; U gap since the last block or the address;
 *               with 0x20, U n and n times U, the distance to the end of the next call;
 *               U size of the rest; U flags; with 0x40, u64 hash
 *     analysis  with 0x02, U frequency; with 0x80, U count;
 *               with 0x04, U n and n times: U id, U probability, and with 0x80 U count
 *
 * A function has several ranges if it is split. Gaps are padding, and a block may be empty.
 */
#ifndef PK_OBJECT_BLOCK_MAP_H
#define PK_OBJECT_BLOCK_MAP_H

#include "base/index.h"
#include "object/binary.h"

enum pk_block_flag {
    PK_BLOCK_IS_LANDING_PAD = 4,
    PK_BLOCK_CAN_FALL_THROUGH = 8,
    PK_BLOCK_JUMPS_INDIRECTLY = 16,
};

struct pk_mapped_block {
    uint64_t start, end;
    uint32_t id; /* the compiler's name for it; the copies of a cloned block share one */
    uint32_t flags;
};

/* Blocks that lie one after the other. It is not empty. */
struct pk_block_range {
    uint64_t start, end;
    uint32_t first_block, block_count;
    uint32_t function;
};

/* Its first block is the entry. */
struct pk_mapped_function {
    uint32_t first_block, block_count;
};

/* A zeroed map is empty. */
struct pk_block_map {
    PK_VECTOR(struct pk_mapped_function) functions; /* each has blocks */
    PK_VECTOR(struct pk_mapped_block) blocks;
    PK_VECTOR(struct pk_block_range) ranges; /* by start */
};

/* Says what to do if BINARY has no map, or one that does not describe its code. */
PK_MUST_USE struct pk_error *pk_block_map_read(struct pk_block_map *map,
                                               const struct pk_binary *binary);
/* The same for the bytes of the section. After either, MAP needs releasing even on failure. */
PK_MUST_USE struct pk_error *pk_block_map_decode(struct pk_block_map *map, struct pk_text section,
                                                 const char *path);
void pk_block_map_fini(struct pk_block_map *map);

struct pk_block_place {
    const struct pk_block_range *range; /* NULL if the map does not cover the address */
    uint32_t block;                     /* that holds it, or that follows the padding that does */
};

struct pk_block_place pk_block_map_find(const struct pk_block_map *map, uint64_t address);

#endif
