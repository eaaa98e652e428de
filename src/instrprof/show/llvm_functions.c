#include "instrprof/show/llvm_functions.h"

#include "base/saturate.h"

static const struct {
    const char *count_label, *results_label, *statistics_label;
} KINDS[PK_VALUE_KINDS] = {
    [PK_CALL_TARGET_VALUES] = {"    Indirect Call Site Count: ", "    Indirect Target Results:\n",
                               "indirect call sites profile"},
    [PK_MEMOP_SIZE_VALUES] = {"    Number of Memory Intrinsics Calls: ",
                              "    Memory Intrinsic Size Results:\n",
                              "memory intrinsic calls sizes profile"},
    [PK_VTABLE_VALUES] = {"    Number of instrumented vtables: ", "    VTable Results:\n",
                          "vtable profile"},
};

static const enum pk_value_kind PRINTING_ORDER[] = {PK_CALL_TARGET_VALUES, PK_VTABLE_VALUES,
                                                    PK_MEMOP_SIZE_VALUES};

static bool is_wanted(const struct pk_llvm_instr_show_options *parts, enum pk_value_kind kind)
{
    return kind == PK_CALL_TARGET_VALUES  ? parts->call_targets
           : kind == PK_MEMOP_SIZE_VALUES ? parts->memop_sizes
                                          : parts->vtables;
}

static void put_right_aligned(struct pk_buffer *out, uint64_t value, size_t width)
{
    char digits[PK_MAX_DECIMAL];
    struct pk_text text = pk_text_between(digits, pk_encode_decimal(digits, value));
    pk_put_blanks(out, width - PK_MIN(width, text.length));
    pk_put_text(out, text);
}

static void count_sites(struct pk_llvm_listed *listed, enum pk_value_kind kind, size_t size,
                        uint64_t sites)
{
    while (listed->sites_by_size[kind].count <= size)
        *pk_vector_add(&listed->sites_by_size[kind]) = 0;
    *pk_vector_at(&listed->sites_by_size[kind], size) += sites;
}

/* Names get no escapes here or below, since scripts compare them with those of other tools. */
static void put_site(struct pk_buffer *out, const struct pk_llvm_listing *listing,
                     enum pk_value_kind kind, size_t index, const struct pk_value_site *site)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < site->count; i++)
        pk_add_to(&sum, site->values[i].count);
    for (size_t i = 0; i < site->count; i++) {
        struct pk_value value = site->values[i];
        pk_put_string(out, "\t[ ");
        put_right_aligned(out, index, 2);
        pk_put_string(out, ", ");
        if (kind == PK_MEMOP_SIZE_VALUES)
            put_right_aligned(out, value.value, 4);
        else
            pk_put_text(out, pk_directory_name(listing->directory, value.value));
        pk_put_string(out, ", ");
        put_right_aligned(out, value.count, 10);
        pk_put_string(out, " ] (");
        pk_put_fixed(out, pk_percent(value.count, sum), 2);
        pk_put_string(out, "%)\n");
    }
}

static bool shows_kind(const struct pk_llvm_listing *listing, const struct pk_instr_record *record,
                       enum pk_value_kind kind)
{
    return is_wanted(listing->parts, kind) &&
           (kind != PK_MEMOP_SIZE_VALUES || pk_sites_of(record, kind).count);
}

PK_INLINE void put_figure(struct pk_buffer *out, const char *label, uint64_t value)
{
    pk_put_string(out, label);
    pk_put_decimal(out, value);
    pk_put_char(out, '\n');
}

