/* The options that commands have in common. Spellings from llvm-profdata keep its meaning. */
#include "cli/command.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_invocation, field)
#define INSTRUMENTATION(option_name) .name = (option_name), .type = PK_OPTION_INSTRUMENTATION

enum { DEFAULT_FOLDED_COPIES = 100 };

static const struct pk_option MERGING[] = {
    {ROW("weighted-input", LIST, typed.weighted_inputs), "WEIGHT,FILE",
     "an input whose counts are multiplied"},
    {ROW("input-files", LIST, typed.input_lists), "FILE", "read one [WEIGHT,]FILE a line",
     .letter = 'f'},
    {ROW("normalize", FLAG, load.normalize), NULL, "weights are shares of the result"},
    {ROW("failure-mode", CHOICE, load.failure_mode), "any|all|warn",
     "fail if any input is bad, if all are, or never"},
    {ROW("checksum-conflict", CHOICE, edits.checksum_policy), "heaviest|first|last|error",
     "which version of a changed function wins"},
    {ROW("partial-merge", FLAG, load.partial_merge), NULL,
     "fail unless the result merges further exactly"},
    {ROW("recipe", STRING, typed.recipe), "FILE", "read inputs and options from YAML"},
    {ROW("dump-input-file-list", FLAG, typed.dump_inputs), NULL,
     "print the inputs and their weights, and stop"},
    {INSTRUMENTATION("binary-file")},
    {INSTRUMENTATION("debuginfod")},
    {INSTRUMENTATION("debug-file-directory")},
    {INSTRUMENTATION("correlate")},
    {INSTRUMENTATION("instr-prof-cold-threshold")},
    {INSTRUMENTATION("keep-vtable-symbols")},
    {INSTRUMENTATION("memprof-full-schema")},
    {INSTRUMENTATION("memprof-random-hotness")},
    {INSTRUMENTATION("memprof-random-hotness-seed")},
    {INSTRUMENTATION("memprof-version")},
    {INSTRUMENTATION("sparse")},
    {INSTRUMENTATION("suppl-min-size-threshold")},
    {INSTRUMENTATION("supplement-instr-with-sample")},
    {INSTRUMENTATION("temporal-profile-max-trace-length")},
    {INSTRUMENTATION("temporal-profile-trace-reservoir-size")},
    {INSTRUMENTATION("write-prev-version")},
    {INSTRUMENTATION("zero-counter-threshold")},
    {0},
};

static const struct pk_option READING[] = {
    {ROW("names-from", LIST, edits.names_from), "FILE",
     "restore MD5 names from a list, profile or ELF file"},
    {ROW("allow-empty", FLAG, load.allow_empty), NULL, "accept empty inputs and an empty result"},
    {ROW("profile-isfs", FLAG, load.assume_fs), NULL,
     "inputs without flags have FS discriminators"},
    {ROW("fs-discriminator-pass", CHOICE, load.fs_pass), "Base|Pass1|Pass2|Pass3|PassLast",
     "drop the FS discriminators of later passes"},
    {"sample", PK_OPTION_IGNORED, .help = "does nothing: every profile is a sample profile"},
    {INSTRUMENTATION("instr")},
    {INSTRUMENTATION("debug-info")},
    {INSTRUMENTATION("max-debug-info-correlation-warnings")},
    {INSTRUMENTATION("profiled-binary")},
    {0},
};

static const struct pk_option PATTERNS[] = {
    {ROW("function", LIST, patterns.keep), "PATTERN", "keep a NAME, a path, or '\"REGEX\"'"},
    {ROW("no-function", LIST, patterns.remove), "PATTERN", "then remove what matches"},
    {ROW("functions-from", LIST, patterns.keep_files), "FILE", "patterns to keep, one a line"},
    {ROW("no-functions-from", LIST, patterns.remove_files), "FILE",
     "patterns to remove, one a line"},
    {ROW("anywhere", FLAG, patterns.anywhere), NULL, "match bare names at any depth"},
    {ROW("demangle", FLAG, patterns.demangle), NULL, "match and show C++ and Rust names demangled"},
    {0},
};

