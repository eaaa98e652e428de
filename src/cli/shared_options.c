/* An option that is spelt as in llvm-profdata keeps its meaning there. */
#include "cli/shared_options.h"

#include "cli/release.h"

#define ROW PK_SHARED_OPTION
#define FOR_PROFILES .applies_to.kinds = (PK_SAMPLEPROF | PK_INSTRPROF | PK_BOLT)
#define NEEDS(what) .applies_to.needs = (what)
#define ONLY_TO(what) .applies_to.outputs = (what)

enum { DEFAULT_ICF_COPIES = 100 };

struct pk_invocation pk_default_invocation(struct pk_log *log)
{
    return (struct pk_invocation){
        .job = {.options = {.log = log, .format = PK_FORMAT_UNSET}, .report.topn = PK_UNSET},
        .sampleprof = PK_SAMPLEPROF_DEFAULTS,
        .instrprof = PK_INSTRPROF_DEFAULTS};
}

static const char *parse_shard(const char *value, void *field)
{
    struct pk_shard *shard = field;
    const char *slash = strchr(value, '/');
    if (slash && pk_text_to_u64(pk_text_between(value, slash), &shard->number) &&
        pk_text_to_u64(pk_text_of(slash + 1), &shard->count) && shard->number >= 1 &&
        shard->number <= shard->count)
        return NULL;
    return "K/N, with K from 1 to N";
}

/* The units are those of GNU's tools. */
static const char *parse_size(const char *value, void *field)
{
    static const struct {
        const char *suffix;
        uint64_t bytes;
    } units[] = {{"", 1},        {"B", 1},         {"K", 1 << 10},    {"KiB", 1 << 10},
                 {"KB", 1000},   {"M", 1 << 20},   {"MiB", 1 << 20},  {"MB", 1000000},
                 {"G", 1 << 30}, {"GiB", 1 << 30}, {"GB", 1000000000}};
    struct pk_text number = {value, strspn(value, "0123456789.")};
    for (size_t i = 0; i < PK_COUNT(units); i++) {
        if (strcasecmp(pk_text_end(number), units[i].suffix) != 0)
            continue;
        struct pk_ratio amount = PK_RATIO_ONE;
        bool saturated = false;
        if (pk_text_to_u64(number, &amount.numerator) ||
            (units[i].bytes > 1 && pk_ratio_parse(number, &amount))) {
            *(uint64_t *)field = pk_scale_count(units[i].bytes, amount, &saturated);
            return NULL;
        }
    }
    return "a number of bytes, or a size such as 500K or 1.5M";
}

static const char *parse_gcov_version(const char *value, void *field)
{
    uint32_t *version = field;
    if (strcmp(value, "llvm") == 0)
        *version = PK_GCOV_LLVM;
    else if (value[0] >= '1' && value[0] <= '3' && !value[1])
        *version = (uint32_t)(value[0] - '0');
    else
        return "1, 2, 3 or llvm";
    return NULL;
}

/* clang-format off */
static const struct pk_choice FAILURE_MODES[] = {
    {.word = "any", PK_FAIL_IF_ANY}, {.word = "all", PK_FAIL_IF_ALL},
    {.word = "warn", PK_FAIL_NEVER}, {0}};
static const struct pk_choice CHECKSUM_POLICIES[] = {
    {.word = "heaviest", PK_HEAVIEST_CHECKSUM}, {.word = "first", PK_FIRST_CHECKSUM},
    {.word = "last", PK_LAST_CHECKSUM}, {.word = "error", PK_UNCHOSEN_CHECKSUM}, {0}};
static const struct pk_choice FS_PASSES[] = {
    {.word = "Base", PK_FS_BASE}, {.word = "Pass1", PK_FS_PASS_1}, {.word = "Pass2", PK_FS_PASS_2},
    {.word = "Pass3", PK_FS_PASS_3}, {.word = "PassLast", PK_FS_PASS_LAST}, {0}};
static const struct pk_choice NESTINGS[] = {
    {.word = "nest", PK_NESTED, PK_NEEDS_CONTEXTS}, {.word = "flat", PK_FLATTENED}, {0}};
static const struct pk_choice GCOV_VERSIONS[] = {
    {.word = "1"}, {.word = "2"}, {.word = "3"}, {.word = "llvm"}, {0}};
static const struct pk_choice REPORT_FORMATS[] = {
    {.word = "text", PK_REPORT_TEXT}, {.word = "json", PK_REPORT_JSON},
    {.word = "yaml", PK_REPORT_YAML}, {.word = "tsv", PK_REPORT_TSV}, {0}};
