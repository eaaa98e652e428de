/* Keeps a ring of branches and a shadow call stack, and samples them. */
#include "recorder.h"

static uint64_t branch_from(const struct branch *b)
{
    return b->site & ((1ULL << 48) - 1);
}

static uint64_t branch_type(const struct branch *b)
{
    return (uint8_t)(b->site >> 48);
}

static struct branch ring[MAX_DEPTH];
uint64_t nbranches;
static uint64_t ring_start, since_sample;
static struct frame {
    uint64_t return_address, sp;
} * frames;
static size_t nframes, frames_capacity;

static void take_sample(uint64_t ip)
{
    uint64_t body[16 + MAX_CHAIN + 3 * MAX_DEPTH], *p = body;
    *p++ = ip;
    *p++ = (uint64_t)RECORDED_PID << 32 | RECORDED_PID;
    p += has_id() ? 2 : 1;
    *p++ = opt.period;
    if (opt.call_graph) {
        size_t callers = nframes < MAX_CHAIN - 1 ? nframes : MAX_CHAIN - 1;
        *p++ = 2 + callers;
        *p++ = PERF_CONTEXT_USER;
        *p++ = ip;
        for (size_t i = 1; i <= callers; i++)
            *p++ = frames[nframes - i].return_address;
    }
    uint64_t count = nbranches - ring_start < opt.depth ? nbranches - ring_start : opt.depth;
    *p++ = count;
    if (opt.hw_index)
        *p++ = (nbranches - 1) % opt.depth;
    for (uint64_t i = 1; i <= count; i++) {
        const struct branch *b = &ring[(nbranches - i) % MAX_DEPTH];
        const uint64_t predicted = 2;
        *p++ = branch_from(b);
        *p++ = b->to;
        *p++ = predicted | (opt.branch_type ? branch_type(b) << 20 : 0);
    }
    write_sample(body, (p - body) * sizeof *p);
}

void on_branch(const struct branch *b)
{
    ring[nbranches++ % MAX_DEPTH] = *b;
    /* Popping by stack pointer covers returns, longjmp and exceptions alike. */
    bool call = branch_type(b) == PERF_BR_CALL || branch_type(b) == PERF_BR_IND_CALL;
    while (nframes && frames[nframes - 1].sp < b->sp + call)
        nframes--;
    if (call) {
        if (nframes == frames_capacity) {
            frames_capacity = 2 * frames_capacity + 256;
            must((frames = realloc(frames, frames_capacity * sizeof *frames)), "realloc");
        }
        frames[nframes++] = (struct frame){branch_from(b) + (b->site >> 56), b->sp};
    }
    if (++since_sample == opt.period) {
        since_sample = 0;
        take_sample(b->to);
    }
}

void forget_history(void)
{
    nframes = 0;
    ring_start = nbranches;
}
