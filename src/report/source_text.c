#include "report/source_text.h"

#include <sys/stat.h>

#include "base/escape.h"
#include "base/input.h"

enum { TAB_WIDTH = 8 };

/* A path from a binary could name a device or a FIFO, which might never end. */
static bool is_regular_file(struct pk_buffer *path)
{
    struct stat status;
    return stat(pk_buffer_string(path), &status) == 0 && S_ISREG(status.st_mode);
}

static bool find_file(struct pk_buffer *found, const char *path, const pk_strings *folders)
{
    for (const char *end = path; *end; end += strcspn(end, "/")) {
        end += strspn(end, "/");
        for (size_t i = 0; i < folders->count; i++) {
            found->size = 0;
            pk_put_format(found, "%s/%s", folders->items[i], end);
            if (is_regular_file(found))
                return true;
        }
    }
    found->size = 0;
    pk_put_format(found, "%s%s", path[0] == '/' ? "" : "./", path);
    return is_regular_file(found);
}

static struct pk_error *read_contents(struct pk_buffer *contents, const char *path)
{
    struct pk_input input;
    PK_TRY(pk_input_open(&input, path));
    struct pk_error *error = pk_input_read_all(&input, contents);
    pk_input_close(&input);
    return error;
}

struct pk_source_text pk_source_text_read(const char *path, const pk_strings *folders,
                                          struct pk_log *log)
{
    struct pk_source_text text = {0};
    struct pk_buffer found = {0};
    struct pk_error *error =
        find_file(&found, path, folders)
            ? read_contents(&text.contents, pk_buffer_string(&found))
            : pk_fail("%s: cannot find this source file; name its folder with --source-dir", path);
    text.is_found = !error;
    if (error)
        pk_log_warning(log, "%s", error->message);
    struct pk_text rest = pk_text_skip_bom(pk_buffer_text(&text.contents)), line;
    while (!error && pk_text_next_field(&rest, '\n', &line)) {
        line.length -= pk_text_ends_with(line, "\r");
        *pk_vector_add(&text.lines) = line;
    }
    pk_error_free(error);
    pk_buffer_fini(&found);
    return text;
}

void pk_source_text_fini(struct pk_source_text *text)
{
    pk_buffer_fini(&text->contents);
    pk_vector_fini(&text->lines);
}

void pk_source_text_check(const struct pk_source_text *text, const char *path, uint64_t number,
                          struct pk_log *log)
{
    if (text->is_found && number > text->lines.count)
        pk_log_warning(log,
                       "%s: has no line %" PRIu64 "; the file, the binary and the profile are not "
                       "of one version",
                       path, number);
}

void pk_put_source_line(struct pk_buffer *out, struct pk_text line, size_t room)
{
    size_t start = out->size;
    for (const char *tab; (tab = memchr(line.start, '\t', line.length));) {
        pk_put_printable(out, pk_text_between(line.start, tab));
        pk_put_repeated(out, ' ', TAB_WIDTH - (out->size - start) % TAB_WIDTH);
        line = pk_text_between(tab + 1, pk_text_end(line));
    }
    pk_put_printable(out, line);
    if (out->size - start <= room)
        return;
    for (out->size = start + room - strlen("..."); (out->data[out->size] & 0xc0) == 0x80;)
        out->size--;
    pk_put_string(out, "...");
}
