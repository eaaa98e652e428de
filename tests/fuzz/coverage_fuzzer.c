/*
 * Any bytes as the coverage sections of an object, from which every report is made. An input has
 * the sizes of the names and of the tables of paths, in two bytes each, and then the three
 * sections.
 */
#include "coverage/formats.h"
#include "coverage/marks.h"
#include "coverage/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { COUNTERS = 8, BITMAP_BYTES = 16, MAX_WRITTEN_LINE = 2000 };

/* The input's bytes also are the counters and the bitmaps. */
static void make_up_profile(struct pk_instr_profile *profile, const struct pk_cov_build *build,
                            const uint8_t *data, size_t size)
{
    struct pk_arena *arena = &profile->stores->arena;
    for (size_t i = 0; i < build->functions.count; i++) {
        const struct pk_cov_function *function = &build->functions.items[i];
        struct pk_instr_record record = {
            function->name.start,
            function->name_hash,
            function->hash + (i % 5 == 4),
            pk_arena_alloc(arena, COUNTERS * sizeof(uint64_t)),
            pk_instr_extras_new(arena, (uint32_t[PK_VALUE_KINDS]){0}, BITMAP_BYTES),
            .counter_count = COUNTERS};
        for (size_t at = 0; at < COUNTERS; at++)
            record.counters[at] = (uint64_t)data[(i + at) % size] << (data[at % size] & 1 ? 56 : 0);
        for (size_t at = 0; at < BITMAP_BYTES; at++)
            record.extras->bitmap[at] = data[(7 * i + at) % size];
        *pk_vector_add(&profile->records) = record;
    }
}

/* A few bytes can stand for millions of lines, each of which has a row. */
static bool is_short(const struct pk_cov_build *build)
{
    for (size_t i = 0; i < build->functions.count; i++) {
        const struct pk_cov_mapping *mapping = &build->functions.items[i].mapping;
        for (size_t region = 0; region < mapping->region_count; region++)
            if (pk_cov_line(mapping->regions[region].end) > MAX_WRITTEN_LINE)
                return false;
    }
    return true;
}

static void write_reports(struct pk_coverage *coverage)
{
    struct pk_output output;
    pk_output_to_memory(&output);
    pk_cov_write_llvm_json(&output, coverage, (struct pk_cov_export_options){0});
    pk_cov_report_files(&output, coverage, &(struct pk_cov_llvm_report_options){0});
    struct pk_report_options report = {.topn = PK_UNSET, .detail = true};
    pk_cov_show(&(struct pk_cov_view){&output, &report, .title = "input"}, coverage);
    if (is_short(coverage->build)) {
        pk_cov_write_lcov(&output, coverage, (struct pk_cov_export_options){0});
        struct pk_cov_marks marks = pk_cov_marks_of(coverage);
        pk_cov_marks_fini(&marks);
    }
    pk_error_free(pk_output_close(&output, NULL));
}

static void report(const struct pk_cov_build *build, const uint8_t *data, size_t size)
{
    struct pk_instr_profile profile;
    pk_instr_profile_init(&profile, 1);
    make_up_profile(&profile, build, data, size);
    bool *is_ignored = pk_alloc_zeroed(pk_names_count(&build->paths), sizeof *is_ignored);
    struct pk_coverage coverage;
    pk_coverage_init(&coverage,
                     &(struct pk_cov_counting){build, &profile, size % 2, PK_COV_NATIVE_RULES,
                                               is_ignored, .threads = 1});
    pk_cov_summarize(&coverage);
    for (int measure = 0; measure < PK_COV_MEASURES; measure++)
        if (coverage.totals.of[measure].covered > coverage.totals.of[measure].count)
            abort();
    write_reports(&coverage);
    pk_coverage_fini(&coverage);
    free(is_ignored);
    pk_instr_profile_fini(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 * sizeof(uint16_t))
        return 0;
    size_t sizes[PK_COV_SECTION_KINDS] = {pk_load_u16(data, PK_LITTLE_ENDIAN),
                                          pk_load_u16(data + 2, PK_LITTLE_ENDIAN), size};
    struct pk_cov_section sections[PK_COV_SECTION_KINDS];
    struct pk_cov_object object = {.path = "input"};
    for (size_t kind = 0, at = 2 * sizeof(uint16_t); kind < PK_COV_SECTION_KINDS; kind++) {
        size_t length = PK_MIN(sizes[kind], size - at);
        sections[kind] = (struct pk_cov_section){"section", {(const char *)data + at, length}, at};
        object.sections[kind].items = &sections[kind];
        object.sections[kind].count = 1;
        at += length;
    }
    struct pk_cov_build build = {0};
    struct pk_error *error = pk_cov_build_of_object(&build, &object);
    if (!error)
        report(&build, data, size);
    pk_error_free(error);
    pk_cov_build_fini(&build);
    return 0;
}
