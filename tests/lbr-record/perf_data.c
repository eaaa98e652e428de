/* Writes perf.data. */
#include "recorder.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

enum { FILE_HEADER_SIZE = 104, ATTR_SIZE = 128, RECORD_FINISHED_ROUND = 68 };
enum {
    FEAT_BUILD_ID = 2,
    FEAT_ARCH = 6,
    FEAT_NRCPUS = 7,
    FEAT_EVENT_DESC = 12,
    FEAT_BRANCH_STACK = 15
};

static FILE *out;
static uint64_t now = 1000000000; /* virtual nanoseconds: one per taken branch */
uint64_t nsamples;
static uint64_t attrs_offset, data_offset, repeat_from;
static char *files[MAX_MAPS]; /* every file that was ever mapped executable */
static size_t nfiles;

static void put(const void *p, size_t n)
{
    must(fwrite(p, 1, n, out) == n, opt.output);
}

static void put32(uint32_t v)
{
    put(&v, 4);
}

static void put64(uint64_t v)
{
    put(&v, 8);
}

static uint64_t tell(void)
{
    return (uint64_t)ftello(out);
}

static void seek(uint64_t offset)
{
    must(fseeko(out, (off_t)offset, SEEK_SET) == 0, opt.output);
}

static size_t padded(const char *s, size_t align)
{
    return (strlen(s) / align + 1) * align;
}

static void put_padded(const char *s, size_t align)
{
    static const char zeros[64];
    put(s, strlen(s));
    put(zeros, padded(s, align) - strlen(s));
}

static void put_string(const char *s)
{
    put32(padded(s, 64));
    put_padded(s, 64);
}

static void put_header(uint32_t type, uint16_t misc, size_t body)
{
    struct perf_event_header h = {type, misc, sizeof h + body};
    put(&h, sizeof h);
}

static void put_pid_tid(void)
{
    put32(RECORDED_PID);
    put32(RECORDED_PID);
}

/* As with perf record, records carry an event id only if there are several events. */
bool has_id(void)
{
    return opt.nevents > 1;
}

static size_t trailer_size(void)
{
    return has_id() ? 24 : 16;
}

static void put_trailer(void)
{
    put_pid_tid();
    put64(++now);
    if (has_id())
        put64(FIRST_EVENT_ID);
}

static void put_attr(size_t i)
{
    static const char *const generic[] = {"cycles",       "instructions", "cache-references",
                                          "cache-misses", "branches",     "branch-misses"};
    union {
        struct perf_event_attr a;
        uint8_t bytes[ATTR_SIZE];
    } u;
    memset(&u, 0, sizeof u);
    struct perf_event_attr *a = &u.a;
    a->type = PERF_TYPE_RAW;
    a->config = 0x20c4 + (i << 8); /* the first is Intel's BR_INST_RETIRED.NEAR_TAKEN */
    size_t len = strcspn(opt.events[i], ":");
    for (size_t g = 0; g < sizeof generic / sizeof *generic; g++)
        if (strlen(generic[g]) == len && strncmp(generic[g], opt.events[i], len) == 0) {
            a->type = PERF_TYPE_HARDWARE;
            a->config = g;
        }
    a->size = ATTR_SIZE;
    a->sample_period = opt.period;
    a->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                     PERF_SAMPLE_BRANCH_STACK | (has_id() ? PERF_SAMPLE_ID : 0) |
                     (opt.call_graph ? PERF_SAMPLE_CALLCHAIN : 0);
    a->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY |
                            (opt.hw_index ? PERF_SAMPLE_BRANCH_HW_INDEX : 0) |
                            (opt.branch_type ? PERF_SAMPLE_BRANCH_TYPE_SAVE : 0);
    a->read_format = PERF_FORMAT_ID;
    a->disabled = a->enable_on_exec = a->exclude_kernel = a->exclude_hv = a->sample_id_all = 1;
    a->precise_ip = 2;
    a->mmap = a->mmap2 = a->comm = a->comm_exec = a->task = i == 0;
    put(u.bytes, ATTR_SIZE);
}

void begin_file(void)
{
    must((out = fopen(opt.output, "w+e")), opt.output);
    seek(FILE_HEADER_SIZE);
    for (size_t i = 0; i < opt.nevents; i++)
        put64(FIRST_EVENT_ID + i);
    attrs_offset = tell();
    for (size_t i = 0; i < opt.nevents; i++) {
        put_attr(i);
        put64(FILE_HEADER_SIZE + 8 * i);
        put64(8);
    }
    repeat_from = data_offset = tell();
}

void write_comm(const char *name)
{
    put_header(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 8 + padded(name, 8) + trailer_size());
    put_pid_tid();
    put_padded(name, 8);
    put_trailer();
}

void write_mmap(const struct map *m)
{
    put_header(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 64 + padded(m->path, 8) + trailer_size());
    put_pid_tid();
    put64(m->start);
    put64(m->end - m->start);
    put64(m->pgoff);
    put32(m->major);
    put32(m->minor);
    put64(m->inode);
    put64(0);
    put32(m->prot);
    put32(m->flags);
    put_padded(m->path, 8);
    put_trailer();
    print_mmap(m);
    for (size_t i = 0; i < nfiles; i++)
        if (strcmp(files[i], m->path) == 0)
            return;
    if (m->inode && nfiles < MAX_MAPS)
        must((files[nfiles++] = strdup(m->path)), "strdup");
}

