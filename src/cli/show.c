#include "cli/show.h"

#include "cli/command.h"
#include "job/show.h"
#include "load/kinds.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_llvm_show_options, field)
#define IN_LLVM_LAYOUT PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_LLVM_LAYOUT

const struct pk_option pk_llvm_show_option_table[] = {
    {ROW("all-functions", FLAG, records), NULL, "print every record, as llvm-profdata does",
     PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_LLVM_LAYOUT | PK_TO_DOCUMENT},
    {ROW("show-format", CHOICE, format), NULL, "print the records in llvm-profdata's text or JSON",
     .choices = pk_report_formats, IN_LLVM_LAYOUT},
    {ROW("hot-func-list", FLAG, hot_list), NULL, "print llvm-profdata's list of hot functions",
     IN_LLVM_LAYOUT},
    {ROW("detailed-summary", FLAG, summary), NULL, "print llvm-profdata's table of cutoffs",
     IN_LLVM_LAYOUT},
    {ROW("show-sec-info-only", FLAG, sections), NULL, "print the sections of an extbinary file",
     PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_SECTION_TABLE},
    {ROW("show-prof-sym-list", FLAG, symbols), NULL, "print the symbol list", IN_LLVM_LAYOUT},
    {ROW("json", CONSTANT, format), .constant = PK_REPORT_JSON, IN_LLVM_LAYOUT},
    {PK_IGNORED_OPTION("text", FLAG)},
    {PK_IGNORED_OPTION("detailed-summary-cutoffs", VALUE), PK_FOR_SAMPLEPROF},
    {PK_IGNORED_OPTION("binary-ids", FLAG)},
    {PK_IGNORED_OPTION("counts", FLAG)},
    {PK_IGNORED_OPTION("covered", FLAG)},
    {PK_IGNORED_OPTION("ic-targets", FLAG)},
    {PK_IGNORED_OPTION("list-below-cutoff", FLAG)},
    {PK_IGNORED_OPTION("memop-sizes", FLAG)},
    {PK_UNSUPPORTED_OPTION("memory")},
    {PK_IGNORED_OPTION("profile-version", FLAG)},
    {PK_IGNORED_OPTION("show-vtables", FLAG)},
    {PK_IGNORED_OPTION("showcs", FLAG)},
    {PK_IGNORED_OPTION("temporal-profile-traces", FLAG)},
    {PK_IGNORED_OPTION("value-cutoff", VALUE)},
    {0},
};

#define VIEW(name, type, field) PK_SHARED_OPTION(name, type, sampleprof.show.field)
#define IN_REPORTS PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_REPORT

static const struct pk_choice NAME_LISTS[] = {
    {.word = "functions", PK_LIST_FUNCTIONS}, {.word = "all", PK_LIST_ALL_NAMES}, {0}};

static const struct pk_option VIEWS[] = {
    {VIEW("calls", LIST, calls), "PATTERN",
     "show who calls and inlines a function, and what\nit calls and inlines", IN_REPORTS},
    {VIEW("lines", FLAG, lines), NULL, "show the hottest lines", IN_REPORTS},
    {VIEW("by-function", FLAG, by_function), NULL,
     "sum the inlined copies and contexts of each\nsource function", IN_REPORTS},
    {VIEW("source", FLAG, source), NULL, "show counts beside the source; needs --binary",
     IN_REPORTS},
    {VIEW("list-names", CHOICE, list), NULL, "print the names of functions, or all names",
     .choices = NAME_LISTS, PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_NAME_LIST},
    {PK_SHARED_OPTION("min-percent", PERCENT, job.report.min_percent), "PERCENT",
     "fold the rows with a smaller share", IN_REPORTS},
    {VIEW("binary", STRING, paths.binary), "FILE", "take files and lines from the profiled program",
     .is_path = true, IN_REPORTS, .applies_to.needs = PK_NEEDS_LOCATIONS},
    {VIEW("debug-binary", STRING, paths.debug_binary), "FILE", "that program's separate debug file",
     .is_path = true, IN_REPORTS, .applies_to.needs = PK_NEEDS_BINARY},
    {VIEW("source-dir", LIST, source_dirs), "DIR", "look for source files in DIR first",
     .is_path = true, IN_REPORTS, .applies_to.needs = PK_NEEDS_SOURCE_VIEW},
    {0},
};

void pk_llvm_show_adopt_report(struct pk_llvm_show_options *parts,
                               const struct pk_report_options *report)
{
    parts->hot_list |= report->topn != PK_UNSET && report->topn > 0;
    parts->hot_rows = report->topn ? report->topn : PK_UNSET;
    if (report->format != PK_REPORT_TEXT)
        parts->format = report->format;
}

/* Any of llvm-profdata's options asks for its layout, unless that would not be the --format. */
static bool wants_llvm_layout(const struct pk_llvm_show_options *parts,
                              const struct pk_report_options *report)
{
    if (report->format != PK_REPORT_TEXT)
        return report->format == PK_REPORT_JSON && parts->format == PK_REPORT_JSON &&
               !parts->sections;
    return parts->records || parts->hot_list || parts->summary || parts->sections ||
           parts->symbols || parts->format != PK_REPORT_TEXT;
}

static struct pk_error *run(struct pk_job *job, void *settings)
{
    struct pk_llvm_show_options *parts = settings;
    if (!wants_llvm_layout(parts, &job->report)) {
        job->report.detail |= parts->records;
        return pk_job_show(job);
    }
    pk_llvm_show_adopt_report(parts, &job->report);
    return pk_job_show_like_llvm(job, parts, PK_ANY_KIND);
}

const struct pk_command pk_show_command = {
    .name = "show",
    .summary = "describe a profile or a recording",
    .usage = "[OPTION]... FILE",
    .examples = "  profkit show --demangle all.afdo\n"
                "  profkit show --detail --function=main all.afdo\n"
                "  profkit show --calls=memcpy all.afdo\n"
                "  profkit show --source --binary=app all.afdo\n"
                "  profkit show --detail --format=json all.afdo -o all.json\n",
    .groups = PK_REPORT_OPTIONS | PK_PATTERN_OPTIONS | PK_READING_OPTIONS,
    .options = pk_llvm_show_option_table,
    .shared_options = VIEWS,
    .settings_size = sizeof(struct pk_llvm_show_options),
    .run = run,
};
