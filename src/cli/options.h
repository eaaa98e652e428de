/* Options are rows of tables, which serve the command line, recipes and --help alike. */
#ifndef PK_CLI_OPTIONS_H
#define PK_CLI_OPTIONS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* Each names the type of the field that the option sets. */
enum pk_option_type {
    PK_OPTION_FLAG,    /* bool; also takes =true or =false */
    PK_OPTION_STRING,  /* const char * */
    PK_OPTION_LIST,    /* pk_strings; the option repeats */
    PK_OPTION_NUMBER,  /* uint64_t; the value is optional if the row has a constant to default to */
    PK_OPTION_PERCENT, /* double, from 0 to 100 */
    PK_OPTION_CHOICE,  /* an enum: the position of the value among the row's "a|b|c" */
    PK_OPTION_CONSTANT,        /* an enum: the row's constant */
    PK_OPTION_IGNORED,         /* none; takes a value if the row names one */
    PK_OPTION_INSTRUMENTATION, /* none; llvm-profdata has it for other profiles, and it is refused
                                */
};

/* A table ends with a row of zeros. */
struct pk_option {
    const char *name;
    enum pk_option_type type;
    size_t offset; /* of the field */
    const char
        *value;       /* what --help calls the value; a recipe resolves a FILE against its folder */
    const char *help; /* NULL keeps the option out of --help */
    char letter;
    int constant;
};

/* The start of a row, after which come .value, .help and so on. */
#define PK_OPTION(option_name, option_type, settings, field)                                       \
    .name = (option_name), .type = PK_OPTION_##option_type, .offset = offsetof(settings, field)

/* A table, and the struct that it fills. */
struct pk_bound_options {
    const char *title;
    const struct pk_option *options;
    void *settings;
};

/* Where tables share a name, the first has it. */
struct pk_parser {
    PK_VECTOR(struct pk_bound_options) tables;
    bool single_dash; /* -name is as good as --name, as in LLVM */
    pk_strings operands;
    pk_strings given;        /* the names of the options that were set, a recipe's too */
    PK_VECTOR(char *) owned; /* strings that settings point into */
};

/* Also releases the lists in the settings. */
void pk_parser_fini(struct pk_parser *parser);
/* A copy of TEXT that lasts as long as the parser. */
const char *pk_parser_keep(struct pk_parser *parser, struct pk_text text);

struct pk_found_option {
    const struct pk_option *option;
    void *field;
};

/* The error suggests the nearest name. PREFIX is how the user spelt options: "--", or "" in a
 * recipe. */
PK_MUST_USE struct pk_error *pk_parser_find(const struct pk_parser *parser, struct pk_text name,
                                            const char *prefix, struct pk_found_option *found);
bool pk_option_needs_value(const struct pk_option *option);
/* VALUE may be NULL if none is needed, and must outlive the settings. */
PK_MUST_USE struct pk_error *pk_option_set(struct pk_found_option found, const char *value);

/* With ONLY, every other option and the operands are passed over. */
PK_MUST_USE struct pk_error *pk_parse_arguments(struct pk_parser *parser,
                                                const pk_strings *arguments, const char *only);

void pk_put_options_help(struct pk_buffer *buffer, const struct pk_parser *parser);

/* Keeps the closest of several words to a mistyped one. Starts zeroed but for TYPED. */
struct pk_suggestion {
    struct pk_text typed;
    const char *best; /* NULL if none is close */
    size_t distance;
};
void pk_suggestion_consider(struct pk_suggestion *suggestion, const char *word);

#endif
