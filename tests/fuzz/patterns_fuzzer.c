/*
 * A byte of options, then a pattern on each line. It keeps after "+", outlines after "=", is a
 * namespace after ":", and else removes.
 */
#include "pattern/filter.h"
#include "round_trip.h"

static const char *const profiles[] = {
    "main:20:1\n 1: 5 _Z1fi:3 g:2\n 2.1: f:9\n  1: 4 g:4\n  3: 42:5\n   1: 5\nf:7:1\n 1: 7\n",
    "[main]:9:1\n 1: 9 f:2\n[main:1 @ f]:8:2\n 2: g:3\n  1: 3\n[main:1 @ f:2.1 @ _Z1fi]:1:1\n",
};

static void apply(struct pk_filter *filter, const char *text)
{
    struct pk_profile profile;
    require_ok(read_profile(&profile, pk_text_of(text), NULL));
    uint64_t before = pk_profile_total(&profile);
    if (succeeded(pk_profile_filter(&profile, NULL, filter))) {
        require(pk_profile_total(&profile) <= before, "a filter adds no samples");
        pk_error_free(pk_profile_outline(&profile, filter));
        check_round_trip(&profile, (struct pk_encoding){.format = PK_TEXT});
    }
    pk_profile_fini(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct pk_filter_options options = {
        .anywhere = data[0] & 1, .demangle = data[0] & 2, .leaf = data[0] & 4};
    char *lines = pk_copy_string((const char *)data + 1, size - 1), *rest = lines;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (line[0] == '+')
            *pk_vector_add(&options.lists[PK_KEEPING].patterns) = line + 1;
        else if (line[0] == '=')
            *pk_vector_add(&options.lists[PK_OUTLINING].patterns) = line + 1;
        else if (line[0] == ':')
            *pk_vector_add(&options.lists[PK_REMOVING].namespaces) = line + 1;
        else if (line[0])
            *pk_vector_add(&options.lists[PK_REMOVING].patterns) = line;
    }
    struct pk_filter *filter;
    if (succeeded(pk_filter_new(&filter, &options)) && filter) {
        for (size_t i = 0; i < PK_COUNT(profiles); i++)
            apply(filter, profiles[i]);
        pk_error_free(pk_filter_report(filter, NULL));
        pk_filter_free(filter);
    }
    for (int purpose = 0; purpose < PK_PURPOSES; purpose++) {
        pk_vector_fini(&options.lists[purpose].patterns);
        pk_vector_fini(&options.lists[purpose].namespaces);
    }
    free(lines);
    return 0;
}
