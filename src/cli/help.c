#include "cli/help.h"

enum { HELP_COLUMN = 32 };

static void put_option_help(struct pk_buffer *out, const struct pk_option *option)
{
    size_t start = out->size;
    if (option->letter)
        pk_put_format(out, "  -%c, --%s", option->letter, option->name);
    else
        pk_put_format(out, "      --%s", option->name);
    bool is_optional = option->type == PK_OPTION_OPTIONAL_NUMBER;
    if (is_optional || pk_option_needs_value(option)) {
        pk_put_string(out, is_optional ? "[=" : "=");
        pk_put_option_value(out, option);
        pk_put_string(out, is_optional ? "]" : "");
    }
    if (out->size - start + 2 > HELP_COLUMN) {
        pk_put_char(out, '\n');
        start = out->size;
    }
    struct pk_text rest = pk_text_of(option->help);
    for (struct pk_text line; pk_text_next_field(&rest, '\n', &line); start = out->size) {
        pk_put_repeated(out, ' ', HELP_COLUMN - (out->size - start));
        pk_put_text(out, line);
        pk_put_char(out, '\n');
    }
}

void pk_put_options_help(struct pk_buffer *out, const struct pk_parser *parser)
{
    const char *heading = "";
    for (size_t i = 0; i < parser->entries.count; i++) {
        const struct pk_parser_entry *entry = &parser->entries.items[i];
        if (!pk_is_listed(entry))
            continue;
        if (strcmp(entry->heading, heading) != 0)
            pk_put_format(out, "\n%s:\n", heading = entry->heading);
        put_option_help(out, entry->bound.option);
    }
}

void pk_put_options_list(struct pk_buffer *out, const struct pk_parser *parser)
{
    for (size_t i = 0; i < parser->entries.count; i++) {
        const struct pk_option *option = parser->entries.items[i].bound.option;
        if (option->type == PK_OPTION_UNSUPPORTED)
            continue;
        pk_put_format(out, "--%s %s %s", option->name,
                      pk_is_listed(&parser->entries.items[i]) ? "listed" : "hidden",
                      pk_option_needs_value(option) ? "value" : "flag");
        for (const struct pk_choice *choice = option->choices; choice && choice->word; choice++)
            pk_put_format(out, " %s", choice->word);
        pk_put_char(out, '\n');
    }
}
