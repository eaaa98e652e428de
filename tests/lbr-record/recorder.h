/*
 * lbr-record writes perf.data with branch stacks on x86-64 Linux, without LBR hardware.
 *
 * The program is loaded as usual, under ptrace, but executes a copy of its code that is built block
 * by block in memory shared by the two processes. The copy logs every taken branch. Registers,
 * flags, the stack and the return addresses on it are those of a native run. ASLR is off and the
 * pid and clock are made up, so a deterministic program gives the same bytes every time.
 *
 * There are no mispredictions, skid, lost samples or kernel branches, and every event counts taken
 * branches. Call chains come from a shadow stack, so they are whole even in prologues. Other
 * threads, child processes and signal handlers run unrecorded.
 */
#ifndef PK_TESTS_RECORDER_H
#define PK_TESTS_RECORDER_H

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 1024, MAX_EVENTS = 16, MAX_CHAIN = 127, MAX_MAPS = 4096 };
enum { RECORDED_PID = 4242, FIRST_EVENT_ID = 100, EXIT_TOOL = 125 };

struct options {
    const char *output, *script, *events[MAX_EVENTS];
    uint64_t period, depth, repeat, nevents;
    bool call_graph, hw_index, branch_type;
};

struct map {
    uint64_t start, end, pgoff, inode;
    uint32_t major, minor, prot, flags;
    char *path;
};

/*
 * A taken branch as the copied code logs it. `sp` is the stack pointer after the branch; `site` is
 * the branch's address | its PERF_BR_* type << 48 | its length << 56.
 */
struct branch {
    uint64_t to, sp, site;
};

enum { BUCKETS = 1 << 16, CODE_SIZE = 1 << 30, LOG_ENTRIES = 1 << 15 };

/*
 * Mapped at the same address in both processes. The log ends at the end of the mapping, so writing
 * to a full log faults; that is our cue to empty it.
 */
struct shared {
    uint64_t rax, rcx, scratch; /* spilled registers */
    uint64_t target;            /* the address being looked up */
    struct branch *log_next;
    uint8_t *buckets[BUCKETS]; /* chains of blocks, by the low 16 bits of their original address */
    uint8_t code[CODE_SIZE];   /* code[0] is an int3 that ends every chain */
    _Alignas(4096) struct branch log[LOG_ENTRIES];
};

static struct shared *const shm = (struct shared *)0x200000000000;

/* main.c */
extern struct options opt;
_Noreturn void die(const char *fmt, ...) __attribute__((format(printf, 1, 2)));
/* Dies, with errno's message, unless OK. */
void must(bool ok, const char *what);

/* script.c; these do nothing without --script. */
void begin_script(void);
void print_mmap(const struct map *m);
void print_sample(uint64_t ip, const uint64_t *p);
void finish_script(void);

/* perf_data.c */
extern uint64_t nsamples;
bool has_id(void);
void begin_file(void);
void write_comm(const char *name);
void write_mmap(const struct map *m);
void write_sample(uint64_t *body, size_t size);
void repeat_samples(void);
void write_exit(void);
void finish_file(void);

/* sampler.c */
extern uint64_t nbranches;
void on_branch(const struct branch *b);
void forget_history(void);

/* translate.c */
void reset_code(void);
void forget_blocks(void);
uint64_t translate(uint64_t address);

/* tracee.c */
void spawn(char **argv);
int run(void);
bool has_started(void);
void drain_log(void);
size_t read_code(uint64_t address, uint8_t *bytes, size_t size);

#endif
