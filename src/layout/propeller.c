#include "layout/propeller.h"

#include "base/output.h"
#include "layout/namesakes.h"
#include "layout/plan.h"
#include "layout/words.h"
#include "object/compiler.h"
#include "object/instructions.h"

#define MAP_EVERY_FILE                                                                             \
    "compile every file with -fbasic-block-address-map, and with LTO also link with "              \
    "-Wl,--lto-basic-block-address-map"

/* The releases of LLVM that brought these. */
enum { FIRST_WITH_FILES = 17, FIRST_WITH_V1 = 18 };

struct writer {
    struct pk_binary *binary;
    bool names_files, uses_v1;
    struct pk_log *log;
    struct pk_ledger *ledger;
    struct pk_buffer for_clang, for_lld;
    struct pk_names ordered;    /* the symbols in for_lld, which warns of one that comes twice */
    uint64_t functions, blocks; /* in for_clang */
};

struct pk_error *pk_propeller_check(const struct pk_binary *binary)
{
    PK_TRY(pk_check_machine(binary));
    struct pk_block_map map = {0};
    struct pk_error *error = pk_block_map_read(&map, binary);
    pk_block_map_fini(&map);
    return error ? error : pk_require_symbol_table(binary);
}

static bool are_words(struct pk_symbols symbols)
{
    for (size_t i = 0; i < symbols.count; i++)
        if (!pk_is_layout_word(symbols.items[i].name))
            return false;
    return symbols.count > 0;
}

/* Nothing tells which alias the compiler names a cold part after, so all are listed. */
static void order_symbols(struct writer *writer, uint64_t entry, const char *suffix)
{
    struct pk_symbols symbols = pk_symbols_at(writer->binary, entry);
    struct pk_buffer name = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        name.size = 0;
        pk_put_format(&name, "%s%s", symbols.items[i].name.start, suffix);
        size_t known = pk_names_count(&writer->ordered);
        if (pk_is_layout_word(pk_buffer_text(&name)) &&
            pk_names_intern_verbatim(&writer->ordered, pk_buffer_text(&name)) == known)
            pk_put_format(&writer->for_lld, "%s\n", pk_buffer_string(&name));
    }
    pk_buffer_fini(&name);
}

static void put_names(struct writer *writer, struct pk_symbols symbols, const char *unit)
{
    struct pk_buffer *out = &writer->for_clang;
    bool is_v1 = writer->uses_v1;
    if (unit && is_v1)
        pk_put_format(out, "m %s\n", unit);
    for (size_t i = 0; i < symbols.count; i++)
        pk_put_format(out, "%s%s", is_v1 ? (i ? " " : "f ") : (i ? "/" : "!"),
                      symbols.items[i].name.start);
    if (unit && !is_v1)
        pk_put_format(out, " M=%s", unit);
    pk_put_char(out, '\n');
}

/* False if clang cannot be told which function is meant. */
static bool put_function(struct writer *writer, struct pk_namesakes *namesakes,
                         const struct pk_planned_function *function)
{
    struct pk_symbols symbols = pk_symbols_at(writer->binary, function->entry);
    if (!are_words(symbols))
        return false;
    const char *unit = writer->names_files ? pk_unit_to_name(namesakes, function->entry) : NULL;
    if (unit && !pk_is_layout_word(pk_text_of(unit)))
        unit = NULL;
    if (!pk_tells_apart(namesakes, function->entry, unit))
        return false;
    put_names(writer, symbols, unit);
    struct pk_buffer *out = &writer->for_clang;
    pk_put_string(out, writer->uses_v1 ? "c " : "!!");
    for (size_t i = 0; i < function->hot.count; i++)
        pk_put_format(out, "%s%" PRIu32, i ? " " : "", function->hot.items[i]);
    pk_put_char(out, '\n');
    writer->functions++;
    writer->blocks += function->hot.count;
    return true;
}

static void note_unnamed(const struct writer *writer, const pk_addresses *entries)
{
    struct pk_symbols symbols = pk_symbols_at(writer->binary, entries->items[0]);
    pk_note_loss_of(
        writer->ledger,
        (struct pk_loss){PK_LOSS_UNUSABLE_NAMES, .unit = "function", .records = entries->count},
        "%s: no order of blocks for %s function%s that clang cannot be told by name and "
        "file, such as %.*s at 0x%" PRIx64 "; -funique-internal-linkage-names gives "
        "static functions names of their own",
        writer->binary->file.path, pk_grouped(entries->count).text, pk_plural(entries->count),
        PK_TEXT_ARGS(symbols.count ? symbols.items->name : pk_text_of("the one")),
        entries->items[0]);
}

static void put_plan(struct writer *writer, const pk_layout_plan *plan,
                     const struct pk_block_map *map)
{
    struct pk_namesakes namesakes;
    pk_namesakes_init(&namesakes, writer->binary, map, writer->log);
    pk_addresses split = {0}, unnamed = {0};
    pk_put_string(&writer->for_clang, writer->uses_v1 ? "v1\n" : "");
    for (size_t i = 0; i < plan->count; i++) {
        const struct pk_planned_function *function = &plan->items[i];
        order_symbols(writer, function->entry, "");
        if (!put_function(writer, &namesakes, function))
            *pk_vector_add(&unnamed) = function->entry;
        else if (function->has_cold_part)
            *pk_vector_add(&split) = function->entry;
    }
    for (size_t i = 0; i < split.count; i++)
        order_symbols(writer, split.items[i], ".cold");
    if (unnamed.count)
        note_unnamed(writer, &unnamed);
    pk_vector_fini(&unnamed);
    pk_vector_fini(&split);
    pk_namesakes_fini(&namesakes);
}

