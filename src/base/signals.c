#include "base/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/tempfile.h"

enum { NOT_HELD = 0, HELD = -1 };

static atomic_int hold; /* NOT_HELD, HELD, or the number of the signal that is waiting */
static _Atomic pid_t heir;

static void die(int number)
{
    static const char message[] = "profkit: interrupted\n";
    pid_t child = heir;
    if (child)
        kill(child, number);
    pk_tempfile_remove_all();
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number)
{
    int held = HELD;
    if (!atomic_compare_exchange_strong(&hold, &held, number))
        die(number);
}

void pk_signals_install(void)
{
    const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART}, old;
    for (size_t i = 0; i < PK_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
}

void pk_signals_hold(void)
{
    hold = HELD;
}

void pk_signals_release(void)
{
    int waiting = atomic_exchange(&hold, NOT_HELD);
    if (waiting > 0)
        die(waiting);
}

void pk_signals_forward_to(pid_t child)
{
    heir = child;
}
