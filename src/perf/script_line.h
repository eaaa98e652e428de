/*
 * The lines that perf script prints. Which fields they have depends on -F, and the text does not
 * say, so they are known by their shape:
 *
 *     [comm] [pid[/tid]] [[cpu]] [time:] [period] [event:] [ip [symbol] [(file)]] [branch]...
 *     [comm] [pid[/tid]] [[cpu]] [time:] PERF_RECORD_...
 *     <tab>address [symbol] [(file)]                       a frame of a call chain
 *
 * A comm is a thread's name: up to 15 bytes of anything, blanks and colons included.
 */
#ifndef PK_PERF_SCRIPT_LINE_H
#define PK_PERF_SCRIPT_LINE_H

#include "perf/maps.h"

/* An address, and the file that perf found there; the path is empty if it was not printed. */
struct pk_script_address {
    uint64_t address; /* PK_NO_ADDRESS if there is none */
    struct pk_text path;
};

/* What comes before the branches. */
struct pk_script_head {
    uint32_t task; /* PK_ANY_PID if not printed */
    bool is_pid;   /* TASK is known to be a process, not one of its threads */
    size_t words;
    struct pk_text event;
    struct pk_script_address ip;
    bool is_padded;   /* the ip has the width that perf gives one, so it is no other number */
    bool has_markers; /* some field is known for one that only a sample has */
};

/* Where the first branch starts, or else the end of LINE. */
const char *pk_script_find_branches(struct pk_text line);
/* Where PERF_RECORD_ starts the name of a record, or NULL. */
const char *pk_script_find_record(struct pk_text line);
/* Whether LINE has a time after a task or a CPU, as only the first line of a sample does. */
bool pk_script_has_task_and_time(struct pk_text line);
struct pk_script_head pk_script_parse_head(struct pk_text text);
bool pk_script_parse_frame(struct pk_text line, struct pk_script_address *frame);
/* Whether perf marks the frame in the trimmed LINE as that of an inlined function. */
bool pk_script_is_inlined_frame(struct pk_text line);
/* NAME is the type of a branch, such as COND. */
enum pk_branch_kind pk_script_branch_kind(struct pk_text name);

/* These take what follows the record's name. */
bool pk_script_parse_mmap(struct pk_text text, uint32_t *pid, uint32_t *tid, struct pk_mmap *mmap,
                          bool *is_code);
bool pk_script_parse_fork(struct pk_text text, uint32_t *pid, uint32_t *tid, uint32_t *parent);
bool pk_script_parse_exec(struct pk_text text, uint32_t *pid);

#endif
