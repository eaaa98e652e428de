/* Reads a command line by tables of options. */
#ifndef PK_CLI_PARSER_H
#define PK_CLI_PARSER_H

#include "base/arena.h"
#include "cli/option.h"

/* An option of the command being parsed, and the heading that --help lists it under. */
struct pk_parser_entry {
    struct pk_bound_option bound;
    const char *heading;
    const char *path; /* that the command line has given it so far, if it takes one */
};

static inline bool pk_is_listed(const struct pk_parser_entry *entry)
{
    return entry->bound.option->help;
}

struct pk_parsed_option {
    const struct pk_option *option;
    const char *value; /* may be NULL */
};

/* Starts zeroed, but for is_llvm_style and trailing. */
struct pk_parser {
    PK_VECTOR(struct pk_parser_entry) entries;
    bool is_llvm_style;     /* -name is as good as --name, and of two paths the last counts */
    bool has_replaced_list; /* a command has at most one option that replaces a recipe's list */
    pk_strings operands;
    pk_strings *trailing;   /* if set, it gets the words after "--", which are then no operands */
    pk_given_options given; /* a recipe's options too */
    PK_VECTOR(struct pk_parsed_option) parsed; /* in order, even the overridden ones */
    struct pk_arena arena; /* for default values, and for strings that fields point to */
};

/*
 * Adds the OPTIONS that fill the struct SETTINGS, which holds the defaults by now. A name that the
 * parser has already keeps its earlier meaning.
 */
void pk_parser_add_table(struct pk_parser *parser, const char *heading,
                         const struct pk_option *options, void *settings);
/* Also releases the lists in the settings. */
void pk_parser_fini(struct pk_parser *parser);

/* The error suggests the nearest name. PREFIX is what came before NAME: "--", or "" in a recipe. */
PK_MUST_USE struct pk_error *pk_parser_find(const struct pk_parser *parser, struct pk_text name,
                                            const char *prefix, struct pk_bound_option *found);

/* As pk_option_set. */
PK_MUST_USE struct pk_error *pk_parser_set(struct pk_parser *parser, struct pk_bound_option bound,
                                           const char *value);

/* If ONLY is not NULL, sets just the option of that name, and collects no operands. */
PK_MUST_USE struct pk_error *pk_parse_arguments(struct pk_parser *parser,
                                                const pk_strings *arguments, const char *only);

#endif
