#include "cli/llvm/response_files.h"

#include <unistd.h>

#include "base/lines.h"

enum { MAX_NESTING = 16 };

static bool separates(char c)
{
    return pk_is_blank(c) || c == '\n';
}

/* Cuts a word off REST, as a shell would: quotes group, and a backslash escapes. */
static bool next_word(struct pk_text *rest, struct pk_buffer *word)
{
    const char *at = rest->start, *end = pk_text_end(*rest);
    while (at < end && separates(*at))
        at++;
    if (at == end)
        return false;
    word->size = 0;
    for (char quote = 0; at < end && (quote || !separates(*at)); at++) {
        if (*at == '\\' && at + 1 < end)
            pk_put_char(word, *++at);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else
            pk_put_char(word, *at);
    }
    *rest = pk_text_between(at, end);
    return true;
}

/* A quoted word may span lines, so the lines are joined again. */
static struct pk_error *append_line(void *contents, const struct pk_text_line *line)
{
    pk_put_text(contents, line->text);
    pk_put_char(contents, '\n');
    return NULL;
}

static struct pk_error *expand(pk_strings *arguments, const char *argument, struct pk_arena *arena,
                               unsigned depth)
{
    if (argument[0] != '@' || access(argument + 1, F_OK) != 0) {
        *pk_vector_add(arguments) = argument;
        return NULL;
    }
    if (depth == MAX_NESTING)
        return pk_fail("%s: response files are nested deeper than the limit of %d", argument + 1,
                       MAX_NESTING);
    struct pk_input input;
    PK_TRY(pk_input_open(&input, argument + 1));
    struct pk_buffer contents = {0}, word = {0};
    struct pk_error *error = pk_read_lines(&input, append_line, &contents);
    pk_input_close(&input);
    struct pk_text rest = pk_buffer_text(&contents);
    while (!error && next_word(&rest, &word))
        error = expand(arguments, pk_arena_string(arena, pk_buffer_string(&word), word.size), arena,
                       depth + 1);
    pk_buffer_fini(&word);
    pk_buffer_fini(&contents);
    return error;
}

struct pk_error *pk_expand_argument(pk_strings *arguments, const char *argument,
                                    struct pk_arena *arena)
{
    return expand(arguments, argument, arena, 0);
}
