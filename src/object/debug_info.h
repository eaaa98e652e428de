/*
 * What DWARF says of a binary's code. Functions are listed on opening; a unit's inlining and lines
 * are read when an address first needs them, so one thread uses this at a time.
 */
#ifndef PK_OBJECT_DEBUG_INFO_H
#define PK_OBJECT_DEBUG_INFO_H

#include "base/log.h"
#include "names/canonical.h"
#include "object/binary.h"
#include "object/function_ranges.h"

/* One level of inlining at an address. */
struct pk_source_frame {
    struct pk_text name;
    const char *file;       /* that declares it, under GCC 16's naming; else or if unknown NULL */
    uint32_t line;          /* of the instruction, or of the call to the next frame; 0 if unknown */
    uint32_t function_line; /* where the function is declared */
    uint32_t discriminator; /* as encoded: see object/discriminators.h */
    bool lacks_first_line;  /* function_line is unknown, and so are the offsets from it */
};

typedef PK_VECTOR(struct pk_source_frame) pk_source_frames;

/* Names last until this is closed, which must be before its binary is. */
struct pk_debug_info {
    pk_function_ranges ranges;
    struct pk_dwarf_tables *tables;
};

/* Fails, saying what to do, if the binary has no DWARF. There is then nothing to close. */
PK_MUST_USE struct pk_error *pk_debug_info_open(struct pk_debug_info *info,
                                                struct pk_binary *binary, enum pk_naming naming,
                                                struct pk_log *log);
void pk_debug_info_close(struct pk_debug_info *info);

/* Fails if some part that has been read since opening was damaged. Call it after the lookups. */
PK_MUST_USE struct pk_error *pk_debug_info_check(struct pk_debug_info *info);

/* Why some split units cannot be read, or NULL if all can. INFO may be closed. */
const char *pk_why_unread(const struct pk_debug_info *info);
/* Whether ADDRESS is in the code of such a unit. */
bool pk_is_unread_at(const struct pk_debug_info *info, uint64_t address);

/* The compiler of the function at ADDRESS, which some range holds. */
enum pk_producer pk_producer_at(const struct pk_debug_info *info, uint64_t address);
/* The option with which a compiler tells the first line of every function. */
const char *pk_first_line_option(enum pk_producer producer);

/* Replaces FRAMES with the inline stack at ADDRESS, outermost first. Empty outside any function. */
void pk_inline_stack_at(struct pk_debug_info *info, uint64_t address, pk_source_frames *frames);

/* The file that the outermost frame of FUNCTION has. */
const char *pk_file_of_function(struct pk_debug_info *info, pk_subprogram function);

/* Where a function is declared. */
struct pk_source_function {
    struct pk_text name;
    const char *file; /* as the compiler saw it, and absolute if it can be; NULL if unknown */
    uint32_t line;    /* 0 if unknown */
};

typedef void pk_source_function_fn(void *context, const struct pk_source_function *function);

/* Calls VISIT for each compiled function and each inlined copy, by any name that it has. */
void pk_each_source_function(struct pk_debug_info *info, pk_source_function_fn *visit,
                             void *context);

/* The line as profiles count it: from the function's first, wrapping at 16 bits. */
static inline uint32_t pk_frame_line_offset(const struct pk_source_frame *frame)
{
    return (frame->line - frame->function_line) & 0xffff;
}

#endif
