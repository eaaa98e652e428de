/* Sets up the process. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/memory.h"
#include "base/signals.h"
#include "base/tempfile.h"
#include "main/tools.h"

/* The path of the file that is mapped at ADDRESS, to be freed; or NULL. */
static char *file_mapped_at(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL, *path = NULL;
    for (size_t room = 0; maps && !path && getline(&line, &room, maps) > 0;) {
        char *dash;
        const char *slash = strchr(line, '/');
        if (slash && strtoull(line, &dash, 16) <= address && address < strtoull(dash + 1, NULL, 16))
            path = pk_copy_string(slash, strcspn(slash, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    return path;
}

/*
 * libelf and libdw map binaries and debug files, and a page that a file has lost since raises
 * SIGBUS. The fault lies in code that reads such a page, never in the allocator, so this may
 * allocate.
 */
static void report_lost_page(int number, siginfo_t *fault, void *context PK_UNUSED)
{
    pk_tempfile_remove_all();
    char *path = fault->si_code == BUS_ADRERR ? file_mapped_at((uintptr_t)fault->si_addr) : NULL;
    if (!path) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    struct pk_buffer message = {0};
    pk_put_string(&message, "profkit: ");
    pk_put_printable(&message, pk_text_of(path));
    pk_put_string(&message, ": truncated while being read, or its disk has failed\n");
    pk_write_all(STDERR_FILENO, message.data, message.size);
    _exit(1);
}

static void handle_signals(void)
{
    /* These become write errors, which are reported and cleaned up after like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = report_lost_page, .sa_flags = SA_SIGINFO},
              NULL);
    pk_signals_install();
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
    pk_memory_init();
    setlocale(LC_CTYPE, "");
    handle_signals();
    struct pk_log log;
    pk_log_init(&log, stderr);
    return pk_run_command_line(argc, argv, &log);
}
