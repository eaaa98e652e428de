/* The shared options that only instrumentation profiles understand. */
#include "cli/shared_options.h"
#include "instrprof/formats/indexed.h"

#define ROW(name, type, field) PK_SHARED_OPTION(name, type, instrprof.field)
#define TO_INDEXED PK_FOR_INSTRPROF, PK_ONLY_IN(PK_TO(PK_INDEXED))
#define FOR_RAW PK_FOR_INSTRPROF, .applies_to.needs = PK_NEEDS_CORRELATED_INPUTS
#define WITH_SUPPLEMENT PK_FOR_INSTRPROF, .applies_to.needs = PK_NEEDS_SUPPLEMENT

static const char *parse_share(const char *value, void *field)
{
    char *end;
    double share = strtod(value, &end);
    if (end == value || *end || !(share >= 0))
        return "a share such as 0.7";
    *(double *)field = share;
    return NULL;
}

const struct pk_option pk_instr_merging_options[] = {
    {ROW("sparse", FLAG, sparse), NULL, "leave out the functions that never ran", PK_FOR_INSTRPROF},
    {ROW("indexed-version", NUMBER, indexed_version), "N",
     "write this version of the indexed format\n(default: one that the inputs' compilers read)",
     .least = PK_INDEXED_SUMMARY, .most = PK_INDEXED_NEWEST, TO_INDEXED},
    {ROW("write-prev-version", FLAG, writes_previous_version), NULL, "write at most version 11",
     TO_INDEXED},
    {ROW("keep-vtable-symbols", FLAG, keeps_vtable_names), NULL, "keep the names of vtables",
     PK_FOR_INSTRPROF},
    {ROW("temporal-profile-trace-reservoir-size", NUMBER, trace_limits.count), "N",
     "keep a sample of N traces (default: 100)", PK_FOR_INSTRPROF},
    {ROW("temporal-profile-max-trace-length", NUMBER, trace_limits.length), "N",
     "cut traces to N functions (default: 10000)", PK_FOR_INSTRPROF},
    {ROW("supplement-instr-with-sample", STRING, supplement.samples), "FILE",
     "raise the cold functions that this sample\nprofile shows to be warm or hot", .is_path = true,
     PK_FOR_INSTRPROF},
    {ROW("suppl-min-size-threshold", NUMBER, supplement.min_counters), "N",
     "raise only those with N counters (default: 10)", WITH_SUPPLEMENT},
    {ROW("instr-prof-cold-threshold", NUMBER, supplement.cold_threshold), "N",
     "raise only those whose counters are at most N", WITH_SUPPLEMENT},
    {ROW("zero-counter-threshold", CUSTOM, supplement.max_zero_share), "SHARE",
     "give a pseudo count to those with a larger share\nof counters at 0 (default: 0.7)",
     .parse = parse_share, WITH_SUPPLEMENT},
    {0},
};

static const struct pk_choice SOURCES[] = {
    {.word = "debug-info", PK_FROM_DEBUG_INFO}, {.word = "binary", PK_FROM_SECTIONS}, {0}};

const struct pk_option pk_instr_reading_options[] = {
    {PK_SHARED_OPTION("instr", CONSTANT, job.options.excluded_kinds), NULL,
     "refuse inputs that are not instrumentation\nprofiles", .constant = ~PK_INSTRPROF,
     PK_FOR_INSTRPROF},
    {ROW("debug-info", LIST, correlation.debug_info), "FILE",
     "take the records of raw profiles from this\nbinary's debug information", .is_path = true,
     FOR_RAW},
    {ROW("binary-file", LIST, correlation.binaries), "FILE",
     "take them from this binary's sections", .is_path = true, FOR_RAW},
    {ROW("correlate", CHOICE, correlation.source), NULL,
     "do either, and find the binary by its build id", .choices = SOURCES, FOR_RAW},
    {ROW("debug-file-directory", LIST, correlation.folders), "DIR", "find it in DIR/.build-id",
     .is_path = true, PK_FOR_INSTRPROF, .applies_to.needs = PK_NEEDS_CORRELATE},
    {0},
};
