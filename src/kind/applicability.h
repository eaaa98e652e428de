/*
 * No option is ignored in silence. Each option says when it applies: to which kinds of input, to
 * which outputs, and what else it needs. Once a job knows its own situation, the options that were
 * given are checked against it, here and nowhere else. For example, --use-md5 applies to sample
 * profiles that are written as extbinary, so "merge --use-md5 --text" is bad usage. An option that
 * only finds nothing to do, such as --leaf without contexts, gets a warning.
 */
#ifndef PK_KIND_APPLICABILITY_H
#define PK_KIND_APPLICABILITY_H

#include "base/error.h"
#include "base/log.h"
#include "base/vector.h"
#include "kind/format.h"

/* What a job writes: a profile in some format, or one of the outputs below. */
#define PK_TO(format) (1U << (format))

enum pk_output_id {
    PK_TO_PROFILE = PK_TO(PK_FORMAT_UNSET) - 1, /* in any format */
    PK_TO_SCREEN = PK_TO(PK_FORMAT_UNSET),      /* a report for people */
    PK_TO_DOCUMENT = PK_TO_SCREEN << 1,         /* a report as JSON or YAML */
    PK_TO_LLVM_REPORT = PK_TO_SCREEN << 2,      /* a report as llvm-profdata prints it */
    PK_TO_SECTION_TABLE = PK_TO_SCREEN << 3,    /* its table of sections, which comes alone */
    PK_TO_COLLAPSED_STACKS = PK_TO_SCREEN << 4,
    PK_TO_PPROF = PK_TO_SCREEN << 5,
    PK_TO_FLAME_GRAPH = PK_TO_SCREEN << 6,
    PK_TO_NAME_LIST = PK_TO_SCREEN << 7,
    PK_TO_LINKER = PK_TO_SCREEN << 8, /* an order of functions, or the calls to make one from */
    PK_TO_LCOV = PK_TO_SCREEN << 9,
    PK_TO_COVER_SET = PK_TO_SCREEN << 10,
    PK_TO_COVERAGE = PK_TO_SCREEN << 11,          /* a report of it by source file, in any format */
    PK_TO_FUNCTION_COVERAGE = PK_TO_SCREEN << 12, /* goes with that, if it names functions */
    PK_TO_COVERAGE_CHANGES = PK_TO_SCREEN << 13,

    PK_TO_REPORT = PK_TO_SCREEN | PK_TO_DOCUMENT,
    PK_TO_STACKS = PK_TO_COLLAPSED_STACKS | PK_TO_PPROF,
};

/* What an option may need of the input or of other options. */
enum pk_need {
    PK_NEEDS_PROFILE_INPUTS = 1 << 0,
    PK_NEEDS_CONTEXTS = 1 << 1,
    PK_NEEDS_NO_CONTEXTS = 1 << 2,
    PK_NEEDS_PROBES = 1 << 3,
    PK_NEEDS_MD5_NAMES = 1 << 4,
    PK_NEEDS_FS_DISCRIMINATORS = 1 << 5,
    PK_NEEDS_FS_PASS = 1 << 6,
    PK_NEEDS_PATTERNS = 1 << 7,
    PK_NEEDS_NESTING = 1 << 8,
    PK_NEEDS_COLD_MERGING = 1 << 9,
    PK_NEEDS_COLD_THRESHOLD = 1 << 10, /* a step that tells cold from warm */
    PK_NEEDS_NO_COLD_COUNT = 1 << 11,
    PK_NEEDS_ANY_PATTERN = 1 << 12, /* even one that selects nothing, as that of --calls */
    PK_NEEDS_LOCATIONS = 1 << 13,   /* an output that shows them */
    PK_NEEDS_BINARY = 1 << 14,
    PK_NEEDS_SOURCE_VIEW = 1 << 15,
    PK_NEEDS_CHECKSUMS = 1 << 16, /* records that say which code they are of */
    PK_NEEDS_SUPPLEMENT = 1 << 17,
    PK_NEEDS_CORRELATE = 1 << 18,
    PK_NEEDS_CUTOFF_TABLE = 1 << 19,
    PK_NEEDS_CORRELATED_INPUTS = 1 << 20,
    PK_NEEDS_PREINLINER = 1 << 21,
    PK_NEEDS_UNSYMBOLIZED = 1 << 22, /* as the input or the output */
    PK_NEEDS_BASE = 1 << 23,
    PK_NEEDS_OUTER_FRAMES = 1 << 24, /* that a pattern would see: of contexts, or around copies */
    PK_NEEDS_COVERAGE = 1 << 25,     /* instrumentation profiles together with their binaries */
};

/* A field that is 0 rules nothing out. */
struct pk_applicability {
    unsigned kinds;   /* one of these, of enum pk_kind_id */
    unsigned outputs; /* one of these, of enum pk_output_id */
    unsigned or_with; /* a need that, when it is met, makes the option apply to any output */
    unsigned needs;   /* all of these, of enum pk_need */
    bool is_request;  /* a profile that is written without it is not the one that was asked for */
};

struct pk_given_option {
    const char *name;
    struct pk_applicability applies_to;
    const void *field; /* that it sets; a later option for the same field takes its place */
};

typedef PK_VECTOR(struct pk_given_option) pk_given_options;

/* Whether an option has set FIELD, other than to false. */
bool pk_is_given(const pk_given_options *given, const void *field);

struct pk_situation {
    enum pk_kind_id kind;
    unsigned outputs;
    unsigned needs_met;
};

/* The name of an option that is not for KIND, or NULL. */
const char *pk_given_options_exclude(const pk_given_options *given, enum pk_kind_id kind);
/* Refuses the options for another kind of input. KIND_NAME is such as "BOLT profile". */
PK_MUST_USE struct pk_error *pk_given_options_require_kind(const pk_given_options *given,
                                                           enum pk_kind_id kind,
                                                           const char *kind_name);

/*
 * Refuses a request that cannot be honoured, and warns of each other option that can have no
 * effect. Empties GIVEN, so nothing is said twice.
 */
PK_MUST_USE struct pk_error *
pk_given_options_check(pk_given_options *given, struct pk_situation situation, struct pk_log *log);

#endif
