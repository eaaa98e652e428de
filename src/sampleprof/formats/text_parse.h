/* Parses whole records of a text profile. */
#ifndef PK_SAMPLEPROF_FORMATS_TEXT_PARSE_H
#define PK_SAMPLEPROF_FORMATS_TEXT_PARSE_H

#include "sampleprof/model/builder.h"
#include "sampleprof/model/profile.h"

/* A caller in a context's spelling. */
struct pk_parsed_frame {
    size_t end; /* past the " @ " that follows it */
    pk_context context;
    pk_loc call;
};

/* Starts zeroed, but for the profile and the builder's store. */
struct pk_text_parser {
    struct pk_profile *profile; /* PK_CONTEXTS says which kind of header to expect */
    struct pk_builder builder;
    size_t line_number; /* within the block */

    pk_context context; /* of the open function */
    uint64_t head;
    size_t metadata_depth; /* of the line before, if that was metadata; else 0 */

    /* The context before, whose outer frames the next one probably shares. */
    struct pk_text last_context;
    PK_VECTOR(struct pk_parsed_frame) callers;
};

void pk_text_parser_fini(struct pk_text_parser *parser);

/* The first line of TEXT that is neither blank nor a comment; empty if there is none. */
struct pk_text pk_first_significant_line(struct pk_text text);

/* BLOCK starts at a header and ends with a record. Returns NULL, or what is wrong with the line. */
const char *pk_parse_text_block(struct pk_text_parser *parser, struct pk_text block);

#endif
