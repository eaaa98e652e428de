/* Runs the program under ptrace, and follows its mappings. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t child;
static int shm_fd, mem_fd = -1;
static struct branch *log_read;
static struct map maps[MAX_MAPS]; /* the executable ones */
static size_t nmaps;

void drain_log(void)
{
    while (log_read < shm->log_next)
        on_branch(log_read++);
}

static const char *proc_path(const char *name)
{
    static char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", child, name);
    return path;
}

static bool contains(const struct map *list, size_t n, const struct map *m)
{
    for (; n--; list++)
        if (list->start == m->start && list->end == m->end && list->pgoff == m->pgoff &&
            list->inode == m->inode)
            return true;
    return false;
}

static size_t read_maps(struct map *list)
{
    FILE *f = fopen(proc_path("maps"), "r");
    must(f, "maps");
    size_t n = 0;
    for (char line[PATH_MAX + 128], perms[5]; fgets(line, sizeof line, f);) {
        struct map m;
        int name = 0;
        line[strcspn(line, "\n")] = 0;
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n", &m.start,
                   &m.end, perms, &m.pgoff, &m.major, &m.minor, &m.inode, &name) != 7)
            continue;
        if (perms[2] != 'x' || m.start == (uint64_t)shm || m.start >> 63)
            continue;
        if (n == MAX_MAPS)
            die("too many executable mappings");
        m.prot = PROT_EXEC | (perms[0] == 'r' ? PROT_READ : 0) | (perms[1] == 'w' ? PROT_WRITE : 0);
        m.flags = perms[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
        must((m.path = strdup(line[name] ? line + name : "//anon")), "strdup");
        list[n++] = m;
    }
    fclose(f);
    return n;
}

static void sync_maps(void)
{
    static struct map fresh[MAX_MAPS];
    size_t n = read_maps(fresh);
    drain_log();
    for (size_t i = 0; i < nmaps; i++)
        if (!contains(fresh, n, &maps[i])) {
            repeat_samples();
            forget_blocks();
            break;
        }
    for (size_t i = 0; i < n; i++)
        if (!contains(maps, nmaps, &fresh[i]))
            write_mmap(&fresh[i]);
    while (nmaps)
        free(maps[--nmaps].path);
    memcpy(maps, fresh, (nmaps = n) * sizeof *maps);
}

/* Reads up to `size` bytes of the program's code; returns how many there are. */
size_t read_code(uint64_t address, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < nmaps; i++)
        if (maps[i].start <= address && address < maps[i].end) {
            ssize_t n = pread(mem_fd, bytes, size, (off_t)address);
            return n < 0 ? 0 : n;
        }
    return 0;
}

static struct user_regs_struct get_regs(pid_t pid)
{
    struct user_regs_struct r;
    must(ptrace(PTRACE_GETREGS, pid, 0, &r) == 0, "ptrace");
    return r;
}

static void set_regs(pid_t pid, struct user_regs_struct r)
{
    must(ptrace(PTRACE_SETREGS, pid, 0, &r) == 0, "ptrace");
}

static bool in_copy(uint64_t ip)
{
    return ip - (uint64_t)shm->code < CODE_SIZE;
}

static const uint8_t *code_at(uint64_t ip)
{
    return shm->code + (ip - (uint64_t)shm->code);
}

static int resume(int request, long signo)
{
    int status;
    ptrace(request, child, 0, signo); /* fails if the child was killed, which waitpid reports */
    must(waitpid(child, &status, 0) == child, "waitpid");
    return status;
}

/* Makes the program, stopped at its first instruction, map the shared memory. */
static void inject_mmap(struct user_regs_struct entry)
{
    uint8_t stub[] = {0x0f, 0x05, 0xcc}, saved[sizeof stub]; /* syscall; int3 */
    must(pread(mem_fd, saved, sizeof saved, (off_t)entry.rip) > 0, "reading the entry point");
    must(pwrite(mem_fd, stub, sizeof stub, (off_t)entry.rip) > 0, "patching the entry point");
    struct user_regs_struct r = entry;
    r.rax = SYS_mmap;
    r.rdi = (uint64_t)shm;
    r.rsi = sizeof *shm;
    r.rdx = PROT_READ | PROT_WRITE | PROT_EXEC;
    r.r10 = MAP_SHARED | MAP_FIXED_NOREPLACE;
    r.r8 = shm_fd;
    r.r9 = 0;
    set_regs(child, r);
    resume(PTRACE_CONT, 0);
    if (get_regs(child).rax != (uint64_t)shm)
        die("cannot map the code cache into the program");
    must(pwrite(mem_fd, saved, sizeof saved, (off_t)entry.rip) > 0, "restoring the entry point");
}

