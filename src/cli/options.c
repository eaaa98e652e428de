#include "cli/options.h"

enum { HELP_COLUMN = 32, LONGEST_WORD = 64 };

const char *pk_parser_keep(struct pk_parser *parser, struct pk_text text)
{
    char *copy = pk_copy_string(text.start, text.length);
    *pk_vector_add(&parser->owned) = copy;
    return copy;
}

static struct pk_found_option bind(const struct pk_bound_options *table,
                                   const struct pk_option *option)
{
    return (struct pk_found_option){option, (char *)table->settings + option->offset};
}

void pk_parser_fini(struct pk_parser *parser)
{
    for (size_t i = 0; i < parser->tables.count; i++)
        for (const struct pk_option *row = parser->tables.items[i].options; row->name; row++)
            if (row->type == PK_OPTION_LIST)
                pk_vector_fini((pk_strings *)bind(&parser->tables.items[i], row).field);
    for (size_t i = 0; i < parser->owned.count; i++)
        free(parser->owned.items[i]);
    pk_vector_fini(&parser->owned);
    pk_vector_fini(&parser->operands);
    pk_vector_fini(&parser->given);
    pk_vector_fini(&parser->tables);
}

/* Levenshtein's, a row at a time. */
static size_t edit_distance(struct pk_text a, struct pk_text b)
{
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.length; j++) {
            size_t replaced = diagonal + (a.start[i] != b.start[j]);
            diagonal = row[j + 1];
            row[j + 1] = PK_MIN(replaced, PK_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.length];
}