/* clang-format on */

#define FAILURE_HELP                                                                               \
    "fail if any input is bad (default), if all are,\nor never; bad inputs are otherwise skipped"

static const struct pk_option MERGING[] = {
    {ROW("weighted-input", WEIGHTED_INPUT, weighted_inputs), "WEIGHT,FILE",
     "an input whose counts are multiplied by WEIGHT"},
    {ROW("input-files", LIST, input_lists), "FILE",
     "read inputs from FILE, one [WEIGHT,]PATH a line", .letter = 'f', .is_path = true},
    {ROW("normalize", FLAG, job.options.normalize), NULL,
     "give each input its weight's share of the result", FOR_PROFILES,
     NEEDS(PK_NEEDS_PROFILE_INPUTS), .applies_to.is_request = true},
    {ROW("failure-mode", CHOICE, job.options.failure_mode), NULL, FAILURE_HELP,
     .choices = FAILURE_MODES, NEEDS(PK_NEEDS_PROFILE_INPUTS)},
    {ROW("checksum-conflict", CHOICE, job.options.checksum_policy), NULL,
     "which record wins if a function's checksums or\nnumbers of counters differ (default: "
     "error)",
     .choices = CHECKSUM_POLICIES, PK_FOR_LLVM_KINDS,
     NEEDS(PK_NEEDS_PROFILE_INPUTS | PK_NEEDS_CHECKSUMS)},
    {ROW("partial-merge", FLAG, job.options.partial_merge), NULL,
     "fail unless merging the result with more inputs\nwould equal one merge of them all",
     FOR_PROFILES},
    {ROW("recipe", STRING, recipe), "FILE", "read inputs and options from a YAML file",
     .is_path = true},
    {0},
};

/* For the commands that merge existing profiles, rather than generate one. */
static const struct pk_option BUILDS[] = {
    {ROW("for-binary", LIST, job.options.for_binaries), "FILE",
     "keep the records that fit this build, and write\nwhat its compiler reads", .is_path = true,
     PK_FOR_LLVM_KINDS},
    {0},
};

static const struct pk_option READING[] = {
    {ROW("names-from", LIST, job.options.names_from), "FILE",
     "turn MD5 hashes back into the names in a list,\na profile or an ELF file", .is_path = true,
     PK_FOR_SAMPLEPROF, NEEDS(PK_NEEDS_MD5_NAMES)},
    {ROW("allow-empty", FLAG, job.options.allow_empty), NULL,
     "accept empty inputs and an empty result", FOR_PROFILES},
    {PK_ISFS_OPTION(PK_TO_PROFILE | PK_TO_REPORT)},
    {ROW("fs-discriminator-pass", CHOICE, sampleprof.fs_pass), NULL,
     "drop the FS discriminators of later passes", .choices = FS_PASSES, PK_FOR_SAMPLEPROF,
     ONLY_TO(PK_TO_PROFILE | PK_TO_REPORT | PK_TO_LLVM_REPORT),
     .applies_to.or_with = PK_NEEDS_PATTERNS,
     NEEDS(PK_NEEDS_PROFILE_INPUTS | PK_NEEDS_FS_DISCRIMINATORS)},
    {ROW("sample", CONSTANT, job.options.excluded_kinds), NULL,
     "refuse inputs that are not sample profiles", .constant = PK_INSTRPROF, PK_FOR_SAMPLEPROF,
     NEEDS(PK_NEEDS_PROFILE_INPUTS)},
    {0},
};

#define PATTERN_OPTION FOR_PROFILES, ONLY_TO(~(unsigned)PK_TO_SECTION_TABLE)
#define OUTLINE_OPTION PK_FOR_SAMPLEPROF, ONLY_TO(~(unsigned)PK_TO_SECTION_TABLE)

