#include "bisect/command.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/child.h"
#include "base/descriptor.h"
#include "base/tempfile.h"

/* As for git bisect run. */
enum { UNTESTABLE_STATUS = 125, HIGHEST_BAD_STATUS = 127 };

static char *with_path(const char *argument, const char *path)
{
    struct pk_buffer text = {0};
    for (const char *mark; (mark = strstr(argument, "{}")); argument = mark + 2) {
        pk_put_text(&text, pk_text_between(argument, mark));
        pk_put_string(&text, path);
    }
    pk_put_string(&text, argument);
    return pk_buffer_string(&text);
}

static struct pk_error *verdict_of(int status, const char *name, enum pk_verdict *verdict)
{
    if (WIFSIGNALED(status))
        return pk_fail("%s: ended by a signal (%s), which stops the search", name,
                       strsignal(WTERMSIG(status)));
    status = WEXITSTATUS(status);
    if (status > HIGHEST_BAD_STATUS)
        return pk_fail("%s: exited with status %d, which stops the search", name, status);
    *verdict = status == 0 ? PK_GOOD : status == UNTESTABLE_STATUS ? PK_UNTESTABLE : PK_BAD;
    return NULL;
}

/* Standard output is kept for the culprits. */
static struct pk_error *run(const pk_strings *command, const char *path, enum pk_verdict *verdict)
{
    pk_strings arguments = {0};
    for (size_t i = 0; i < command->count; i++)
        *pk_vector_add(&arguments) = with_path(command->items[i], path);
    if (setenv("PROFKIT_PROFILE", path, true) != 0)
        pk_out_of_memory();
    int status = 0;
    struct pk_error *error = pk_run_child(&arguments, STDIN_FILENO, STDERR_FILENO, &status);
    if (!error)
        error = verdict_of(status, *pk_vector_at(&arguments, 0), verdict);
    for (size_t i = 0; i < arguments.count; i++)
        free((void *)arguments.items[i]);
    pk_vector_fini(&arguments);
    return error;
}

struct pk_error *pk_run_test_command(const pk_strings *command, struct pk_text profile,
                                     const char *suffix, enum pk_verdict *verdict)
{
    int fd;
    const char *path;
    struct pk_tempfile *file = pk_tempfile_create_named(suffix, &fd, &path);
    if (!file)
        return pk_error_system(pk_temporary_folder(), errno);
    int failure = pk_write_all(fd, profile.start, profile.length);
    struct pk_error *error = failure ? pk_error_system(path, failure) : run(command, path, verdict);
    pk_tempfile_discard(file);
    return error;
}
