/* What llvm-profdata's show prints about a profile as a whole. */
#include "base/escape.h"
#include "base/sort.h"
#include "sampleprof/formats/extbinary.h"
#include "sampleprof/show/llvm_show.h"

static const char *section_name(uint64_t type)
{
    static const char *const names[] = {
        [0] = "InvalidSection",
        [PK_SECTION_SUMMARY] = "ProfileSummarySection",
        [PK_SECTION_NAMES] = "NameTableSection",
        [PK_SECTION_SYMBOLS] = "ProfileSymbolListSection",
        [PK_SECTION_OFFSETS] = "FuncOffsetTableSection",
        [PK_SECTION_METADATA] = "FunctionMetadata",
        [PK_SECTION_CONTEXTS] = "CSNameTableSection",
        [PK_SECTION_BODIES] = "LBRProfileSection",
    };
    return type < PK_COUNT(names) && names[type] ? names[type] : "UnknownSection";
}

static void put_section_flags(struct pk_buffer *out, struct pk_section section)
{
    static const struct {
        uint64_t type; /* 0 for any */
        uint64_t flag, unless;
        const char *word;
    } words[] = {
        {0, PK_SECTION_COMPRESSED, 0, "compressed"},
        {0, PK_SECTION_FLAT, 0, "flat"},
        {PK_SECTION_SUMMARY, PK_SUMMARY_PARTIAL, 0, "partial"},
        {PK_SECTION_SUMMARY, PK_SUMMARY_CONTEXTS, 0, "context"},
        {PK_SECTION_SUMMARY, PK_SUMMARY_PREINLINED, 0, "preInlined"},
        {PK_SECTION_SUMMARY, PK_SUMMARY_FS, 0, "fs-discriminator"},
        {PK_SECTION_NAMES, PK_NAMES_FIXED_LENGTH, 0, "fixlenmd5"},
        {PK_SECTION_NAMES, PK_NAMES_MD5, PK_NAMES_FIXED_LENGTH, "md5"},
        {PK_SECTION_NAMES, PK_NAMES_UNIQ, 0, "uniq"},
        {PK_SECTION_OFFSETS, PK_OFFSETS_ORDERED, 0, "ordered"},
        {PK_SECTION_METADATA, PK_METADATA_PROBES, 0, "probe"},
        {PK_SECTION_METADATA, PK_METADATA_ATTRIBUTES, 0, "attr"},
    };
    size_t start = out->size;
    for (size_t i = 0; i < PK_COUNT(words); i++)
        if ((!words[i].type || words[i].type == section.type) && section.flags & words[i].flag &&
            !(section.flags & words[i].unless))
            pk_put_format(out, "%s%s", out->size > start ? "," : "", words[i].word);
}

void pk_llvm_show_sections(struct pk_buffer *out, const struct pk_file_info *info)
{
    uint64_t total = 0;
    for (size_t i = 0; i < info->sections.count; i++) {
        struct pk_section section = info->sections.items[i];
        pk_put_format(out, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {",
                      section_name(section.type), section.offset, section.size);
        put_section_flags(out, section);
        pk_put_string(out, "}\n");
        total += section.size;
    }
    pk_put_format(
        out, "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
        info->size - total, total, info->size);
}

void pk_llvm_show_symbols(struct pk_buffer *out, const struct pk_profile *profile)
{
    pk_put_string(out, "======== Dump profile symbol list ========\n");
    for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++) {
        pk_put_printable(out, pk_name_text(&profile->symbols, symbol));
        pk_put_char(out, '\n');
    }
}

void pk_llvm_show_summary(struct pk_buffer *out, const struct pk_summary *summary)
{
    pk_put_llvm_summary(out, summary, summary->max_count);
    pk_put_llvm_cutoffs(out, summary->cutoffs, summary->cutoff_count, summary->blocks);
}

/* LLVM lists ties in its hash table's order. For a small file, that is the file's reversed. */
static struct pk_sort_key *hot_list_order(const struct pk_profile *profile)
{
    struct pk_sort_key *keys = pk_alloc(profile->functions.count, sizeof *keys);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        keys[i] = (struct pk_sort_key){~profile->functions.items[i].total, ~i, i};
    pk_sort_keys(keys, profile->functions.count);
    return keys;
}

struct weighing {
    const struct pk_profile *profile;
    struct {
        uint64_t max_count, entries;
    } * weights; /* by function */
};

static void weigh_function(void *context, struct pk_visit *visit)
{
    const struct weighing *weighing = context;
    weighing->weights[visit->index].max_count = pk_body_max_count(pk_visited_body(visit));
    weighing->weights[visit->index].entries =
        pk_entry_estimate(weighing->profile, visit->function->head, visit->body);
}

void pk_llvm_show_hot_list(struct pk_buffer *out, const struct pk_profile *profile,
                           const struct pk_summary *summary, uint64_t rows)
{
    enum { MAX_COLUMN = 24, ENTRY_COLUMN = 42, NAME_COLUMN = 58 };
    uint64_t threshold = pk_summary_threshold(summary, PK_HOT_CUTOFF);
    uint64_t total = pk_profile_total(profile), hot_count = 0, hot_total = 0;
    struct pk_buffer table = {0}, key = {0};
    struct pk_sort_key *order = hot_list_order(profile);
    struct weighing weighing = {profile,
                                pk_alloc(profile->functions.count, sizeof *weighing.weights)};
    pk_profile_visit(profile, weigh_function, &weighing);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[order[i].index];
        uint64_t max = weighing.weights[order[i].index].max_count;
        if (max < threshold)
            continue;
        pk_add_to(&hot_total, function->total);
        if (hot_count++ >= rows)
            continue;
        size_t start = table.size;
        pk_put_char(&table, ' ');
        pk_put_decimal(&table, function->total);
        pk_put_string(&table, " (");
        pk_put_fixed(&table, pk_percent(function->total, total), 2);
        pk_put_string(&table, "%)");
        pk_pad_to(&table, start, MAX_COLUMN);
        pk_put_decimal(&table, max);
        pk_pad_to(&table, start, ENTRY_COLUMN);
        pk_put_decimal(&table, weighing.weights[order[i].index].entries);
        pk_pad_to(&table, start, NAME_COLUMN);
        key.size = 0;
        pk_put_llvm_key(&key, profile, function->context);
        pk_put_printable(&table, pk_buffer_text(&key));
        pk_put_char(&table, '\n');
    }
    pk_put_format(out,
                  "%" PRIu64 " out of %zu functions with profile (%.2f%%) are considered hot "
                  "functions (max sample >= %" PRIu64 ").\n",
                  hot_count, profile->functions.count,
                  pk_percent(hot_count, profile->functions.count), threshold);
    pk_put_format(
        out, "%" PRIu64 " out of %" PRIu64 " profile counts (%.2f%%) are from hot functions.\n",
        hot_total, total, pk_percent(hot_total, total));
    pk_put_string(out, " Total sample (%)       Max sample        Entry sample    Function name\n");
    pk_put_text(out, pk_buffer_text(&table));
    pk_buffer_fini(&table);
    pk_buffer_fini(&key);
    free(weighing.weights);
    free(order);
}