static const struct pk_option PATTERNS[] = {
    {ROW("function", LIST, patterns.lists[PK_KEEPING].patterns), "PATTERN",
     "keep what matches: a name, a path such as\n'main:2 @ foo', or '\"REGEX\"'", PATTERN_OPTION},
    {ROW("no-function", LIST, patterns.lists[PK_REMOVING].patterns), "PATTERN",
     "remove what matches, after --function", PATTERN_OPTION},
    {ROW("function-regex", LIST, patterns.lists[PK_KEEPING].regexes), "REGEX",
     "keep what a regular expression matches", PATTERN_OPTION},
    {ROW("no-function-regex", LIST, patterns.lists[PK_REMOVING].regexes), "REGEX",
     "remove what a regular expression matches", PATTERN_OPTION},
    {ROW("functions-from", LIST, patterns.lists[PK_KEEPING].files), "FILE",
     "read patterns to keep, one a line", .is_path = true, PATTERN_OPTION},
    {ROW("no-functions-from", LIST, patterns.lists[PK_REMOVING].files), "FILE",
     "read patterns to remove, one a line", .is_path = true, PATTERN_OPTION},
    {ROW("namespace", LIST, patterns.lists[PK_KEEPING].namespaces), "NS",
     "keep the functions of a C++ namespace or class,\nor of a Rust crate, module or type",
     PATTERN_OPTION},
    {ROW("no-namespace", LIST, patterns.lists[PK_REMOVING].namespaces), "NS",
     "remove such functions", PATTERN_OPTION},
    {ROW("outline", LIST, patterns.lists[PK_OUTLINING].patterns), "PATTERN",
     "turn the inlinees that match into calls, and cut\nthe callers off contexts; no sample is "
     "lost",
     OUTLINE_OPTION},
    {ROW("outline-from", LIST, patterns.lists[PK_OUTLINING].files), "FILE",
     "read patterns to outline, one a line", .is_path = true, OUTLINE_OPTION},
    {ROW("anywhere", FLAG, patterns.anywhere), NULL, "let a name or a path match at any depth",
     PK_FOR_LLVM_KINDS, NEEDS(PK_NEEDS_PATTERNS)},
    {ROW("leaf", FLAG, patterns.leaf), NULL, "test only the last frame of each context",
     PK_FOR_SAMPLEPROF, NEEDS(PK_NEEDS_PATTERNS | PK_NEEDS_OUTER_FRAMES)},
    {ROW("require-match", SWITCH, require_match), NULL,
     "exit with status 3 if a pattern matches nothing\n(default: true where a profile is written)",
     FOR_PROFILES, NEEDS(PK_NEEDS_ANY_PATTERN)},
    {ROW("demangle", FLAG, patterns.demangle), NULL, "match and show C++ and Rust names demangled",
     FOR_PROFILES, ONLY_TO(PK_TO_REPORT | PK_TO_STACKS | PK_TO_NAME_LIST | PK_TO_FUNCTION_COVERAGE),
     .applies_to.or_with = PK_NEEDS_PATTERNS},
    {0},
};

