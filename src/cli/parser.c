#include "cli/parser.h"

#include "cli/suggestion.h"

/* By LETTER if it is not 0, else by NAME. The result has no option if there is none. */
static struct pk_bound_option look_up(const struct pk_parser *parser, struct pk_text name,
                                      char letter)
{
    for (size_t i = 0; i < parser->entries.count; i++) {
        const struct pk_option *option = parser->entries.items[i].bound.option;
        if (letter ? option->letter == letter : pk_text_equal(pk_text_of(option->name), name))
            return parser->entries.items[i].bound;
    }
    return (struct pk_bound_option){0};
}

void pk_parser_add_table(struct pk_parser *parser, const char *heading,
                         const struct pk_option *options, void *settings)
{
    for (const struct pk_option *option = options; option->name; option++) {
        if (look_up(parser, pk_text_of(option->name), 0).option)
            continue;
        void *field = (char *)settings + option->offset;
        const void *default_value = pk_arena_copy(&parser->arena, field, option->size, 1);
        *pk_vector_add(&parser->entries) =
            (struct pk_parser_entry){{option, field, default_value}, .heading = heading};
    }
}

void pk_parser_fini(struct pk_parser *parser)
{
    for (size_t i = 0; i < parser->entries.count; i++)
        pk_option_release(parser->entries.items[i].bound);
    pk_vector_fini(&parser->entries);
    pk_vector_fini(&parser->operands);
    pk_vector_fini(&parser->given);
    pk_vector_fini(&parser->parsed);
    pk_arena_fini(&parser->arena);
}

struct pk_error *pk_parser_find(const struct pk_parser *parser, struct pk_text name,
                                const char *prefix, struct pk_bound_option *found)
{
    *found = look_up(parser, name, 0);
    if (found->option)
        return NULL;
    struct pk_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < parser->entries.count; i++)
        if (pk_is_listed(&parser->entries.items[i]))
            pk_suggestion_consider(&suggestion, parser->entries.items[i].bound.option->name);
    if (suggestion.best)
        return pk_usage_error("unknown option '%s%.*s'; did you mean '%s%s'?", prefix,
                              PK_TEXT_ARGS(name), *prefix ? "--" : "", suggestion.best);
    return pk_usage_error("unknown option '%s%.*s'; --help lists them", prefix, PK_TEXT_ARGS(name));
}

struct pk_error *pk_parser_set(struct pk_parser *parser, struct pk_bound_option bound,
                               const char *value)
{
    *pk_vector_add(&parser->parsed) = (struct pk_parsed_option){bound.option, value};
    return pk_option_set(bound, value, &parser->given);
}

/* Finds the option that ARGUMENT spells, and the value that is attached to it, if any. */
static struct pk_error *recognise(const struct pk_parser *parser, const char *argument,
                                  struct pk_bound_option *found, const char **value)
{
    bool is_long = argument[1] == '-';
    const char *start = argument + 1 + is_long;
    struct pk_text name = {start, strcspn(start, "=")};
    *value = start[name.length] ? start + name.length + 1 : NULL;
    *found = look_up(parser, name, 0);
    if (found->option && !is_long && !parser->is_llvm_style)
        return pk_usage_error("unknown option '%s'; did you mean '-%s'?", argument, argument);
    if (found->option)
        return NULL;
    if (!is_long || name.length == 1) {
        *found = look_up(parser, name, *start);
        bool glued = name.length > 1 && found->option && pk_option_needs_value(found->option);
        if (glued && (!parser->is_llvm_style || pk_is_digit(start[1])))
            *value = start + 1;
        else if (name.length > 1)
            found->option = NULL;
    }
    return found->option ? NULL : pk_parser_find(parser, name, is_long ? "--" : "-", found);
}

/* Refuses a second path, which would silently replace the first. Aliases share their field. */
static struct pk_error *check_repeat(struct pk_parser *parser, struct pk_bound_option found,
                                     const char *path)
{
    if (found.option->type != PK_OPTION_STRING || !found.option->is_path || !path ||
        parser->is_llvm_style)
        return NULL;
    /* The first option that stores in the field keeps the path. At the latest, that is FOUND. */
    struct pk_parser_entry *entry = parser->entries.items;
    while (entry->bound.field != found.field || !entry->bound.option->size)
        entry++;
    if (entry->path && strcmp(entry->path, path) != 0)
        return pk_usage_error(
            "--%s takes one file, but is given both %s and %s; leave out one of them",
            found.option->name, entry->path, path);
    entry->path = path;
    return NULL;
}

struct pk_error *pk_parse_arguments(struct pk_parser *parser, const pk_strings *arguments,
                                    const char *only)
{
    bool options_ended = false;
    pk_strings *operands = &parser->operands;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i], *value;
        if (options_ended || argument[0] != '-' || !argument[1]) {
            if (!only)
                *pk_vector_add(operands) = argument;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
            operands = parser->trailing ? parser->trailing : operands;
        } else {
            struct pk_bound_option found;
            PK_TRY(recognise(parser, argument, &found, &value));
            if (!value && pk_option_needs_value(found.option) && i + 1 < arguments->count)
                value = arguments->items[++i];
            if (only && strcmp(found.option->name, only) != 0)
                continue;
            if (found.option->replaces_recipe && !parser->has_replaced_list) {
                parser->has_replaced_list = true;
                ((pk_strings *)found.field)->count = 0;
            }
            operands = found.option->type == PK_OPTION_OPERANDS ? found.field : operands;
            PK_TRY(check_repeat(parser, found, value));
            PK_TRY(pk_parser_set(parser, found, value));
        }
    }
    return NULL;
}
