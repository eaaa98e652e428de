#include "cli/loss_rules.h"

#include "cli/suggestion.h"

#define CHOOSE_A_BUILD                                                                             \
    "say which build stays with --for-binary=FILE, or with --checksum-conflict=first, last or "    \
    "heaviest"
#define CORRELATE "--binary-file=FILE or --debug-info=FILE, as it was built"
#define USE_EXTBINARY "use --extbinary -o FILE, whose format holds everything"
#define USE_OWN_VERSION "leave the indexed version to profkit, or name another --llvm-version"

/* clang-format off */
static const struct pk_loss_rule RULES[PK_LOSS_KINDS] = {
    [PK_LOSS_BAD_INPUT] = {.name = "bad-input",
        "skipped $c", .is_same_in_stages = true, .always_warns = true},
    [PK_LOSS_OTHER_SORT] = {.name = "other-sort", "skipped $c", .always_warns = true},
    [PK_LOSS_EMPTY_INPUT] = {.name = "empty-input",
        "skipped $f: the file is empty, as if its program was killed", .is_same_in_stages = true},
    [PK_LOSS_BAD_RECORDS] = {.name = "bad-records",
        "$f: skipped $n with an excessively large counter value",
        .is_same_in_stages = true, .always_warns = true},
    [PK_LOSS_MISSING_VALUES] = {.name = "missing-values",
        "$f has its counters but none of its value profile, which is normal in continuous mode; "
        "otherwise the file is cut short ($n in all)", .is_same_in_stages = true},
    [PK_LOSS_MISSING_RECORDS] = {.name = "missing-records",
        "$f has counts whose records stayed in its binary, as -profile-correlate leaves them ($n "
        "in all)", .way_out = "name the unstripped binary with " CORRELATE,
        .is_same_in_stages = true},
    [PK_LOSS_IDLE_RECORDS] = {.name = "idle-records",
        "$f has counters that never ran and whose records stayed in its binary ($n in all); to "
        "keep those functions, name it with " CORRELATE, .is_same_in_stages = true},
    [PK_LOSS_FS_MIX] = {.name = "fs-mix",
        "$c has flow-sensitive discriminators and $f has none, so one location means different "
        "code in each; $N, with $p of the total, lack them",
        .way_out = "sum them exactly with --fs-discriminator-pass=Base, or declare that all have "
                   "them with --profile-isfs"},
    [PK_LOSS_CHECKSUMS] = {.name = "checksums",
        "checksums conflict, as in '$e', so the inputs come from different builds; keeping one "
        "drops $n with a total of $t ($p)",
        .way_out = CHOOSE_A_BUILD, .always_warns = true},
    [PK_LOSS_ZERO_CHECKSUMS] = {.name = "zero-checksums",
        "$n without a checksum, as in '$e', joined records that have one"},
    [PK_LOSS_SHAPES] = {.name = "shapes",
        "records of one name and hash conflict, as in $f: $e: $c; keeping one drops $n{ with a "
        "total of $t ($p)}",
        .way_out = CHOOSE_A_BUILD, .is_summed = true, .always_warns = true},
    [PK_LOSS_SATURATION] = {.name = "saturation",
        "counter overflow: counts{ of $n, such as '$e',} have saturated at $c",
        .is_same_in_stages = true, .is_summed = true},
    [PK_LOSS_SCALING] = {.name = "scaling", "$c changed the scale of the counts"},
    [PK_LOSS_ROUNDING] = {.name = "rounding",
        "$c rounded $n to 0{, and with them $p of the profile}"},
    [PK_LOSS_COVERAGE_WEIGHTS] = {.name = "coverage-weights",
        "$f has $c counters, and rounding those of $n would make llvm-cov show wrong counts, even "
        "for lines that never ran",
        .way_out = "use whole weights, such as 3 and 7 for 0.3 and 0.7, and no --normalize"},

    [PK_LOSS_PATTERNS] = {.name = "patterns", "the patterns removed $N and $p of the total"},
    [PK_LOSS_TRIMMING] = {.name = "trimming", "$c removed $N{ and $p of the total}"},
    [PK_LOSS_SHARD] = {.name = "shard", "--shard removed $N and $p of the total"},
    [PK_LOSS_CALLERS] = {.name = "callers",
        "merging cold contexts cut the outer callers off $N, with $p of the total"},
    [PK_LOSS_NESTING] = {.name = "layout",
        "the $c layout regrouped the records{, and lowered the total by $t}"},
    [PK_LOSS_TRACES] = {.name = "traces", "{$f: }$c{: $N}"},
    [PK_LOSS_REPAIR] = {.name = "repair",
        "$f: left out a total of $c ($p) that has no sure place in the binary",
        .always_warns = true},

    [PK_LOSS_FLAGS] = {.name = "flags", "$f: $c", .way_out = USE_EXTBINARY},
    [PK_LOSS_SYMBOL_LIST] = {.name = "symbol-list",
        "$f: $c, with its $n", .way_out = USE_EXTBINARY},
    [PK_LOSS_METADATA] = {.name = "metadata", "$f: $c{ ($n)}", .way_out = USE_EXTBINARY},
    [PK_LOSS_MD5_NAMES] = {.name = "md5-names", "$f: $c, so $n would match nothing",
        .way_out = "restore the names with --names-from=BINARY, or write extbinary with "
                   "--extbinary -o FILE"},
    [PK_LOSS_SPELLINGS] = {.name = "spellings", "$f: only a hash is left of $n, since $c"},
    [PK_LOSS_TOTALS] = {.name = "totals",
        "$f: the gcov format cannot hold totals, and in $n the lines add up to another"},
    [PK_LOSS_DOTTED_NAMES] = {.name = "dotted-names",
        "$f: GCC before 16 reads a name only up to its first dot, so $n such as $e had to be added "
        "to others"},
    [PK_LOSS_SOURCE_FILES] = {.name = "source-files", "{$f: }$c ($n)"},
    [PK_LOSS_VERSION] = {.name = "version",
        "$f: does not say which version of their format the inputs had"},
    [PK_LOSS_VERSION_GUESS] = {.name = "version-guess",
        "$f: the inputs leave their compiler in doubt, so indexed $c; name the release with "
        "--llvm-version=N or PROFKIT_LLVM_VERSION, or use --indexed-version",
        .is_same_in_stages = true},
    [PK_LOSS_BITMAPS] = {.name = "bitmaps", "$f: $c{ ($n)}", .way_out = USE_OWN_VERSION},
    [PK_LOSS_FRONT_END_HASHES] = {.name = "front-end-hashes",
        "$f: $c, clang hashes some functions differently and ignores their counts",
        .way_out = USE_OWN_VERSION},
    [PK_LOSS_PSEUDO_COUNTS] = {.name = "pseudo-counts",
        "$f: $c would take a pseudo count for 2^64 calls, so $n with one cannot stay",
        .way_out = "supplement an IR profile, as -fprofile-generate makes"},
    [PK_LOSS_BINARY_IDS] = {.name = "binary-ids", "$f: $c ($n)"},
    [PK_LOSS_RARE_VALUES] = {.name = "rare-values",
        "a value site holds at most 255 values; dropped the rarest, $n at $c"},
    [PK_LOSS_UNUSABLE_NAMES] = {.name = "unusable-names", "{$f: }$c"},

    [PK_LOSS_RECORDING] = {.name = "recording", "$c", .is_same_in_stages = true},
    [PK_LOSS_OTHER_BUILD] = {.name = "other-build", "$c", .is_same_in_stages = true},
    [PK_LOSS_SAMPLES] = {.name = "samples", "$c", .told_from = 5, .is_same_in_stages = true},
    [PK_LOSS_UNUSABLE_SAMPLES] = {.name = "unusable-samples",
        "$f: $N in it ($p) cannot be used, mostly those $c",
        .told_from = PK_NEVER, .way_out = "record again", .refused_from = 95,
        .is_same_in_stages = true},
    [PK_LOSS_MISFIT] = {.name = "misfit",
        "$f: $N ($p) do not fit its code, as if another build had been recorded", .told_from = 5,
        .way_out = "give the very binary that was recorded, and record every kind of branch, as "
                   "perf record -b does", .refused_from = 20, .is_same_in_stages = true},
    [PK_LOSS_DEBUG_INFO] = {.name = "debug-info", "$c{; $p of the samples are there}",
        .way_out = "put those files back, or build without -gsplit-dwarf", .refused_from = 5,
        .is_same_in_stages = true},
    [PK_LOSS_FIRST_LINES] = {.name = "first-lines",
        "$c", .told_from = 1, .is_same_in_stages = true},
    [PK_LOSS_RUST_NAMES] = {.name = "rust-names",
        "$f: rustc will ignore $p of the profile, since it cannot look up a name with a dot in it, "
        "as trait methods have; build with -C symbol-mangling-version=v0", .told_from = 1,
        .way_out = "record such a build", .refused_from = 95, .is_same_in_stages = true},
    [PK_LOSS_INITIALIZERS] = {.name = "initializers",
        "left out the initializers of C++ variables, whose total was $c",
        .is_same_in_stages = true},

    [PK_LOSS_MISMATCH] = {.name = "mismatch",
        "$f does not match the profile, whose record of '$e' has $c; that would hide or misreport "
        "$n with mismatched data",
        .way_out = "give the very binaries that ran, or run these again; 'profkit stale' lists the "
                   "functions"},
    [PK_LOSS_MISSING_BINARY] = {.name = "missing-binary",
        "$f has no binary with coverage mappings for $c{ ($n in all)}, so the report would lack "
        "its source files",
        .way_out = "add the folder or the binary that ran, or remove the profiles of older builds"},
};
/* clang-format on */

