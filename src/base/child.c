#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signals.h"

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
 * Returns 0, or the errno value of a failure.
 */
static int spawn(pid_t *child, char *const *arguments, int in, int out)
{
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    if (posix_spawnattr_init(&attributes) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO))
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

struct pk_error *pk_run_child(const pk_strings *command, int in, int out, int *status)
{
    assert(command->count);
    char **arguments = pk_alloc_zeroed(command->count + 1, sizeof *arguments);
    memcpy((void *)arguments, (const void *)command->items, command->count * sizeof *arguments);
    pid_t child;
    int failure = spawn(&child, arguments, in, out);
    while (!failure && waitpid(child, status, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    pk_signals_forward_to(0);
    free((void *)arguments);
    return failure ? pk_error_system(command->items[0], failure) : NULL;
}
