/*
 * Picks, among thousands of regular expressions, the few that can match a text. Most start with
 * some literal text, and those prefixes are kept in one trie. A zeroed index is empty.
 */
#ifndef PK_PATTERN_PREFIXES_H
#define PK_PATTERN_PREFIXES_H

#include "names/contexts.h"

typedef PK_VECTOR(uint32_t) pk_pattern_ids;

/* Also drops the ids that repeat. */
void pk_sort_pattern_ids(pk_pattern_ids *ids);

struct pk_prefixes {
    struct pk_contexts trie;    /* a frame for each byte */
    PK_VECTOR(uint32_t) latest; /* by frame: the last entry with that prefix, or PK_NONE */
    PK_VECTOR(struct pk_prefix_entry) entries;
    pk_pattern_ids without_prefix;
    bool has_unanchored;
};

/* What every match of a regular expression starts with. It may be empty. */
struct pk_regex_prefix {
    struct pk_buffer text;
    bool is_anchored; /* at the start of the subject */
};

/* The text needs freeing. */
struct pk_regex_prefix pk_regex_prefix_of(struct pk_text source);

/* An empty SOURCE makes PATTERN a candidate for every text. */
void pk_prefixes_add(struct pk_prefixes *prefixes, struct pk_text source, uint32_t pattern);
/* Sets CANDIDATES to the patterns that may match SUBJECT, in order. Any thread may call this. */
void pk_prefixes_find(struct pk_prefixes *prefixes, struct pk_text subject,
                      pk_pattern_ids *candidates);
void pk_prefixes_fini(struct pk_prefixes *prefixes);

#endif
