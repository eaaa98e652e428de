/*
 * A block of perf script's lines, and the work on it that any thread can do: parsing each line by
 * itself beforehand, and afterwards delivering the samples that the lines turned out to make.
 */
#ifndef PK_PERF_SCRIPT_BLOCK_H
#define PK_PERF_SCRIPT_BLOCK_H

#include "perf/dispatch.h"
#include "perf/script_branches.h"

enum pk_line_shape {
    PK_LINE_EMPTY,
    PK_LINE_COMMENT,
    PK_LINE_FRAME,
    PK_LINE_FRAME_OR_IP, /* an address that ends in the column where a sample's ip would */
    PK_LINE_RECORD,
    PK_LINE_REPEATS,
    PK_LINE_FIELDS, /* a head, branches or both; or something that perf did not print */
};

struct pk_script_line {
    struct pk_text text;
    enum pk_line_shape shape;
    bool is_inlined; /* perf repeats a frame's address for each function that is inlined there */
    uint32_t more_frames; /* the lines after this frame that have only an address each */
    union {
        struct pk_script_address frame;
        const char *record; /* where its name starts */
        uint64_t repeats;
        size_t fields; /* an index */
    };
};

struct pk_script_fields {
    struct pk_text head_text; /* what comes before the branches */
    bool has_head, has_stack;
    struct pk_script_head head;
    struct pk_script_stack stack;
};

/* A chosen sample. Its branches and frames are the block's, and have joint addresses by now. */
struct pk_finished_sample {
    uint64_t ip, count;
    struct pk_outside outside;
    size_t first_branch, branch_count, frame_count;
};

struct pk_script_block {
    PK_VECTOR(struct pk_script_line) lines;
    PK_VECTOR(uint64_t) more_frames; /* those of each line in turn, which are not among the lines */
    PK_VECTOR(struct pk_script_fields) fields;
    struct pk_script_branches branches;
    struct pk_error *refusal; /* why parsing stopped early, at a line that is not text */

    PK_VECTOR(struct pk_finished_sample) samples;
    PK_VECTOR(uint64_t) frames; /* of each of those in turn */
    PK_CACHE_LINE_GAP;
};

/* Replaces the lines of BLOCK, whose samples have been delivered. TEXT is from pk_read_blocks. */
void pk_script_block_parse(struct pk_script_block *block, struct pk_text text);
void pk_script_block_deliver(struct pk_script_block *block, struct pk_dispatcher *dispatcher,
                             unsigned worker);
void pk_script_block_fini(struct pk_script_block *block);

enum pk_line_shape pk_script_line_shape(struct pk_text line);

#endif