struct pk_loss_rule pk_native_loss_rule(enum pk_loss_kind kind)
{
    return RULES[kind];
}

static struct pk_error *add_kind(struct pk_text name, uint64_t *kinds)
{
    struct pk_suggestion suggestion = {.typed = name};
    uint64_t named = pk_text_equal(name, pk_text_of("all")) ? UINT64_MAX : 0;
    for (enum pk_loss_kind kind = 0; kind < PK_LOSS_KINDS; kind++) {
        named |= pk_text_equal(name, pk_text_of(RULES[kind].name)) ? PK_LOSS_BIT(kind) : 0;
        pk_suggestion_consider(&suggestion, RULES[kind].name);
    }
    *kinds |= named;
    if (named)
        return NULL;
    if (suggestion.best)
        return pk_usage_error("--allow-loss: unknown kind '%.*s'; did you mean '%s'?",
                              PK_TEXT_ARGS(name), suggestion.best);
    return pk_usage_error(
        "--allow-loss: unknown kind '%.*s'; give 'all', or kinds that profkit-losses(7) lists",
        PK_TEXT_ARGS(name));
}

struct pk_error *pk_parse_loss_kinds(const pk_strings *lists, uint64_t *kinds)
{
    for (size_t i = 0; i < lists->count; i++) {
        const char *at = lists->items[i];
        do {
            struct pk_text name = {at, strcspn(at, ",")};
            PK_TRY(add_kind(pk_text_trim(name), kinds));
            at += name.length;
        } while (*at++);
    }
    return NULL;
}
