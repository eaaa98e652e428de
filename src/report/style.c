#include "report/style.h"

#include <langinfo.h>
#include <sys/ioctl.h>

#include "base/memory.h"

struct pk_style pk_style_for(struct pk_output *output)
{
    struct pk_style style = {"", "", "", "", "", SIZE_MAX, false};
    if (!output->is_terminal)
        return style;
    output->is_styled = true;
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

size_t pk_room_in_row(const struct pk_buffer *buffer, const struct pk_style *style, size_t reserved)
{
    enum { LEAST_ROOM = 16 };
    if (style->columns == SIZE_MAX)
        return SIZE_MAX;
    struct pk_text text = pk_buffer_text(buffer);
    const char *newline = memrchr(text.start, '\n', text.length);
    size_t used = reserved;
    bool in_escape = false;
    for (const char *at = newline ? newline + 1 : text.start; at < pk_text_end(text); at++) {
        in_escape |= *at == '\033';
        used += !in_escape && (*at & 0xc0) != 0x80;
        in_escape &= *at != 'm';
    }
    return style->columns > used + LEAST_ROOM ? style->columns - used : LEAST_ROOM;
}

void pk_put_notes(struct pk_buffer *buffer, const struct pk_style *style,
                  const struct pk_notes *notes)
{
    if (!notes->negative_offsets && !notes->short_names)
        return;
    pk_put_format(buffer, "\n%s", style->dim);
    if (notes->negative_offsets)
        pk_put_string(
            buffer, "An offset such as 65533 (-3) is negative, and stored modulo 65536. Its code\n"
                    "is above the function's first line, or has no line of its own (line 0).\n");
    if (notes->short_names)
        pk_put_string(buffer,
                      "Long names are shortened to fit. A pipe or a file gets them whole.\n");
    pk_put_string(buffer, style->reset);
}
