#include "bisect/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/signals.h"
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

static bool is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal < 0)
        return false;
    bool is_foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_foreground;
}

/*
 * The command gets a process group of its own, so that a signal can be passed on to all of it. But
 * in the foreground it stays in ours, where it may read the terminal and gets its signals directly.
 *
 * Standard output is kept for the culprits. Returns 0, or the errno value of a failure.
 */
static int spawn(pid_t *child, char *const *arguments)
{
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    if (posix_spawnattr_init(&attributes) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO))
        pk_out_of_memory();
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    bool has_own_group = !is_in_foreground();
    posix_spawnattr_setflags(&attributes, has_own_group
                                              ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
                                              : POSIX_SPAWN_SETSIGDEF);
    /* If a parent left this ignored, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    pk_signals_hold();
    int failure = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environ);
    if (!failure)
        pk_signals_forward_to(has_own_group ? -*child : *child);
    pk_signals_release();
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static struct pk_error *wait_for_verdict(pid_t child, const char *name, enum pk_verdict *verdict)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return pk_error_system(name, errno);
    if (WIFSIGNALED(status))
        return pk_fail("%s: ended by a signal (%s), which stops the search", name,
                       strsignal(WTERMSIG(status)));
    status = WEXITSTATUS(status);
    if (status > HIGHEST_BAD_STATUS)
        return pk_fail("%s: exited with status %d, which stops the search", name, status);
    *verdict = status == 0 ? PK_GOOD : status == UNTESTABLE_STATUS ? PK_UNTESTABLE : PK_BAD;
    return NULL;
}

static struct pk_error *run(const pk_strings *command, const char *path, enum pk_verdict *verdict)
{
    assert(command->count);
    char **arguments = pk_alloc_zeroed(command->count + 1, sizeof *arguments);
    for (size_t i = 0; i < command->count; i++)
        arguments[i] = with_path(command->items[i], path);
    if (setenv("PROFKIT_PROFILE", path, true) != 0)
        pk_out_of_memory();
    pid_t child;
    int failure = spawn(&child, arguments);
    struct pk_error *error = failure ? pk_error_system(arguments[0], failure)
                                     : wait_for_verdict(child, arguments[0], verdict);
    pk_signals_forward_to(0);
    for (size_t i = 0; i < command->count; i++)
        free(arguments[i]);
    free((void *)arguments);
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
