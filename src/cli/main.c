/* Sets up the process. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/tempfile.h"
#include "cli/tools.h"

static void die_cleanly(int number)
{
    static const char message[] = "profkit: interrupted\n";
    pk_tempfile_remove_all();
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    raise(number);
}

static void handle_signals(void)
{
    /* These become write errors, which are reported and cleaned up after like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = die_cleanly, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < PK_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
}

/*
 * If a standard descriptor is closed, the next file to be opened gets its number, and messages
 * could end up inside a profile. Each is opened the wrong way round, so that using it still fails.
 */
static void occupy_closed_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            _exit(1);
}

int main(int argc, char **argv)
{
    occupy_closed_descriptors();
    setlocale(LC_CTYPE, "");
    handle_signals();
    struct pk_log log;
    pk_log_init(&log, stderr);
    return pk_run_command_line(argc, argv, &log);
}