static struct pk_error *check_fit(const struct writer *writer, const struct pk_block_counts *counts)
{
    const char *path = writer->binary->file.path;
    uint64_t mapped = pk_saturating_add(counts->used, counts->misfits),
             all = pk_saturating_add(mapped, counts->unmapped);
    if (!mapped)
        return pk_fail(
            "%s: no recorded branch is in code that has a basic-block address map; " MAP_EVERY_FILE,
            path);
    pk_note_misfits(writer->ledger, path, counts->misfits, mapped, "trace");
    if (counts->unmapped)
        pk_note_loss(writer->ledger,
                     (struct pk_loss){PK_LOSS_UNUSABLE_SAMPLES, .unit = "trace",
                                      .records = counts->unmapped, .all_records = all,
                                      .percent = pk_percent(counts->unmapped, all), .file = path,
                                      .cause = "in code without a basic-block address map",
                                      .remedy = MAP_EVERY_FILE});
    return pk_ledger_judge(writer->ledger);
}

static void report(const struct writer *writer, const struct pk_block_counts *counts)
{
    uint64_t all =
        pk_saturating_add(counts->used, pk_saturating_add(counts->unmapped, counts->misfits));
    pk_log_info(writer->log,
                "%s: laid out %s block%s in %s function%s; of %s branches, %.1f%% were used, "
                "%.1f%% are in code without a map, and %.1f%% do not fit it",
                writer->binary->file.path, pk_grouped(writer->blocks).text,
                pk_plural(writer->blocks), pk_grouped(writer->functions).text,
                pk_plural(writer->functions), pk_grouped(all).text, pk_percent(counts->used, all),
                pk_percent(counts->unmapped, all), pk_percent(counts->misfits, all));
}

/* The two belong together, so neither replaces an old file until both are written out. */
static struct pk_error *write_files(const struct writer *writer, const char *prefix)
{
    struct {
        const char *suffix;
        const struct pk_buffer *contents;
        struct pk_buffer path;
        struct pk_output output;
    } files[] = {{"_cc_profile.txt", .contents = &writer->for_clang},
                 {"_ld_profile.txt", .contents = &writer->for_lld}};
    struct pk_error *error = NULL;
    size_t tried = 0;
    for (; tried < PK_COUNT(files) && !error; tried++) {
        struct pk_output *output = &files[tried].output;
        pk_put_format(&files[tried].path, "%s%s", prefix, files[tried].suffix);
        error = pk_output_open(output, pk_buffer_string(&files[tried].path));
        if (!error) {
            pk_output_write(output, files[tried].contents->data, files[tried].contents->size);
            error = pk_output_flush(output);
        }
    }
    for (size_t i = 0; i < tried; i++) {
        error = pk_output_close(&files[i].output, error);
        pk_buffer_fini(&files[i].path);
    }
    return error;
}

static struct pk_error *lay_out(struct writer *writer, const struct pk_block_map *map,
                                const struct pk_block_counts *counts, const char *prefix)
{
    PK_TRY(check_fit(writer, counts));
    pk_layout_plan plan = {0};
    pk_plan_layout(&plan, map, counts);
    put_plan(writer, &plan, map);
    pk_layout_plan_fini(&plan);
    if (!writer->functions)
        return pk_fail("%s: no function that ran can be named to clang, so nothing was written",
                       writer->binary->file.path);
    PK_TRY(pk_ledger_judge(writer->ledger));
    PK_TRY(write_files(writer, prefix));
    report(writer, counts);
    return NULL;
}

struct pk_error *pk_propeller_write(const char *prefix, struct pk_binary *binary,
                                    const struct pk_flow *flow, uint64_t release,
                                    struct pk_log *log, struct pk_ledger *ledger)
{
    if (!flow->traces.count)
        return pk_fail("%s: Propeller needs branch stacks; record with perf record -b, and leave "
                       "out --leading-ip-only",
                       binary->file.path);
    if (!release)
        release = pk_llvm_release_of(binary);
    struct writer writer = {binary, .names_files = !release || release >= FIRST_WITH_FILES,
                            .uses_v1 = !release || release >= FIRST_WITH_V1, .log = log,
                            .ledger = ledger};
    struct pk_block_map map = {0};
    struct pk_error *error = pk_block_map_read(&map, binary);
    if (!error) {
        struct pk_block_counts counts;
        pk_count_blocks(&counts, &map, binary, flow);
        error = lay_out(&writer, &map, &counts, prefix);
        pk_block_counts_fini(&counts);
    }
    pk_block_map_fini(&map);
    pk_names_fini(&writer.ordered);
    pk_buffer_fini(&writer.for_clang);
    pk_buffer_fini(&writer.for_lld);
    return error;
}
