/* Profiles to and from memory, for unit tests and fuzzers. */
#ifndef PK_TESTS_PROFILES_H
#define PK_TESTS_PROFILES_H

#include "invariants.h"
#include "sampleprof/formats/formats.h"

static inline void check_profile(const struct pk_profile *profile, enum pk_profile_state state)
{
    const char *fault = pk_profile_fault(profile, state);
    if (fault) {
        fprintf(stderr, "broken invariant: %s\n", fault);
        abort();
    }
}

/* Leaves PROFILE settled. It needs pk_profile_fini even after a failure. ENCODING may be NULL. */
static inline struct pk_error *read_profile(struct pk_profile *profile, struct pk_text bytes,
                                            struct pk_encoding *encoding)
{
    struct pk_input input;
    struct pk_file_info info = {0};
    pk_profile_init(profile, 1);
    pk_input_from_memory(&input, "input", bytes.start, bytes.length);
    struct pk_error *error = pk_profile_read(profile, &input, &info);
    if (!error) {
        check_profile(profile, PK_DEDUPLICATED);
        pk_profile_settle(profile);
        pk_profile_settle_origins(profile, true);
        check_profile(profile, PK_SETTLED);
    }
    if (encoding)
        *encoding = info.encoding;
    pk_file_info_fini(&info);
    pk_input_close(&input);
    return error;
}

/* Replaces the contents of BYTES. */
static inline struct pk_error *write_profile(struct pk_profile *profile,
                                             struct pk_encoding encoding, struct pk_buffer *bytes)
{
    check_profile(profile, PK_RESOLVED);
    struct pk_output output;
    pk_output_to_memory(&output);
    struct pk_error *error =
        pk_profile_write(profile, &output, &(struct pk_write_options){.encoding = encoding});
    bytes->size = 0;
    pk_put_text(bytes, pk_buffer_text(&output.buffer));
    return pk_output_close(&output, error);
}

#endif
