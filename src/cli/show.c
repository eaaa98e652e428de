#include "cli/show.h"

#include "cli/command.h"
#include "job/coverage.h"
#include "job/show.h"
#include "load/kinds.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_llvm_show_options, field)
#define IN_LLVM_REPORT PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_LLVM_REPORT
#define INSTR(name, type, field)                                                                   \
    ROW(name, type, instr.field), PK_FOR_INSTRPROF, .applies_to.outputs = PK_TO_LLVM_REPORT

static const char *parse_cutoffs(const char *value, void *field)
{
    struct pk_cutoff_list *list = field;
    const char *end = value + strlen(value);
    do {
        uint64_t cutoff;
        if (!pk_scan_decimal(&value, end, &cutoff) || cutoff >= PK_CUTOFF_SCALE ||
            list->count == PK_MAX_GIVEN_CUTOFFS || (value < end && *value != ','))
            return "up to 100 numbers below 1000000, with commas between them";
        list->items[list->count++].cutoff = cutoff;
    } while (pk_scan_literal(&value, end, ","));
    return NULL;
}

static const struct pk_choice LLVM_FORMATS[] = {{.word = "text", PK_REPORT_TEXT},
                                                {.word = "json", PK_REPORT_JSON},
                                                {.word = "yaml", PK_REPORT_YAML},
                                                {0}};

const struct pk_option pk_llvm_show_option_table[] = {
    {ROW("all-functions", FLAG, records), NULL, "print every record, as llvm-profdata does",
     PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_LLVM_REPORT | PK_TO_DOCUMENT},
    {ROW("show-format", CHOICE, format), NULL, "print the records in llvm-profdata's text or JSON",
     .choices = LLVM_FORMATS, PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_LLVM_REPORT},
    {ROW("hot-func-list", FLAG, hot_list), NULL, "print llvm-profdata's list of hot functions",
     PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_LLVM_REPORT},
    {ROW("detailed-summary", FLAG, summary), NULL, "print llvm-profdata's table of cutoffs",
     PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_LLVM_REPORT},
    {ROW("show-sec-info-only", FLAG, sections), NULL, "print the sections of an extbinary file",
     PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_SECTION_TABLE},
    {ROW("show-prof-sym-list", FLAG, symbols), NULL, "print the symbol list", IN_LLVM_REPORT},
    {INSTR("counts", FLAG, counts), .help = "print the counters of each record"},
    {INSTR("ic-targets", FLAG, call_targets), .help = "print its indirect call targets"},
    {INSTR("memop-sizes", FLAG, memop_sizes), .help = "print the sizes of its memory operations"},
    {INSTR("show-vtables", FLAG, vtables), .help = "print its vtables"},
    {INSTR("text", FLAG, as_text), .help = "print the records in the text format"},
    {INSTR("showcs", FLAG, cs_records), .help = "take the context-sensitive records"},
    {INSTR("covered", FLAG, covered), .help = "print only the names of the functions that ran"},
    {INSTR("value-cutoff", NUMBER, value_cutoff),
     .help = "leave out functions with all counters below N", .value_name = "N"},
    {INSTR("list-below-cutoff", FLAG, lists_below_cutoff), .help = "list those functions instead"},
    {INSTR("detailed-summary-cutoffs", CUSTOM, cutoffs),
     .help = "the cutoffs of the table, in millionths", .value_name = "N,...",
     .parse = parse_cutoffs, .applies_to.needs = PK_NEEDS_CUTOFF_TABLE},
    {INSTR("binary-ids", FLAG, binary_ids), .help = "print the build ids"},
    {INSTR("profile-version", FLAG, version), .help = "print the version of the format"},
    {INSTR("temporal-profile-traces", FLAG, traces), .help = "print the temporal traces"},
    {0},
};

#define VIEW(name, type, field) PK_SHARED_OPTION(name, type, sampleprof.show.field)
#define IN_REPORTS PK_FOR_SAMPLEPROF, .applies_to.outputs = PK_TO_REPORT
#define WITH_SOURCES PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_REPORT | PK_TO_COVERAGE

static const struct pk_choice NAME_LISTS[] = {{.word = "functions", PK_LIST_FUNCTIONS},
                                              {.word = "all", PK_LIST_ALL_NAMES},
                                              {.word = "paths", PK_LIST_PATHS},
                                              {0}};

