#include "report/style.h"

#include <langinfo.h>
#include <sys/ioctl.h>

#include "base/memory.h"

struct pk_style pk_style_for(const struct pk_output *output)
{
    struct pk_style style = {"", "", "", "", "", SIZE_MAX, false};
    if (!output->is_terminal)
        return style;
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (!(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0)) {
        style.bold = "\033[1m";
        style.dim = "\033[2m";
        style.hot = "\033[31m";
        style.cool = "\033[34m";
        style.reset = "\033[0m";
    }
    struct winsize window;
    if (ioctl(output->fd, TIOCGWINSZ, &window) == 0 && window.ws_col)
        style.columns = window.ws_col;
    style.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    return style;
}

void pk_put_bar(struct pk_buffer *buffer, const struct pk_style *style, double percent,
                size_t width)
{
    size_t filled = (size_t)(PK_MIN(PK_MAX(percent, 0), 100) * (double)width / 100 + 0.5);
    pk_put_string(buffer, style->hot);
    for (size_t i = 0; i < filled; i++)
        pk_put_string(buffer, style->unicode ? "\u2588" : "#");
    pk_put_string(buffer, style->reset);
    pk_put_repeated(buffer, ' ', width - filled);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void pk_fit_to_terminal(struct pk_buffer *buffer, const struct pk_style *style, size_t start,
                        size_t used)
{
    enum { LEAST_ROOM = 24, DOTS = 3 };
    size_t room = style->columns > used + LEAST_ROOM ? style->columns - used : LEAST_ROOM;
    if (buffer->size - start <= room)
        return;
    char *end = buffer->data + buffer->size, *head_end = buffer->data + start + (room - DOTS) / 2;
    char *tail = end - (room - DOTS + 1) / 2;
    while (continues_character(*head_end))
        head_end--;
    while (continues_character(*tail))
        tail++;
    memset(head_end, '.', DOTS);
    memmove(head_end + DOTS, tail, (size_t)(end - tail));
    pk_buffer_commit(buffer, head_end + DOTS + (end - tail));
}
