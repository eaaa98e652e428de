/* SIGHUP, SIGINT and SIGTERM end the process, and with it its temporary files and its child. */
#ifndef PK_BASE_SIGNALS_H
#define PK_BASE_SIGNALS_H

#include <sys/types.h>

/* A signal that the parent left ignored stays so. */
void pk_signals_install(void);

/* Between these two, the first signal waits. For a short step that must not be left half done. */
void pk_signals_hold(void);
void pk_signals_release(void);

/* Whom a signal is passed on to, as for kill(2); 0 for nobody. */
void pk_signals_forward_to(pid_t child);

#endif
