/* An option is one row of a table. The row serves the command line, recipes and --help alike. */
#ifndef PK_CLI_OPTION_H
#define PK_CLI_OPTION_H

#include "base/buffer.h"
#include "kind/applicability.h"

/* The comments give the type of the field that the option sets. */
enum pk_option_type {
    PK_OPTION_FLAG,            /* bool; also takes =true or =false */
    PK_OPTION_SWITCH,          /* enum pk_switch; the same, but remembers =false */
    PK_OPTION_CONSTANT,        /* an enum, set to the row's constant; =false undoes that */
    PK_OPTION_STRING,          /* const char * */
    PK_OPTION_LIST,            /* pk_strings; the option repeats */
    PK_OPTION_OPERANDS,        /* pk_strings; takes no value, but the operands after it */
    PK_OPTION_INPUT,           /* pk_sources; the option repeats, and takes a path */
    PK_OPTION_WEIGHTED_INPUT,  /* the same, but takes WEIGHT,PATH */
    PK_OPTION_NUMBER,          /* uint64_t, within the row's bounds */
    PK_OPTION_OPTIONAL_NUMBER, /* the same, or the row's constant if no value follows "=" */
    PK_OPTION_PERCENT,         /* double, from 0 to 100 */
    PK_OPTION_CHOICE,          /* an enum, set by one of the row's choices */
    PK_OPTION_CUSTOM,          /* whatever the row's function sets */
    PK_OPTION_IGNORED_FLAG,    /* none */
    PK_OPTION_IGNORED_VALUE,   /* none */
    PK_OPTION_UNSUPPORTED,     /* none; an LLVM tool has it, and it is refused */
};

/* A list of choices ends with a row of zeros. */
struct pk_choice {
    const char *word;
    int value;
    unsigned needs; /* of enum pk_need, beyond those of the option */
};

/* A table of options ends with a row of zeros. */
struct pk_option {
    const char *name;
    size_t offset, size; /* of the field */

    const char *value_name; /* for --help alone, as is the help */
    const char *help;       /* NULL keeps the option out of --help */

    enum pk_option_type type;
    struct pk_applicability applies_to;
    char letter;
    bool is_path;         /* in a recipe, the value is relative to the recipe's folder */
    bool replaces_recipe; /* a list from the command line does not add to a recipe's */
    int constant;
    uint64_t least, most; /* a MOST of 0 is no bound */
    const struct pk_choice *choices;
    const char *refusal; /* why the option is not supported */
    /* Sets FIELD from VALUE. Returns NULL, or else what it expected. */
    const char *(*parse)(const char *value, void *field);
};

/* The start of a row, after which come the value's name, the help, and any other fields. */
#define PK_OPTION(option_name, option_type, settings, field)                                       \
    .name = (option_name), .type = PK_OPTION_##option_type, .offset = offsetof(settings, field),   \
    .size = sizeof(((settings *)0)->field)

/* An option, with the field that it sets in one run. */
struct pk_bound_option {
    const struct pk_option *option;
    void *field;
    const void *default_value; /* what the field held before any option was read */
};

bool pk_option_needs_value(const struct pk_option *option);
bool pk_option_repeats(const struct pk_option *option);

/* VALUE may be NULL if none is needed, and must outlive the field. Notes the option in GIVEN. */
PK_MUST_USE struct pk_error *pk_option_set(struct pk_bound_option bound, const char *value,
                                           pk_given_options *given);
/* Frees what a repeating option has collected. */
void pk_option_release(struct pk_bound_option bound);

/* Appends "a|b|c" for an option with choices, and else the name of its value. */
void pk_put_option_value(struct pk_buffer *out, const struct pk_option *option);

#endif
