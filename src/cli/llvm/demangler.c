#include "cli/llvm/demangler.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/descriptor.h"

/* Files in memory take the place of pipes, so neither side waits for the other. */
static struct pk_error *filter(const pk_strings *command, int in, int out, struct pk_buffer *text)
{
    const char *name = command->items[0];
    int failure = in < 0 || out < 0 ? errno : pk_write_all(in, text->data, text->size), status;
    if (failure || lseek(in, 0, SEEK_SET) != 0)
        return pk_error_system(name, failure ? failure : errno);
    PK_TRY(pk_run_child(command, in, out, &status));
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
        return pk_fail("%s: the demangler failed", name);
    off_t size = lseek(out, 0, SEEK_END);
    text->size = 0;
    if (size < 0 || pread(out, pk_buffer_reserve(text, (size_t)size), (size_t)size, 0) != size)
        return pk_error_system(name, errno);
    text->size = (size_t)size;
    return NULL;
}

struct pk_error *pk_run_demangler(const pk_strings *command, struct pk_text *names, size_t count,
                                  struct pk_buffer *out)
{
    for (size_t i = 0; i < count; i++) {
        pk_put_text(out, names[i]);
        pk_put_char(out, '\n');
    }
    int files[] = {memfd_create("names", MFD_CLOEXEC), memfd_create("demangled", MFD_CLOEXEC)};
    struct pk_error *error = filter(command, files[0], files[1], out);
    for (size_t i = 0; i < PK_COUNT(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    PK_TRY(error);
    struct pk_text rest = pk_buffer_text(out);
    size_t done = 0;
    for (; done < count && pk_text_next_field(&rest, '\n', &names[done]); done++)
        names[done] = pk_text_trim(names[done]);
    return done == count && !rest.length
               ? NULL
               : pk_fail("%s: the demangler must write one line for each name", command->items[0]);
}
