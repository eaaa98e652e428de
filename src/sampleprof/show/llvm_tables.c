/* What llvm-profdata's show prints about a profile as a whole. */
#include "base/escape.h"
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

struct pk_hot_function {
    uint64_t total, max_count, entries;
    pk_context context;
};

struct weighing {
    const struct pk_profile *profile;
    struct pk_hot_function *functions;
};

static void weigh_function(void *context, struct pk_visit *visit)
{
    const struct weighing *weighing = context;
    const struct pk_function *function = visit->function;
    const struct pk_body *body = pk_visited_body(visit);
    weighing->functions[visit->index] = (struct pk_hot_function){
        function->total, pk_body_max_count(body),
        pk_entry_estimate(weighing->profile, function->head, body), function->context};
}

/* LLVM lists ties in its hash table's order. For a small file, that is the file's reversed. */
struct pk_hot_list pk_hot_list_of(const struct pk_profile *profile,
                                  const struct pk_summary *summary)
{
    size_t count = profile->functions.count;
    struct pk_hot_list list = {profile, pk_summary_threshold(summary, PK_HOT_CUTOFF),
                               pk_profile_total(profile), .all_functions = count};
    struct weighing weighing = {profile, pk_alloc(count, sizeof *weighing.functions)};
    pk_profile_visit(profile, weigh_function, &weighing);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && weighing.functions[end].total == weighing.functions[first].total)
            end++;
        for (size_t i = end; i-- > first;)
            if (weighing.functions[i].max_count >= list.threshold)
                *pk_vector_add(&list.functions) = weighing.functions[i];
    }
    free(weighing.functions);
    return list;
}

enum { PIECE_ROWS = 256 };

static void put_hot_rows(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                         struct pk_buffer *out)
{
    enum { MAX_COLUMN = 24, ENTRY_COLUMN = 42, NAME_COLUMN = 58 };
    const struct pk_hot_list *list = context;
    struct pk_buffer key = {0};
    for (size_t i = first; i < end; i++) {
        const struct pk_hot_function *function = &list->functions.items[i];
        size_t start = out->size;
        pk_put_char(out, ' ');
        pk_put_decimal(out, function->total);
        pk_put_string(out, " (");
        pk_put_fixed(out, pk_percent(function->total, list->total), 2);
        pk_put_string(out, "%)");
        pk_pad_to(out, start, MAX_COLUMN);
        pk_put_decimal(out, function->max_count);
        pk_pad_to(out, start, ENTRY_COLUMN);
        pk_put_decimal(out, function->entries);
        pk_pad_to(out, start, NAME_COLUMN);
        key.size = 0;
        pk_put_llvm_key(&key, list->profile, function->context);
        pk_put_printable(out, pk_buffer_text(&key));
        pk_put_char(out, '\n');
    }
    pk_buffer_fini(&key);
}

void pk_llvm_show_hot_list(struct pk_output *output, struct pk_hot_list list, uint64_t rows)
{
    struct pk_buffer *out = &output->buffer;
    uint64_t hot_total = 0;
    for (size_t i = 0; i < list.functions.count; i++)
        pk_add_to(&hot_total, list.functions.items[i].total);
    pk_put_format(out,
                  "%zu out of %zu functions with profile (%.2f%%) are considered hot "
                  "functions (max sample >= %" PRIu64 ").\n",
                  list.functions.count, list.all_functions,
                  pk_percent(list.functions.count, list.all_functions), list.threshold);
    pk_put_format(
        out, "%" PRIu64 " out of %" PRIu64 " profile counts (%.2f%%) are from hot functions.\n",
        hot_total, list.total, pk_percent(hot_total, list.total));
    pk_put_string(out, " Total sample (%)       Max sample        Entry sample    Function name\n");
    list.functions.count = PK_MIN(list.functions.count, rows);
    pk_output_ranges(output, list.profile->threads, list.functions.count, PIECE_ROWS, put_hot_rows,
                     &list);
}
