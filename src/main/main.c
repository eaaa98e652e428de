/* Sets up the process. */
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/hex.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/signals.h"
#include "base/tempfile.h"
#include "main/tools.h"

/* Reads a line of FD into LINE, with '?' for control characters. Cuts off what does not fit. */
static struct pk_text read_line(int fd, char *line, size_t room)
{
    size_t length = 0;
    for (char byte; read(fd, &byte, 1) == 1 && byte != '\n';)
        if (length < room)
            line[length++] = (char)((unsigned char)byte < ' ' ? '?' : byte);
    return (struct pk_text){line, length};
}

/* The path of the file that is mapped at ADDRESS, within LINE; empty if there is none. */
static struct pk_text file_mapped_at(uintptr_t address, char *line, size_t room)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (struct pk_text row; (row = read_line(maps, line, room)).length;) {
        const char *at = row.start, *end = pk_text_end(row), *path = memchr(at, '/', row.length);
        uint64_t first, limit;
        if (!path || !pk_scan_hex(&at, end, &first) || first > address)
            continue;
        at++;
        if (pk_scan_hex(&at, end, &limit) && address < limit)
            return pk_text_between(path, end);
    }
    return pk_text_of("");
}

/*
 * libelf and libdw map binaries and debug files, and a page that a file has lost since raises
 * SIGBUS. Like any handler, this uses no allocator, no stdio and no lock.
 */
static void report_lost_page(int number, siginfo_t *fault, void *context PK_UNUSED)
{
    static const char before[] = "profkit: ",
                      after[] = ": truncated while being read, or its disk has failed\n";
    char line[2 * PATH_MAX];
    pk_tempfile_remove_all();
    struct pk_text path = file_mapped_at((uintptr_t)fault->si_addr, line, sizeof line);
    if (fault->si_code != BUS_ADRERR || !path.length) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    pk_write_all(STDERR_FILENO, before, sizeof before - 1);
    pk_write_all(STDERR_FILENO, path.start, path.length);
    pk_write_all(STDERR_FILENO, after, sizeof after - 1);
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

struct command_line {
    int argc;
    char **argv;
    int status;
};

static void *run(void *context)
{
    struct command_line *line = context;
    struct pk_log log;
    pk_log_init(&log, stderr);
    line->status = pk_run_command_line(line->argc, line->argv, &log);
    return NULL;
}

int main(int argc, char **argv)
{
    occupy_closed_descriptors();
    pk_memory_init();
    setlocale(LC_CTYPE, "");
    handle_signals();
    struct command_line line = {argc, argv, 0};
    pk_call_on_large_stack(run, &line);
    return line.status;
}
