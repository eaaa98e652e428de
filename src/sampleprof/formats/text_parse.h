/* Parses a block of whole functions of a text profile, without touching the profile. */
#ifndef PK_SAMPLEPROF_FORMATS_TEXT_PARSE_H
#define PK_SAMPLEPROF_FORMATS_TEXT_PARSE_H

#include "sampleprof/formats/text_comments.h"
#include "sampleprof/model/builder.h"

/* What a block holds. Its names are indexes into its mentions, which point into its text. */
struct pk_text_block {
    PK_VECTOR(struct pk_name_entry) mentions; /* one for each time that a name is spelt */
    struct pk_contexts contexts;              /* may list one twice */
    pk_function_vector functions;
    unsigned flags;
    struct pk_text_comments comments;
    size_t line_count; /* so far, including a line with a fault */
};

/* A caller in a context's spelling. */
struct pk_parsed_frame {
    size_t end; /* past the " @ " that follows it */
    pk_context context;
    pk_loc call;
};

/* Starts zeroed, but for the first field. */
struct pk_text_parser {
    bool has_contexts;

    struct pk_text_block block;
    struct pk_builder builder; /* has the block's pack, without its names so far */
    pk_target_vector targets;  /* of one line */
    PK_VECTOR(uint8_t) roles;  /* by mention */
    size_t metadata_depth;     /* of the line before, if that was metadata; else 0 */

    /* The context before, whose outer frames the next one probably shares. */
    struct pk_text last_context;
    PK_VECTOR(struct pk_parsed_frame) callers;
    PK_CACHE_LINE_GAP;
};

void pk_text_parser_fini(struct pk_text_parser *parser);

/* Whether the first header in HEAD is that of a context. */
bool pk_text_has_contexts(struct pk_text head);

/*
 * Fills the parser's block from TEXT, which starts at a header and has PK_BLOCK_SLACK after it.
 * The packed bodies go to ARENA. Returns NULL, or what is wrong with the last line.
 */
const char *pk_parse_text_block(struct pk_text_parser *parser, struct pk_text text,
                                struct pk_arena *arena);

#endif