static const struct pk_option VIEWS[] = {
    {VIEW("calls", LIST, calls), "PATTERN",
     "show who calls and inlines a function, and what\nit calls and inlines", IN_REPORTS},
    {VIEW("lines", FLAG, lines), NULL, "show the hottest lines", IN_REPORTS},
    {VIEW("by-function", FLAG, by_function), NULL,
     "sum the inlined copies and contexts of each\nsource function", IN_REPORTS},
    {PK_SHARED_OPTION("source", FLAG, job.report.source), NULL,
     "show counts beside the source; needs --binary", WITH_SOURCES},
    {PK_SHARED_OPTION("list-names", CHOICE, job.report.name_list), NULL,
     "print the names of functions, all names, or the\npaths of functions, contexts and inlinees",
     .choices = NAME_LISTS, PK_FOR_LLVM_KINDS, .applies_to.outputs = PK_TO_NAME_LIST},
    {PK_SHARED_OPTION("min-percent", PERCENT, job.report.min_percent), "PERCENT",
     "leave out the rows with a smaller share", PK_FOR_LLVM_KINDS,
     .applies_to.outputs = PK_TO_REPORT},
    {PK_BINARY_OPTION("take files and lines from the profiled program;\nfor instrumentation "
                      "profiles, show its coverage"),
     WITH_SOURCES, .applies_to.needs = PK_NEEDS_LOCATIONS},
    {VIEW("debug-binary", STRING, debug_binary), "FILE", "that program's separate debug file",
     .is_path = true, IN_REPORTS, .applies_to.needs = PK_NEEDS_BINARY},
    {PK_SHARED_OPTION("source-dir", LIST, job.report.source_dirs), "DIR",
     "look for source files in DIR first", .is_path = true, WITH_SOURCES,
     .applies_to.needs = PK_NEEDS_SOURCE_VIEW},
    {PK_MIN_LINES_OPTION},
    {0},
};

void pk_llvm_show_adopt_report(struct pk_llvm_show_options *parts,
                               const struct pk_report_options *report)
{
    parts->hot_rows = report->topn ? report->topn : PK_UNSET;
    if (report->format != PK_REPORT_TEXT)
        parts->format = report->format;
}

static bool has_instr_parts(const struct pk_llvm_instr_show_options *parts)
{
    return parts->cs_records || parts->counts || parts->call_targets || parts->memop_sizes ||
           parts->vtables || parts->as_text || parts->covered || parts->lists_below_cutoff ||
           parts->binary_ids || parts->version || parts->traces || parts->value_cutoff ||
           parts->cutoffs.count;
}

/* Any of llvm-profdata's options selects its style of report, if that style can honour --format. */
static bool wants_llvm_report(const struct pk_llvm_show_options *parts,
                              const struct pk_report_options *report, enum pk_kind_id kind)
{
    if (report->format != PK_REPORT_TEXT)
        return report->format == PK_REPORT_JSON && parts->format == PK_REPORT_JSON &&
               !parts->sections;
    return parts->records || parts->hot_list || parts->summary || parts->sections ||
           parts->symbols || parts->format != PK_REPORT_TEXT ||
           (kind == PK_INSTRPROF && has_instr_parts(&parts->instr));
}

static struct pk_error *run(struct pk_job *job, void *settings)
{
    struct pk_llvm_show_options *parts = settings;
    bool is_coverage;
    PK_TRY(pk_job_wants_coverage(job, PK_ANY_KIND, &is_coverage));
    if (is_coverage)
        return pk_job_show_coverage(job);
    struct pk_identity identity;
    PK_TRY(pk_job_identify_shown(job, PK_ANY_KIND, &identity));
    if (!wants_llvm_report(parts, &job->report, identity.kind->id)) {
        job->report.detail |= parts->records;
        return pk_job_show(job, &identity);
    }
    pk_llvm_show_adopt_report(parts, &job->report);
    parts->records |= identity.kind->id == PK_INSTRPROF && job->options.filter;
    return pk_job_show_like_llvm(job, &identity, parts);
}

const struct pk_command pk_show_command = {
    .name = "show",
    .summary = "describe a profile, a recording, or coverage",
    .usage = "[OPTION]... FILE",
    .examples = "  profkit show --demangle all.afdo\n"
                "  profkit show --detail --function=main all.afdo\n"
                "  profkit show --calls=memcpy all.afdo\n"
                "  profkit show --source --binary=app all.afdo\n"
                "  profkit show --detail --format=json all.afdo -o all.json\n"
                "  profkit show --binary=app --min-lines=80 runs/\n",
    .groups = PK_REPORT_OPTIONS | PK_PATTERN_OPTIONS | PK_READING_OPTIONS | PK_INSTRPROF_OPTIONS |
              PK_COVERAGE_OPTIONS | PK_LOSS_OPTIONS,
    .options = pk_llvm_show_option_table,
    .shared_options = VIEWS,
    .settings_size = sizeof(struct pk_llvm_show_options),
    .run = run,
};
