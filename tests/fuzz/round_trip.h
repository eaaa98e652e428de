/* The property that the core's fuzzers check: what was accepted survives writing and rereading. */
#ifndef PK_TESTS_ROUND_TRIP_H
#define PK_TESTS_ROUND_TRIP_H

#include "../unit/profiles.h"
#include "sampleprof/model/forest.h"
#include "sampleprof/transform/transform.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "broken property: %s\n", what);
        abort();
    }
}

static inline void require_ok(struct pk_error *error)
{
    require(!error, error ? error->message : "");
}

/* Frees ERROR, and tells whether there was none. */
static inline bool succeeded(struct pk_error *error)
{
    bool ok = !error;
    pk_error_free(error);
    return ok;
}

/* Extbinary takes any profile. The others may refuse one, but never write what is not read back. */
static inline void check_round_trip(struct pk_profile *profile, struct pk_encoding encoding)
{
    struct pk_buffer first = {0}, second = {0};
    struct pk_error *error = write_profile(profile, encoding, &first);
    if (encoding.format == PK_EXTBINARY)
        require_ok(error);
    if (succeeded(error)) {
        struct pk_profile reread;
        require_ok(read_profile(&reread, pk_buffer_text(&first), NULL));
        require(reread.functions.count == profile->functions.count, "as many functions");
        require_ok(write_profile(&reread, encoding, &second));
        require(encoding.format == PK_GCOV || /* which stores no totals */
                    pk_profile_total(&reread) == pk_profile_total(profile),
                "the same total");
        /*
         * An empty file has no kind, hashing reorders names, and text knows probes only by a
         * checksum that is not 0.
         */
        if (encoding.format != PK_GCOV && reread.functions.count && !(reread.flags & PK_MD5) &&
            !(encoding.format == PK_TEXT && profile->flags & ~reread.flags & PK_PROBES))
            require(pk_text_equal(pk_buffer_text(&first), pk_buffer_text(&second)),
                    "the same bytes");
        pk_profile_fini(&reread);
    }
    pk_buffer_fini(&first);
    pk_buffer_fini(&second);
}

static inline void check_round_trips(struct pk_profile *profile)
{
    const enum pk_format formats[] = {PK_TEXT, PK_RAW_BINARY, PK_EXTBINARY, PK_GCOV};
    for (size_t i = 0; i < PK_COUNT(formats); i++)
        check_round_trip(profile, (struct pk_encoding){.format = formats[i], .gcov_version = 2});
}

/* Two copies of BYTES, added up as they are written, must give what adding their trees does. */
static inline void check_sum(struct pk_text bytes)
{
    struct pk_buffer written[2] = {0};
    bool saturates[2];
    for (int by_trees = 0; by_trees < 2; by_trees++) {
        struct pk_profile sum, addend;
        require_ok(read_profile(&sum, bytes, NULL));
        require_ok(read_profile(&addend, bytes, NULL));
        pk_profile_merge(&sum, &addend);
        if (by_trees) {
            struct pk_forest forest = pk_forest_of(&sum);
            pk_profile_take_forest(&sum, &forest, NULL);
        }
        saturates[by_trees] = by_trees ? sum.saturated : pk_profile_saturates(&sum);
        pk_profile_settle(&sum);
        pk_profile_end_conflicts(&sum, PK_HEAVIEST_CHECKSUM, NULL);
        require_ok(
            write_profile(&sum, (struct pk_encoding){.format = PK_EXTBINARY}, &written[by_trees]));
        pk_profile_fini(&sum);
        pk_profile_fini(&addend);
    }
    require(saturates[0] == saturates[1], "saturation is foreseen");
    require(pk_text_equal(pk_buffer_text(&written[0]), pk_buffer_text(&written[1])),
            "the same sum");
    pk_buffer_fini(&written[0]);
    pk_buffer_fini(&written[1]);
}

static inline void fuzz_profile(const uint8_t *data, size_t size)
{
    struct pk_profile profile;
    if (succeeded(read_profile(&profile, (struct pk_text){(const char *)data, size}, NULL))) {
        check_sum((struct pk_text){(const char *)data, size});
        pk_profile_end_conflicts(&profile, PK_HEAVIEST_CHECKSUM, NULL);
        if (profile.origins.lists.count)
            check_round_trip(&profile, (struct pk_encoding){.format = PK_GCOV,
                                                            .gcov_version = PK_GCOV_WITH_ORIGINS});
        pk_profile_drop_origins(&profile);
        check_round_trips(&profile);
        if (profile.flags & PK_CONTEXTS) {
            pk_profile_nest(&profile, true);
            check_profile(&profile, PK_SETTLED);
        }
        pk_profile_flatten(&profile);
        check_profile(&profile, PK_SETTLED);
    }
    pk_profile_fini(&profile);
}

#endif