static const struct pk_option EDITING[] = {
    {ROW("remapping-file", STRING, job.options.remapping_file), "FILE",
     "rename functions by lines of OLD NEW", .letter = 'r', .is_path = true, PK_FOR_LLVM_KINDS},
    {ROW("sample-merge-cold-context", FLAG, sampleprof.merge_cold_contexts), NULL,
     "cut cold contexts to their last frames", PK_FOR_SAMPLEPROF, NEEDS(PK_NEEDS_CONTEXTS)},
    {ROW("sample-trim-cold-context", FLAG, sampleprof.trim_cold_contexts), NULL,
     "remove cold contexts", PK_FOR_SAMPLEPROF, NEEDS(PK_NEEDS_CONTEXTS)},
    {ROW("sample-frame-depth-for-cold-context", NUMBER, sampleprof.cold_depth), "N",
     "cut cold contexts to N frames (default: 1)", .least = 1, PK_FOR_SAMPLEPROF,
     NEEDS(PK_NEEDS_CONTEXTS | PK_NEEDS_COLD_MERGING)},
    {ROW("profile-summary-cold-count", NUMBER, sampleprof.cold_count), "N",
     "a record whose total is below N is cold", PK_FOR_SAMPLEPROF, NEEDS(PK_NEEDS_COLD_THRESHOLD)},
    {PK_COLD_CUTOFF_OPTION("without a cold count, use the least count among\nthe hottest lines "
                           "that hold N millionths of\nthe line counts (default: 999999)")},
    {ROW("convert-sample-profile-layout", CHOICE, sampleprof.nesting), NULL,
     "nest: turn contexts into inlinees; flat: turn\ncontexts or inlinees into functions",
     .choices = NESTINGS, PK_FOR_SAMPLEPROF},
    {ROW("generate-merged-base-profiles", FLAG, sampleprof.merged_bases), NULL,
     "with nest, also add each context to the record\nof its function", PK_FOR_SAMPLEPROF,
     NEEDS(PK_NEEDS_CONTEXTS | PK_NEEDS_NESTING)},
    {ROW("keep-summary", FLAG, job.options.keeps_summary), NULL,
     "keep the hot and cold thresholds from before the\npatterns", PK_FOR_LLVM_KINDS,
     PK_ONLY_IN(PK_TO(PK_EXTBINARY) | PK_TO(PK_RAW_BINARY) | PK_TO(PK_GCOV) | PK_TO(PK_INDEXED))},
    {ROW("drop-folded", OPTIONAL_NUMBER, sampleprof.drop_icf_copies), "N",
     "remove functions if N or more have one body,\nas after identical code folding (default: 100)",
     .constant = DEFAULT_ICF_COPIES, .least = 2, PK_FOR_SAMPLEPROF},
    {ROW("drop-indirect-targets", FLAG, sampleprof.drop_indirect_targets), NULL,
     "remove the call targets of lines with several", PK_FOR_SAMPLEPROF},
    {ROW("keep-hottest", NUMBER, sampleprof.keep_hottest), "N", "keep at most N functions",
     PK_FOR_SAMPLEPROF},
    {ROW("scale-to", NUMBER, sampleprof.scale_to), "N",
     "scale all counts so that the totals sum to N", .least = 1, .most = PK_UNSET - 1,
     PK_FOR_SAMPLEPROF},
    {ROW("drop-empty-inlinees", FLAG, sampleprof.drop_empty_inlinees), NULL,
     "remove the inlinees whose counts are all 0", PK_FOR_SAMPLEPROF},
    {ROW("shard", CUSTOM, sampleprof.shard), "K/N", "keep the Kth of N shards of the functions",
     .parse = parse_shard, PK_FOR_SAMPLEPROF},
    {ROW("prof-sym-list", STRING, sampleprof.symbol_list), "FILE",
     "add the names in FILE to the symbol list", .is_path = true, PK_FOR_SAMPLEPROF,
     PK_ONLY_IN(PK_TO(PK_EXTBINARY) | PK_TO(PK_TEXT))},
    {ROW("drop-profile-symbol-list", FLAG, sampleprof.drop_symbol_list), NULL,
     "drop the inputs' symbol lists", PK_FOR_SAMPLEPROF},
    {ROW("gen-partial-profile", FLAG, sampleprof.mark_partial), NULL,
     "tell the compiler that a function without\nsamples need not be cold", PK_FOR_SAMPLEPROF,
     PK_ONLY_IN(PK_TO(PK_EXTBINARY) | PK_TO(PK_TEXT))},
    {0},
};

#define FORMAT(name, id, help)                                                                     \
    ROW(name, CONSTANT, job.options.format), NULL, help, .constant = (id),                         \
                                                         ONLY_TO(PK_TO(id) | PK_TO(PK_INDEXED))
#define FOR_EXTBINARY PK_FOR_SAMPLEPROF, PK_ONLY_IN(PK_TO(PK_EXTBINARY))

static const struct pk_option WRITING[] = {
    {ROW("text", CONSTANT, job.options.format), NULL, "write text", .constant = PK_TEXT,
     FOR_PROFILES, ONLY_TO(PK_TO(PK_TEXT) | PK_TO(PK_FDATA) | PK_TO(PK_PREAGG))},
    {FORMAT(
         "extbinary", PK_EXTBINARY,
         "write LLVM's extensible binary format, or the\nindexed one of instrumentation profiles"),
     PK_FOR_LLVM_KINDS},
    {FORMAT("binary", PK_RAW_BINARY, "write LLVM's raw binary format, or the indexed one"),
     PK_FOR_LLVM_KINDS},
    {FORMAT("gcc", PK_GCOV, "write GCC's AutoFDO format"), PK_FOR_SAMPLEPROF},
    {ROW("gcov-version", CUSTOM, sampleprof.gcov_version), NULL,
     "write this version of GCC's format (default: 2)", .choices = GCOV_VERSIONS,
     .parse = parse_gcov_version, PK_FOR_SAMPLEPROF, PK_ONLY_IN(PK_TO(PK_GCOV))},
    {ROW("llvm-version", CUSTOM, job.options.llvm_release), "N",
     "write what LLVM N reads (default:\n$PROFKIT_LLVM_VERSION, or what the inputs need)",
     .parse = pk_parse_release,
     ONLY_TO(PK_TO(PK_TEXT) | PK_TO(PK_RAW_BINARY) | PK_TO(PK_EXTBINARY) | PK_TO(PK_INDEXED) |
             PK_TO(PK_PROPELLER))},
    {ROW("use-md5", FLAG, sampleprof.use_md5), NULL, "in extbinary, store names as MD5 hashes",
     FOR_EXTBINARY},
    {ROW("compress-all-sections", SWITCH, sampleprof.compress), NULL,
     "in extbinary, compress with zlib", FOR_EXTBINARY},
    {ROW("split-layout", SWITCH, sampleprof.split), NULL, "store functions without inlinees apart",
     PK_FOR_SAMPLEPROF, PK_ONLY_IN(PK_TO(PK_EXTBINARY) | PK_TO(PK_TEXT))},
    {ROW("output-size-limit", CUSTOM, sampleprof.size_limit), "SIZE",
     "drop the coldest functions until the output fits\nin SIZE, such as 500K", .parse = parse_size,
     PK_FOR_SAMPLEPROF, ONLY_TO(PK_TO_PROFILE)},
    {ROW("extbinary-write-vtable-type-prof", FLAG, sampleprof.vtable_flag), FOR_EXTBINARY},
    {0},
};