void pk_suggestion_consider(struct pk_suggestion *suggestion, const char *word)
{
    if (suggestion->typed.length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(pk_text_of(word), suggestion->typed);
    if (suggestion->typed.length >= 3 &&
        strncmp(word, suggestion->typed.start, suggestion->typed.length) == 0)
        distance = 1;
    if (distance <= 2 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}

/* By LETTER if it is not 0, else by NAME. */
static struct pk_found_option look_up(const struct pk_parser *parser, struct pk_text name,
                                      char letter)
{
    for (size_t i = 0; i < parser->tables.count; i++)
        for (const struct pk_option *row = parser->tables.items[i].options; row->name; row++)
            if (letter ? row->letter == letter : pk_text_equal(pk_text_of(row->name), name))
                return bind(&parser->tables.items[i], row);
    return (struct pk_found_option){0};
}

struct pk_error *pk_parser_find(const struct pk_parser *parser, struct pk_text name,
                                const char *prefix, struct pk_found_option *found)
{
    *found = look_up(parser, name, 0);
    if (found->option)
        return NULL;
    struct pk_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < parser->tables.count; i++)
        for (const struct pk_option *row = parser->tables.items[i].options; row->name; row++)
            if (row->help)
                pk_suggestion_consider(&suggestion, row->name);
    if (suggestion.best)
        return pk_usage_error("unknown option '%s%.*s'; did you mean '%s%s'?", prefix,
                              PK_TEXT_ARGS(name), *prefix ? "--" : "", suggestion.best);
    return pk_usage_error("unknown option '%s%.*s'; --help lists them", prefix, PK_TEXT_ARGS(name));
}

bool pk_option_needs_value(const struct pk_option *option)
{
    return option->value && !(option->type == PK_OPTION_NUMBER && option->constant);
}

/* The position of WORD in "a|b|c", or -1. */
static int position_among(const char *choices, const char *word)
{
    for (int position = 0;; position++) {
        size_t length = strcspn(choices, "|");
        if (pk_text_equal((struct pk_text){choices, length}, pk_text_of(word)))
            return position;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

static struct pk_error *bad_value(const struct pk_option *option, const char *expected,
                                  const char *value)
{
    return pk_usage_error("--%s takes %s, not '%s'", option->name, expected, value);
}

static struct pk_error *set_switch(struct pk_found_option found, const char *value)
{
    int position = position_among("false|true|0|1|False|True|FALSE|TRUE", value ? value : "1");
    if (position < 0)
        return bad_value(found.option, "true or false", value);
    if (found.option->type == PK_OPTION_FLAG)
        *(bool *)found.field = position % 2;
    else if (position % 2)
        *(int *)found.field = found.option->constant;
    return NULL;
}

static struct pk_error *set_percent(struct pk_found_option found, const char *value)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        return bad_value(found.option, "a percentage from 0 to 100", value);
    *(double *)found.field = percent;
    return NULL;
}

struct pk_error *pk_option_set(struct pk_found_option found, const char *value)
{
    const struct pk_option *option = found.option;
    if (option->type == PK_OPTION_INSTRUMENTATION)
        return pk_fail("--%s is not supported: profkit handles sample profiles only, not "
                       "instrumentation or memory profiles",
                       option->name);
    if (option->type == PK_OPTION_FLAG || option->type == PK_OPTION_CONSTANT)
        return set_switch(found, value);
    if (!value) {
        if (pk_option_needs_value(option))
            return pk_usage_error("--%s needs a value: %s", option->name, option->value);
        if (option->type == PK_OPTION_NUMBER)
            *(uint64_t *)found.field = (uint64_t)option->constant;
        return NULL;
    }
    switch (option->type) {
    case PK_OPTION_STRING:
        *(const char **)found.field = value;
        return NULL;
    case PK_OPTION_LIST:
        *pk_vector_add((pk_strings *)found.field) = value;
        return NULL;
    case PK_OPTION_NUMBER:
        return pk_text_to_u64(pk_text_of(value), found.field)
                   ? NULL
                   : bad_value(option, "a whole number", value);
    case PK_OPTION_PERCENT:
        return set_percent(found, value);
    case PK_OPTION_CHOICE:
        *(int *)found.field = position_among(option->value, value);
        return *(int *)found.field < 0 ? bad_value(option, option->value, value) : NULL;
    default:
        return NULL;
    }
}

/* Finds the option that ARGUMENT spells, and the value that is attached to it, if any. */
static struct pk_error *recognise(const struct pk_parser *parser, const char *argument,
                                  struct pk_found_option *found, const char **value)
{
    bool is_long = argument[1] == '-';
    const char *start = argument + 1 + is_long;
    struct pk_text name = {start, strcspn(start, "=")};
    *value = start[name.length] ? start + name.length + 1 : NULL;
    *found = look_up(parser, name, 0);
    if (found->option && !is_long && !parser->single_dash)
        return pk_usage_error("unknown option '%s'; did you mean '-%s'?", argument, argument);
    if (found->option)
        return NULL;
    if (!is_long || name.length == 1) {
        *found = look_up(parser, name, *start);
        bool glued = name.length > 1 && found->option && found->option->value;
        if (glued && (!parser->single_dash || pk_is_digit(start[1])))
            *value = start + 1;
        else if (name.length > 1)
            found->option = NULL;
    }
    return found->option ? NULL : pk_parser_find(parser, name, is_long ? "--" : "-", found);
}

struct pk_error *pk_parse_arguments(struct pk_parser *parser, const pk_strings *arguments,
                                    const char *only)
{
    bool options_ended = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i], *value;
        if (options_ended || argument[0] != '-' || !argument[1]) {
            if (!only)
                *pk_vector_add(&parser->operands) = argument;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
        } else {
            struct pk_found_option found;
            PK_TRY(recognise(parser, argument, &found, &value));
            if (!value && pk_option_needs_value(found.option) && i + 1 < arguments->count)
                value = arguments->items[++i];
            if (only && strcmp(found.option->name, only) != 0)
                continue;
            PK_TRY(pk_option_set(found, value));
            *pk_vector_add(&parser->given) = found.option->name;
        }
    }
    return NULL;
}

static void put_option_help(struct pk_buffer *buffer, const struct pk_option *option)
{
    size_t start = buffer->size;
    if (option->letter)
        pk_put_format(buffer, "  -%c, --%s", option->letter, option->name);
    else
        pk_put_format(buffer, "      --%s", option->name);
    if (option->value)
        pk_put_format(buffer, pk_option_needs_value(option) ? "=%s" : "[=%s]", option->value);
    if (buffer->size - start + 2 > HELP_COLUMN) {
        pk_put_char(buffer, '\n');
        start = buffer->size;
    }
    pk_put_repeated(buffer, ' ', HELP_COLUMN - (buffer->size - start));
    pk_put_format(buffer, "%s\n", option->help);
}

void pk_put_options_help(struct pk_buffer *buffer, const struct pk_parser *parser)
{
    for (size_t i = 0; i < parser->tables.count; i++) {
        const struct pk_bound_options *table = &parser->tables.items[i];
        if (table->title)
            pk_put_format(buffer, "\n%s:\n", table->title);
        for (const struct pk_option *row = table->options; row->name; row++)
            if (row->help && look_up(parser, pk_text_of(row->name), 0).option == row)
                put_option_help(buffer, row);
    }
}
