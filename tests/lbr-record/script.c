/*
 * --script: the text of `perf script -F ip,brstack --show-mmap-events`, as perf 6.12 prints it.
 * perf 6.1 prints call chains as file offsets, which llvm-profgen takes for foreign addresses.
 */
#include "recorder.h"

#include <sys/mman.h>

static FILE *script;

void begin_script(void)
{
    if (opt.script)
        must((script = fopen(opt.script, "we")), opt.script);
}

void finish_script(void)
{
    if (script)
        must(!ferror(script) && fclose(script) == 0, opt.script);
}

void print_mmap(const struct map *m)
{
    if (!script)
        return;
    fprintf(script,
            "PERF_RECORD_MMAP2 %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64 " %02x:%02x %" PRIu64
            " 0]: %c%cx%c %s\n",
            RECORDED_PID, RECORDED_PID, m->start, m->end - m->start, m->pgoff, m->major, m->minor,
            m->inode, m->prot & PROT_READ ? 'r' : '-', m->prot & PROT_WRITE ? 'w' : '-',
            m->flags == MAP_SHARED ? 's' : 'p', m->path);
}

/* `p` points at the fields that follow the period in a sample record. */
void print_sample(uint64_t ip, const uint64_t *p)
{
    static const char *const types[] = {"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET"};
    if (!script)
        return;
    if (opt.call_graph) {
        fputc('\n', script);
        for (uint64_t n = *p++; n--; p++)
            if (*p != PERF_CONTEXT_USER)
                fprintf(script, "\t%16" PRIx64 "\n", *p);
    } else {
        fprintf(script, " %16" PRIx64, ip);
    }
    uint64_t n = *p++;
    for (p += opt.hw_index; n--; p += 3)
        fprintf(script, " 0x%" PRIx64 "/0x%" PRIx64 "/P/-/-/0/%s/- ", p[0], p[1],
                types[p[2] >> 20]);
    fputc('\n', script);
}