void write_exit(void)
{
    put_header(PERF_RECORD_EXIT, 0, 24 + trailer_size());
    put32(RECORDED_PID);
    put32(1);
    put32(RECORDED_PID);
    put32(1);
    put64(now + 1);
    put_trailer();
    put_header(RECORD_FINISHED_ROUND, 0, 0);
}

/* `body` is ip, pid/tid, time, [id], ...; the time and the id are filled in here. */
void write_sample(uint64_t *body, size_t size)
{
    body[2] = now += opt.period;
    if (has_id())
        body[3] = FIRST_EVENT_ID + nsamples % opt.nevents;
    put_header(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, size);
    put(body, size);
    print_sample(body[0], body + 4 + has_id());
    if (++nsamples % 512 == 0)
        put_header(RECORD_FINISHED_ROUND, 0, 0);
}

/* Implements --repeat. Called while the mappings that the samples refer to are still current. */
void repeat_samples(void)
{
    static uint64_t body[(UINT16_MAX + 1) / 8];
    uint64_t end = tell();
    must(fflush(out) == 0, opt.output);
    for (uint64_t k = 1; k < opt.repeat; k++) {
        struct perf_event_header h;
        for (uint64_t at = repeat_from; at < end; at += h.size) {
            must(pread(fileno(out), &h, sizeof h, (off_t)at) == sizeof h, opt.output);
            if (h.type != PERF_RECORD_SAMPLE)
                continue;
            size_t size = h.size - sizeof h;
            must(pread(fileno(out), body, size, (off_t)(at + sizeof h)) == (ssize_t)size,
                 opt.output);
            write_sample(body, size);
        }
    }
    repeat_from = tell();
}

/* Returns the length of the GNU build id, or 0 if there is none that perf can store. */
static size_t read_build_id(int fd, uint8_t id[20])
{
    Elf64_Ehdr eh;
    Elf64_Phdr ph;
    struct {
        Elf64_Nhdr h;
        char name[4];
    } n;
    if (pread(fd, &eh, sizeof eh, 0) != sizeof eh || memcmp(eh.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    for (size_t i = 0; i < eh.e_phnum; i++) {
        if (pread(fd, &ph, sizeof ph, (off_t)(eh.e_phoff + i * sizeof ph)) != sizeof ph)
            return 0;
        if (ph.p_type != PT_NOTE)
            continue;
        uint64_t mask = ph.p_align == 8 ? 7 : 3;
        for (uint64_t at = 0;
             at < ph.p_filesz && pread(fd, &n, sizeof n, (off_t)(ph.p_offset + at)) == sizeof n;) {
            at = (at + sizeof n.h + n.h.n_namesz + mask) & ~mask;
            if (n.h.n_type == NT_GNU_BUILD_ID && memcmp(n.name, "GNU", 4) == 0 &&
                n.h.n_descsz <= 20)
                return pread(fd, id, n.h.n_descsz, (off_t)(ph.p_offset + at)) > 0 ? n.h.n_descsz
                                                                                  : 0;
            at = (at + n.h.n_descsz + mask) & ~mask;
        }
    }
    return 0;
}

static void put_build_id(const char *path)
{
    uint8_t id[24] = {0};
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        return;
    id[20] = read_build_id(fd, id);
    close(fd);
    if (!id[20])
        return;
    const uint16_t misc_build_id_size = 1 << 15;
    put_header(0, PERF_RECORD_MISC_USER | misc_build_id_size, 4 + sizeof id + padded(path, 64));
    put32(-1);
    put(id, sizeof id);
    put_padded(path, 64);
}

static void put_feature(int feature)
{
    switch (feature) {
    case FEAT_BUILD_ID:
        for (size_t i = 0; i < nfiles; i++)
            put_build_id(files[i]);
        break;
    case FEAT_ARCH:
        put_string("x86_64");
        break;
    case FEAT_NRCPUS:
        put32(1);
        put32(1);
        break;
    case FEAT_EVENT_DESC:
        put32(opt.nevents);
        put32(ATTR_SIZE);
        for (size_t i = 0; i < opt.nevents; i++) {
            put_attr(i);
            put32(1);
            put_string(opt.events[i]);
            put64(FIRST_EVENT_ID + i);
        }
        break;
    }
}

void finish_file(void)
{
    static const int features[] = {FEAT_BUILD_ID, FEAT_ARCH, FEAT_NRCPUS, FEAT_EVENT_DESC,
                                   FEAT_BRANCH_STACK};
    enum { N = sizeof features / sizeof *features };
    uint64_t data_end = tell(), sections[N][2], bitmap[4] = {0};
    seek(data_end + sizeof sections);
    for (size_t i = 0; i < N; i++) {
        bitmap[0] |= 1ULL << features[i];
        sections[i][0] = tell();
        put_feature(features[i]);
        sections[i][1] = tell() - sections[i][0];
    }
    seek(data_end);
    put(sections, sizeof sections);
    seek(0);
    put("PERFILE2", 8);
    put64(FILE_HEADER_SIZE);
    put64(ATTR_SIZE + 16);
    put64(attrs_offset);
    put64(data_offset - attrs_offset);
    put64(data_offset);
    put64(data_end - data_offset);
    put64(0);
    put64(0);
    put(bitmap, sizeof bitmap);
    must(fclose(out) == 0, opt.output);
}
