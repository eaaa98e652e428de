/* The command line. */
#include "recorder.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>

struct options opt = {.output = "perf.data", .period = 10007, .depth = 32, .repeat = 1};

_Noreturn void die(const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    fputs("lbr-record: ", stderr);
    vfprintf(stderr, fmt, ap);
    fputc('\n', stderr);
    exit(EXIT_TOOL);
}

void must(bool ok, const char *what)
{
    if (!ok)
        die("%s: %s", what, strerror(errno));
}

static const char usage[] =
    "usage: lbr-record [options] -- PROGRAM [ARGS...]\n"
    "  -o, --output FILE  file to write (perf.data)\n"
    "  --script FILE      also write the samples as perf script text\n"
    "  --period N         taken branches between samples (10007)\n"
    "  --depth N          branches in each sample (32)\n"
    "  --call-graph       add call chains\n"
    "  --hw-index         add the hw_idx field\n"
    "  --branch-type      add branch types\n"
    "  --event NAME       name the event; if repeated, samples rotate among the events\n"
    "  --repeat K         write the samples K times\n";

static uint64_t number(const char *option, uint64_t max)
{
    char *end;
    uint64_t v = strtoull(optarg, &end, 10);
    if (*end || v < 1 || v > max)
        die("%s takes a number from 1 to %" PRIu64, option, max);
    return v;
}

static char **parse_options(int argc, char **argv)
{
    static const struct option options[] = {{"output", 1, 0, 'o'},
                                            {"period", 1, 0, 'p'},
                                            {"depth", 1, 0, 'd'},
                                            {"call-graph", 0, 0, 'g'},
                                            {"hw-index", 0, 0, 'i'},
                                            {"branch-type", 0, 0, 't'},
                                            {"event", 1, 0, 'e'},
                                            {"repeat", 1, 0, 'r'},
                                            {"script", 1, 0, 's'},
                                            {"help", 0, 0, 'h'},
                                            {0}};
    argv[0] = "lbr-record";
    for (int c; (c = getopt_long(argc, argv, "+o:h", options, NULL)) != -1;)
        switch (c) {
        case 'o':
            opt.output = optarg;
            break;
        case 's':
            opt.script = optarg;
            break;
        case 'p':
            opt.period = number("--period", UINT32_MAX);
            break;
        case 'd':
            opt.depth = number("--depth", MAX_DEPTH);
            break;
        case 'r':
            opt.repeat = number("--repeat", UINT32_MAX);
            break;
        case 'g':
            opt.call_graph = true;
            break;
        case 'i':
            opt.hw_index = true;
            break;
        case 't':
            opt.branch_type = true;
            break;
        case 'e':
            if (opt.nevents == MAX_EVENTS)
                die("at most %d events", MAX_EVENTS);
            opt.events[opt.nevents++] = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(0);
        default:
            fputs(usage, stderr);
            exit(EXIT_TOOL);
        }
    if (optind == argc) {
        fputs(usage, stderr);
        exit(EXIT_TOOL);
    }
    if (!opt.nevents)
        opt.events[opt.nevents++] = "br_inst_retired.near_taken:upp";
    return argv + optind;
}

int main(int argc, char **argv)
{
    char **program = parse_options(argc, argv);
    spawn(program);
    begin_file();
    begin_script();
    int status = run();
    if (!has_started())
        return status; /* never started: the file has no header, so perf rejects it */
    drain_log();
    repeat_samples();
    write_exit();
    finish_file();
    finish_script();
    fprintf(stderr, "lbr-record: %" PRIu64 " taken branches, %" PRIu64 " samples in %s\n",
            nbranches, nsamples, opt.output);
    return status;
}
