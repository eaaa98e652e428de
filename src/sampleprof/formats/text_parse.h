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

/* Starts zeroed, but for the profile and the pack. */
struct pk_text_parser {
    struct pk_profile *profile; /* PK_CONTEXTS says which kind of header to expect */
    struct pk_pack *pack;       /* of the profile, if functions are to be packed; else NULL */
    size_t line_number;         /* within the block */

    /*
     * The open function is built with stand-ins for names: 0 for its own, and 1 and up for those
     * that its lines mention. They are all looked up at once when it ends.
     */
    struct pk_builder builder;
    PK_VECTOR(struct pk_name_entry) mentions;
    PK_VECTOR(pk_name) names; /* by stand-in */
    bool has_metadata;        /* or vtables, which keep it from being packed */
    struct pk_store scratch;  /* holds it until it is packed */
    struct pk_buffer record;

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