static void on_exec(void)
{
    drain_log();
    repeat_samples();
    resume(PTRACE_SYSCALL, 0); /* to the end of execve */
    if (mem_fd >= 0)
        close(mem_fd);
    must((mem_fd = open(proc_path("mem"), O_RDWR)) >= 0, "opening the program's memory");
    struct user_regs_struct r = get_regs(child);
    if (r.cs != 0x33)
        die("not an x86-64 program");
    inject_mmap(r);

    char comm[32] = "";
    FILE *f = fopen(proc_path("comm"), "r");
    must(f && fgets(comm, sizeof comm, f), "comm");
    fclose(f);
    comm[strcspn(comm, "\n")] = 0;
    write_comm(comm);
    while (nmaps)
        free(maps[--nmaps].path);
    sync_maps();

    forget_history();
    reset_code();
    shm->rax = r.rax;
    shm->rcx = r.rcx;
    shm->target = r.rip;
    r.rip = translate(r.rip);
    set_regs(child, r);
}

/* A new thread or process is moved to the original code and left alone. */
static void release_task(void)
{
    unsigned long message;
    int status;
    must(ptrace(PTRACE_GETEVENTMSG, child, 0, &message) == 0, "ptrace");
    pid_t pid = (pid_t)message;
    if (waitpid(pid, &status, __WALL) < 0 || !WIFSTOPPED(status))
        return;
    struct user_regs_struct r = get_regs(pid);
    if (in_copy(r.rip))
        memcpy(&r.rip, code_at(r.rip) + 2, 8);
    set_regs(pid, r);
    ptrace(PTRACE_DETACH, pid, 0, 0);
}

static void on_syscall(void)
{
    struct user_regs_struct r = get_regs(child);
    bool returning = r.rax != (uint64_t)-ENOSYS;
    if (returning && (r.orig_rax == SYS_mmap || r.orig_rax == SYS_munmap ||
                      r.orig_rax == SYS_mprotect || r.orig_rax == SYS_mremap))
        sync_maps();
}

/* Returns the signal to pass on to the program, or 0 if it was meant for us. */
static int on_signal(int signo)
{
    siginfo_t info;
    if (ptrace(PTRACE_GETSIGINFO, child, 0, &info) != 0)
        return 0;
    struct user_regs_struct r = get_regs(child);
    if (!in_copy(r.rip) || info.si_code <= 0)
        return signo;
    if (signo == SIGSEGV && info.si_addr == shm->log + LOG_ENTRIES) {
        drain_log();
        r.rax = (uint64_t)(log_read = shm->log_next = shm->log);
    } else if (signo == SIGTRAP && r.rip == (uint64_t)shm->code + 1) {
        r.rip = translate(shm->target);
    } else if (signo == SIGTRAP) {
        memcpy(&r.rip, code_at(r.rip), 8);
        fprintf(stderr, "lbr-record: cannot follow the program at %#llx; recording ends\n", r.rip);
    } else {
        return signo;
    }
    set_regs(child, r);
    return 0;
}

void spawn(char **argv)
{
    int fd = memfd_create("lbr-record", MFD_CLOEXEC), status;
    must(fd >= 0 && ftruncate(fd, sizeof *shm) == 0, "memfd_create");
    must((shm_fd = fcntl(fd, F_DUPFD, 200)) >= 0, "fcntl"); /* out of the program's way */
    must(mmap(shm, sizeof *shm, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) ==
             shm,
         "mmap");
    log_read = shm->log_next = shm->log;
    must((child = fork()) >= 0, "fork");
    if (child == 0) {
        if (personality(ADDR_NO_RANDOMIZE) < 0)
            fputs("lbr-record: cannot turn ASLR off; addresses will vary\n", stderr);
        unsetenv("_"); /* the shell's name for this tool would shift the program's stack */
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) != 0) {
            perror("lbr-record: ptrace");
            _exit(EXIT_TOOL);
        }
        raise(SIGSTOP);
        execvp(argv[0], argv);
        fprintf(stderr, "lbr-record: %s: %s\n", argv[0], strerror(errno));
        _exit(127);
    }
    if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
        exit(EXIT_TOOL);
    must(ptrace(PTRACE_SETOPTIONS, child, 0,
                PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK) == 0,
         "ptrace");
    signal(SIGINT, SIG_IGN); /* ^C ends the program, and we still finish the file */
}

/* Runs the program to its end; returns its exit status as a shell would. */
int run(void)
{
    for (int signo = 0;;) {
        int status = resume(PTRACE_SYSCALL, signo), event = status >> 16;
        if (WIFEXITED(status))
            return WEXITSTATUS(status);
        if (WIFSIGNALED(status))
            return 128 + WTERMSIG(status);
        signo = 0;
        if (event == PTRACE_EVENT_EXEC)
            on_exec();
        else if (event)
            release_task();
        else if (WSTOPSIG(status) == (SIGTRAP | 0x80))
            on_syscall();
        else
            signo = on_signal(WSTOPSIG(status));
    }
}

bool has_started(void)
{
    return mem_fd >= 0;
}