static const struct pk_option LOSSES[] = {
    {ROW("allow-loss", LIST, allowed_losses), "KIND,...",
     "go on despite these kinds of loss, or 'all';\nsee profkit-losses(7)"},
    {ROW("report", STRING, job.loss_report), "FILE",
     "write as JSON what became of each input, and\nwhat was lost", .is_path = true},
    {0},
};

static const struct pk_option COVERAGE[] = {
    {ROW("binaries-from", LIST, job.coverage.binary_folders), "DIR",
     "take the binaries below DIR that have the\nprofiles' build ids", .is_path = true,
     PK_FOR_COVERAGE},
    {PK_IGNORE_FILENAME_OPTION, PK_FOR_COVERAGE},
    {ROW("failure-mode", CHOICE, job.options.failure_mode), NULL, FAILURE_HELP,
     .choices = FAILURE_MODES, PK_FOR_COVERAGE},
    {0},
};

static const struct pk_option REPORT[] = {
    {ROW("format", CHOICE, job.report.format), NULL, "text for people, or the others for scripts",
     .choices = REPORT_FORMATS},
    {ROW("topn", NUMBER, job.report.topn), "N", "list N rows",
     ONLY_TO(PK_TO_REPORT | PK_TO_LLVM_REPORT | PK_TO_COVERAGE | PK_TO_COVERAGE_CHANGES)},
    {ROW("detail", FLAG, job.report.detail), NULL,
     "also show lines or counters, call targets and\ninlinees",
     ONLY_TO(PK_TO_REPORT | PK_TO_COVERAGE), NEEDS(PK_NEEDS_PROFILE_INPUTS)},
    {0},
};

static const struct pk_option GENERAL[] = {
    {ROW("output", STRING, job.output), "FILE", "write to FILE instead of standard output",
     .letter = 'o', .is_path = true},
    {ROW("num-threads", NUMBER, threads), "N", "use N threads (default: one for each core)",
     .letter = 'j'},
    {ROW("verbose", FLAG, verbose), NULL, "tell what each step did", .letter = 'v'},
    {ROW("help", FLAG, help), NULL, "show this help", .letter = 'h'},
    {ROW("version", FLAG, version)},
    {ROW("list-options", FLAG, list_options)},
    {0},
};

void pk_parser_add_groups(struct pk_parser *parser, unsigned groups,
                          struct pk_invocation *invocation)
{
    static const struct {
        const char *heading;
        const struct pk_option *options;
        unsigned groups; /* all of which a command must have */
    } tables[] = {
        {"Report", REPORT, PK_REPORT_OPTIONS},
        {"Coverage", COVERAGE, PK_COVERAGE_OPTIONS},
        {"Patterns", PATTERNS, PK_PATTERN_OPTIONS},
        {"Merging", MERGING, PK_MERGING_OPTIONS},
        {"Merging", BUILDS, PK_MERGING_OPTIONS | PK_INSTRPROF_OPTIONS},
        {"Reading", READING, PK_READING_OPTIONS},
        {"Editing", EDITING, PK_EDITING_OPTIONS},
        {"Writing", WRITING, PK_WRITING_OPTIONS},
        {"Instrumentation profiles", pk_instr_merging_options,
         PK_MERGING_OPTIONS | PK_INSTRPROF_OPTIONS},
        {"Instrumentation profiles", pk_instr_reading_options,
         PK_READING_OPTIONS | PK_INSTRPROF_OPTIONS},
        {"Losses", LOSSES, PK_LOSS_OPTIONS},
        {"General", GENERAL, 0},
    };
    for (size_t i = 0; i < PK_COUNT(tables); i++)
        if (!(tables[i].groups & ~groups))
            pk_parser_add_table(parser, tables[i].heading, tables[i].options, invocation);
}