static const struct pk_option EDITING[] = {
    {ROW("remapping-file", STRING, edits.remapping_file), "FILE", "rename by lines of OLD NEW",
     .letter = 'r'},
    {ROW("sample-merge-cold-context", FLAG, edits.merge_cold), NULL,
     "cut cold contexts to their last frames"},
    {ROW("sample-trim-cold-context", FLAG, edits.trim_cold), NULL, "remove cold contexts"},
    {ROW("sample-frame-depth-for-cold-context", NUMBER, edits.cold_depth), "N",
     "how many frames they keep (1)"},
    {ROW("profile-summary-cold-count", NUMBER, edits.cold_count), "N", "a total below N is cold"},
    {ROW("profile-summary-cutoff-cold", NUMBER, edits.cold_cutoff), "N",
     "or take that from this cutoff (999999)"},
    {ROW("convert-sample-profile-layout", CHOICE, edits.layout), "nest|flat",
     "make contexts inlinees, or all of them functions"},
    {ROW("generate-merged-base-profiles", FLAG, edits.merged_bases), NULL,
     "with nest, also sum contexts per function"},
    {ROW("drop-folded", NUMBER, edits.drop_folded), "N",
     "remove bodies that N functions share (100)", .constant = DEFAULT_FOLDED_COPIES},
    {ROW("drop-indirect-targets", FLAG, edits.drop_indirect_targets), NULL,
     "lines with several call targets lose them"},
    {ROW("keep-hottest", NUMBER, edits.keep_hottest), "N", "keep at most N functions"},
    {ROW("shard", STRING, typed.shard), "K/N", "keep the Kth of N shards of the functions"},
    {ROW("prof-sym-list", STRING, edits.symbol_list), "FILE", "add these names to the symbol list"},
    {ROW("drop-profile-symbol-list", FLAG, edits.drop_symbol_list), NULL,
     "drop the inputs' symbol lists"},
    {ROW("gen-partial-profile", FLAG, edits.mark_partial), NULL,
     "mark that what is absent need not be cold"},
    {0},
};

static const struct pk_option WRITING[] = {
    {ROW("text", CONSTANT, format), NULL, "write text", .constant = PK_TEXT},
    {ROW("extbinary", CONSTANT, format), NULL, "write LLVM's extensible binary format",
     .constant = PK_EXTBINARY},
    {ROW("binary", CONSTANT, format), NULL, "write LLVM's raw binary format",
     .constant = PK_RAW_BINARY},
    {ROW("gcc", CONSTANT, format), NULL, "write GCC's AutoFDO format", .constant = PK_GCOV},
    {ROW("gcov-version", STRING, typed.gcov_version), "1|2|3|llvm", "its version (2)"},
    {ROW("use-md5", FLAG, write.use_md5), NULL, "store names as hashes"},
    {ROW("compress-all-sections", FLAG, write.encoding.compressed), NULL, "compress with zlib"},
    {ROW("split-layout", FLAG, write.encoding.split), NULL,
     "store functions without inlinees apart"},
    {ROW("output-size-limit", NUMBER, size_limit), "BYTES",
     "drop the coldest functions until it fits"},
    {ROW("extbinary-write-vtable-type-prof", FLAG, write.vtable_flag)},
    {0},
};

static const struct pk_option REPORT[] = {
    {ROW("format", CHOICE, report_format), "text|json|yaml", "for people, or for scripts"},
    {ROW("topn", NUMBER, topn), "N", "list N functions"},
    {ROW("detail", FLAG, detail), NULL, "go down to lines, targets and inlinees"},
    {0},
};

static const struct pk_option GENERAL[] = {
    {ROW("output", STRING, output), "FILE", "write here instead of to standard output",
     .letter = 'o'},
    {ROW("num-threads", NUMBER, typed.threads), "N", "threads (the cores available)",
     .letter = 'j'},
    {ROW("verbose", FLAG, typed.verbose), NULL, "tell what each step did", .letter = 'v'},
    {ROW("help", FLAG, typed.help), NULL, "show this help", .letter = 'h'},
    {ROW("help-hidden", FLAG, typed.help)},
    {0},
};

void pk_bind_shared_options(struct pk_parser *parser, unsigned groups,
                            struct pk_invocation *invocation)
{
    static const struct {
        unsigned group; /* 0 for every command */
        const char *title;
        const struct pk_option *options;
    } tables[] = {
        {PK_REPORT_OPTIONS, "Report", REPORT},
        {PK_PATTERN_OPTIONS, "Patterns", PATTERNS},
        {PK_MERGING_OPTIONS, "Merging", MERGING},
        {PK_READING_OPTIONS, "Reading", READING},
        {PK_EDITING_OPTIONS, "Editing", EDITING},
        {PK_WRITING_OPTIONS, "Writing", WRITING},
        {0, "General", GENERAL},
    };
    for (size_t i = 0; i < PK_COUNT(tables); i++)
        if (!tables[i].group || groups & tables[i].group)
            *pk_vector_add(&parser->tables) =
                (struct pk_bound_options){tables[i].title, tables[i].options, invocation};
}