static void put_counts(struct pk_buffer *out, const struct pk_llvm_listing *listing,
                       struct pk_llvm_listed *listed, const struct pk_instr_record *record)
{
    size_t first = listing->flags & PK_IR_LEVEL ? 0 : 1;
    if (first)
        put_figure(out, "    Function count: ", record->counters[0]);
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (shows_kind(listing, record, *kind))
            put_figure(out, KINDS[*kind].count_label, pk_sites_of(record, *kind).count);
    if (listing->parts->counts) {
        pk_put_string(out, "    Block counts: [");
        char *at = pk_buffer_reserve(out, (1 + (size_t)record->counter_count) *
                                              (PK_MAX_DECIMAL + strlen(", ")));
        for (size_t i = first; i < record->counter_count; i++)
            at =
                pk_encode_decimal(i > first ? pk_encode_string(at, ", ") : at, record->counters[i]);
        pk_buffer_commit(out, pk_encode_string(at, "]\n"));
    }
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++) {
        if (!shows_kind(listing, record, *kind))
            continue;
        pk_put_string(out, KINDS[*kind].results_label);
        struct pk_value_sites sites = pk_sites_of(record, *kind);
        for (size_t i = 0; i < sites.count; i++) {
            count_sites(listed, *kind, sites.items[i].count, 1);
            put_site(out, listing, *kind, i, &sites.items[i]);
        }
    }
}

void pk_put_llvm_function(struct pk_buffer *out, const struct pk_llvm_listing *listing,
                          struct pk_llvm_listed *listed, const struct pk_instr_record *record)
{
    listed->functions++;
    pk_put_string(out, "  ");
    pk_put_text(out, pk_instr_name(record));
    pk_put_string(out, ":\n    Hash: 0x");
    for (unsigned width = pk_hex_width(record->hash); width < PK_HEX_DIGITS; width++)
        pk_put_char(out, '0');
    pk_put_hex(out, record->hash);
    pk_put_string(out, "\n    Counters: ");
    pk_put_decimal(out, record->counter_count);
    if (pk_is_pseudo(record)) {
        pk_put_string(out, record->counters[0] == PK_PSEUDO_HOT ? "    <PseudoHot>\n"
                                                                : "    <PseudoWarm>\n");
        return;
    }
    pk_put_char(out, '\n');
    put_counts(out, listing, listed, record);
}

void pk_llvm_listed_add(struct pk_llvm_listed *sum, const struct pk_llvm_listed *more)
{
    sum->functions += more->functions;
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++)
        for (size_t size = 0; size < more->sites_by_size[kind].count; size++)
            count_sites(sum, kind, size, more->sites_by_size[kind].items[size]);
}

void pk_llvm_listed_fini(struct pk_llvm_listed *listed)
{
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        pk_vector_fini(&listed->sites_by_size[kind]);
}

static void put_site_statistics(struct pk_buffer *out, const struct pk_llvm_listed *listed,
                                enum pk_value_kind kind)
{
    const uint64_t *sites = listed->sites_by_size[kind].items;
    size_t sizes = listed->sites_by_size[kind].count;
    uint64_t with_values = 0, values = 0;
    for (size_t size = 1; size < sizes; size++) {
        with_values += sites[size];
        values += size * sites[size];
    }
    pk_put_format(out, "Statistics for %s:\n", KINDS[kind].statistics_label);
    pk_put_format(out, "  Total number of sites: %" PRIu64 "\n",
                  with_values + (sizes ? sites[0] : 0));
    pk_put_format(out, "  Total number of sites with values: %" PRIu64 "\n", with_values);
    pk_put_format(out, "  Total number of profiled values: %" PRIu64 "\n", values);
    pk_put_string(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (size_t size = 1; size < sizes; size++)
        if (sites[size])
            pk_put_format(out, "\t%zu, %" PRIu64 "\n", size, sites[size]);
}

void pk_put_llvm_site_statistics(struct pk_buffer *out,
                                 const struct pk_llvm_instr_show_options *parts,
                                 const struct pk_llvm_listed *listed)
{
    for (const enum pk_value_kind *kind = PRINTING_ORDER; kind < PRINTING_ORDER + PK_VALUE_KINDS;
         kind++)
        if (listed->functions && is_wanted(parts, *kind))
            put_site_statistics(out, listed, *kind);
}
