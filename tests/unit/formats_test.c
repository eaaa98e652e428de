#include "unit.h"

#include "profiles.h"

static const char plain[] = "main:1000:1\n 1: 100\n 2: 300 baz:100 qux:50\n 3: foo:600\n  1: 300\n"
                            "  3.1: bar:300\n   1: 300\nfoo:50:5\n 1: 50\n";
static const char probed_contexts[] = "[main:2 @ foo]:30:3\n 1: 30 bar:2\n 1: vtables v:2 \n"
                                      " !CFGChecksum: 77\n !Attributes: 2\n"
                                      "[main]:4:1\n 2: 4\n !CFGChecksum: 5\n";

static const struct pk_encoding text = {.format = PK_TEXT};
static const struct sample {
    const char *profile;
    struct pk_encoding encoding;
} samples[] = {
    {plain, {.format = PK_TEXT}},
    {plain, {.format = PK_RAW_BINARY}},
    {plain, {.format = PK_EXTBINARY}},
    {plain, {.format = PK_EXTBINARY, .compressed = true}},
    {plain, {.format = PK_EXTBINARY, .split = true}},
    {plain, {.format = PK_GCOV, .gcov_version = 1}},
    {plain, {.format = PK_GCOV, .gcov_version = 2}},
    {plain, {.format = PK_GCOV, .gcov_version = 3}},
    {plain, {.format = PK_GCOV, .gcov_version = PK_GCOV_LLVM}},
    {probed_contexts, {.format = PK_TEXT}},
    {probed_contexts, {.format = PK_EXTBINARY}},
};

static struct pk_buffer encode(const struct sample *sample)
{
    struct pk_profile profile;
    struct pk_buffer bytes = {0};
    assert_ok(read_profile(&profile, pk_text_of(sample->profile), NULL));
    assert_ok(write_profile(&profile, sample->encoding, &bytes));
    pk_profile_fini(&profile);
    return bytes;
}

/* Whether BYTES are read. A refusal must name the file. */
static bool is_accepted(const char *bytes, size_t size)
{
    struct pk_profile profile;
    struct pk_error *error = read_profile(&profile, (struct pk_text){bytes, size}, NULL);
    pk_profile_fini(&profile);
    if (!error)
        return true;
    assert_int_equal(error->status, PK_BAD_INPUT);
    assert_true(pk_text_starts_with(pk_text_of(error->message), "input:"));
    pk_error_free(error);
    return false;
}

TEST(every_encoding_is_detected_and_read_back)
{
    for (const struct sample *sample = samples; sample < samples + PK_COUNT(samples); sample++) {
        struct pk_buffer bytes = encode(sample), again = {0};
        struct pk_profile profile;
        struct pk_encoding found;
        assert_int_equal(pk_profile_sniff(pk_buffer_text(&bytes)), PK_MATCHES);
        assert_ok(read_profile(&profile, pk_buffer_text(&bytes), &found));
        assert_int_equal(found.format, sample->encoding.format);
        assert_int_equal(found.compressed, sample->encoding.compressed);
        assert_int_equal(found.split, sample->encoding.split);
        assert_int_equal(found.gcov_version, sample->encoding.gcov_version);
        assert_ok(write_profile(&profile, text, &again));
        assert_string_equal(pk_buffer_string(&again), sample->profile);
        pk_profile_fini(&profile);
        pk_buffer_fini(&again);
        pk_buffer_fini(&bytes);
    }
}

/* Only extbinary records its own length, so only there is every cut an error. */
TEST(every_truncation_is_survived)
{
    for (const struct sample *sample = samples; sample < samples + PK_COUNT(samples); sample++) {
        struct pk_buffer bytes = encode(sample);
        for (size_t size = 1; size < bytes.size; size++)
            assert_false(is_accepted(bytes.data, size) && sample->encoding.format == PK_EXTBINARY);
        pk_buffer_fini(&bytes);
    }
}

TEST(every_damaged_byte_is_survived)
{
    for (const struct sample *sample = samples; sample < samples + PK_COUNT(samples); sample++) {
        struct pk_buffer bytes = encode(sample);
        size_t refused = 0;
        for (size_t i = 0; i < PK_MIN(bytes.size, (size_t)700); i++) {
            bytes.data[i] = (char)~bytes.data[i];
            refused += !is_accepted(bytes.data, bytes.size);
            bytes.data[i] = (char)~bytes.data[i];
        }
        assert_true(refused > 0);
        pk_buffer_fini(&bytes);
    }
}

static void assert_reads_as(const char *given, const char *want)
{
    struct pk_buffer bytes = encode(&(struct sample){given, text});
    assert_string_equal(pk_buffer_string(&bytes), want);
    pk_buffer_fini(&bytes);
}

TEST(names_in_text_may_hold_colons_and_spaces)
{
    assert_reads_as("a::b c:1:2:3", "a::b c:1:2:3\n");
    assert_reads_as("f:1:0\n 1: 9 c d:2  a::b<char *>:3", "f:1:0\n 1: 9 a::b<char *>:3 c d:2\n");
    assert_reads_as("f:1:0\n 1: 9 a:1:3 b:4", "f:1:0\n 1: 9 b:4 a:1:3\n");
    assert_reads_as("f:1:0\n 1: g:5:2", "f:1:0\n 1: g:5:2\n");
}

TEST(a_first_name_may_start_like_a_compressed_file)
{
    static const char profile[] = "\x28\xb5\x2f\xfd:1:1\n 1: 1\n";
    assert_true(is_accepted(profile, strlen(profile)));
}

TEST(text_is_normalised)
{
    assert_reads_as("f:01:0\n 2.0: 007\n 1: 1", "f:1:0\n 1: 1\n 2: 7\n");
    assert_reads_as("f:1:0\n     1: 1", "f:1:0\n 1: 1\n");
    assert_reads_as("f:1:1\n 1: 1\ng:5:0\nf:1:1\n 1: 2", "g:5:0\nf:2:2\n 1: 3\n");
}

TEST(malformed_text_is_refused)
{
    const char *bad[] = {"f:1",
                         " 1: 1",
                         "f:1:1\n 1",
                         "f:1:1\n 1:",
                         "f:1:1\n -1: 1",
                         "f:1:1\n 1: 1 g",
                         "f:1:1\n 1: 1,000",
                         "f:1:1\n 1.4294967296: 1",
                         "f:1:1\n 1: g:x",
                         "f:1:1\n !Attributes: 4294967296",
                         "f:1:1\n !CFGChecksum: x",
                         "[a:1 @ b:1:1"};
    for (size_t i = 0; i < PK_COUNT(bad); i++)
        if (is_accepted(bad[i], strlen(bad[i])))
            fail_msg("accepted: %s", bad[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_is_detected_and_read_back),
        cmocka_unit_test(every_truncation_is_survived),
        cmocka_unit_test(every_damaged_byte_is_survived),
        cmocka_unit_test(names_in_text_may_hold_colons_and_spaces),
        cmocka_unit_test(a_first_name_may_start_like_a_compressed_file),
        cmocka_unit_test(text_is_normalised),
        cmocka_unit_test(malformed_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
