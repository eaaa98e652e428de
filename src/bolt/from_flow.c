#include "bolt/from_flow.h"

#include "base/sort.h"
#include "bolt/functions.h"
#include "bolt/text.h"

/* What is found out about a function once the recording touches it. */
struct details {
    pk_labels labels;
    pk_blocks blocks;
    pk_name name;
    bool has_name, has_blocks;
};

struct conversion {
    struct pk_bolt_profile *profile;
    const struct pk_binary *binary;
    struct pk_bolt_functions functions;
    struct details *details; /* for each function */
    struct pk_buffer spelling;
    uint64_t ranges, misfits; /* those within the binary, and those of them that cannot have run */
};

struct place {
    uint64_t address;
    uint32_t function; /* PK_NONE outside every function */
};

struct pk_error *pk_fdata_check_binary(const struct pk_binary *binary)
{
    const char *path = binary->file.path;
    if (binary->machine != PK_X86_64)
        return pk_fail("%s: fdata is made only for x86-64; for AArch64, use --format=preagg, which "
                       "llvm-bolt reads with --pa",
                       path);
    PK_TRY(pk_check_machine(binary));
    if (pk_binary_section(binary, ".note.bolt_bat").length)
        return pk_fail("%s: BOLT has rewritten it; use --format=preagg, which 'perf2bolt --pa' "
                       "turns into fdata for the original",
                       path);
    if (pk_binary_section(binary, ".note.bolt_info").length ||
        pk_binary_section_range(binary, ".bolt.org.text").size)
        return pk_fail("%s: BOLT has rewritten it without --enable-bat; record the original, or "
                       "rewrite it with that option and use --format=preagg",
                       path);
    if (!binary->has_symbol_table)
        return pk_fail("%s: has no symbol table, and fdata is by function; give the binary as it "
                       "was before it was stripped, which BOLT needs too",
                       path);
    return NULL;
}

static struct place place_of(const struct conversion *conversion, uint64_t address)
{
    return (struct place){address, pk_bolt_function_at(&conversion->functions, address)};
}

static pk_name name_of(struct conversion *conversion, uint32_t function)
{
    if (function == PK_NONE)
        return pk_bolt_intern(conversion->profile, pk_text_of("[unknown]"));
    struct details *details = &conversion->details[function];
    if (!details->has_name) {
        conversion->spelling.size = 0;
        pk_put_bolt_name(&conversion->spelling, &conversion->functions.list.items[function]);
        details->name = pk_bolt_intern(conversion->profile, pk_buffer_text(&conversion->spelling));
        details->has_name = true;
    }
    return details->name;
}

/* Makes PLACE the location of KEY at POSITION, and returns its name. */
static pk_name locate(struct conversion *conversion, struct pk_bolt_key *key, size_t position,
                      struct place place)
{
    bool is_known = place.function != PK_NONE;
    key->types[position + 1] = is_known ? '1' : '0';
    if (is_known)
        key->offsets[position] =
            place.address - conversion->functions.list.items[place.function].code.start;
    return name_of(conversion, place.function);
}

static void add_edge(struct conversion *conversion, struct place from, struct place to,
                     uint64_t count, uint64_t mispredicted)
{
    struct pk_bolt_record record = {{.types = {PK_FDATA_BRANCH}}, count, mispredicted};
    pk_name first = locate(conversion, &record.key, 0, from);
    record.key.names[0] = locate(conversion, &record.key, 1, to);
    pk_bolt_add(conversion->profile, first, &record);
}

/*
 * BOLT gets a function's returns from its calls. An instruction that is no branch leaves the binary
 * only for the kernel, which perf2bolt leaves out.
 */
static void add_branch(struct conversion *conversion, const struct pk_count *branch,
                       enum pk_instruction_kind kind, uint64_t count, uint64_t mispredicted)
{
    struct place from = place_of(conversion, branch->key[PK_FROM]);
    struct place to = place_of(conversion, branch->key[PK_TO]);
    if (kind == PK_INSTRUCTION_RETURN || from.address == PK_NO_ADDRESS)
        return;
    if (to.function != PK_NONE || (from.function != PK_NONE && kind != PK_INSTRUCTION_PLAIN))
        add_edge(conversion, from, to, count, mispredicted);
}

static void add_label(struct conversion *conversion, struct place place, bool is_entry)
{
    if (place.function != PK_NONE)
        *pk_vector_add(&conversion->details[place.function].labels) =
            (struct pk_label){place.address, is_entry};
}

/*
 * The recording shows some jumps that a function's own code does not: those from other functions,
 * and computed ones. An indirect jump between functions may be a longjmp, and starts no block.
 */
static void add_labels(struct conversion *conversion, const struct pk_counts *traces)
{
    const pk_addresses *symbols = &conversion->functions.inner_symbols;
    for (size_t i = 0; i < symbols->count; i++)
        add_label(conversion, place_of(conversion, symbols->items[i]), true);
    for (size_t i = 0; i < traces->count; i++) {
        struct place from = place_of(conversion, traces->items[i].key[PK_FROM]);
        struct place to = place_of(conversion, traces->items[i].key[PK_TO]);
        struct pk_instruction branch = pk_instruction_at(conversion->binary, from.address);
        bool leaves = from.function != to.function;
        if (leaves ? branch.target == to.address : pk_is_indirect_jump(&branch))
            add_label(conversion, to, leaves);
    }
}

static const pk_blocks *blocks_of(struct conversion *conversion, uint32_t function)
{
    struct details *details = &conversion->details[function];
    if (details->has_blocks)
        return &details->blocks;
    const struct pk_bolt_function *list = conversion->functions.list.items;
    pk_extents parts = {0};
    uint32_t part = function;
    do {
        *pk_vector_add(&parts) = list[part].code;
        part = list[part].next_part;
    } while (part != function);
    pk_sort(parts.items, parts.count, sizeof *parts.items, pk_compare_starts);
    pk_find_blocks(conversion->binary, list[function].code, &parts, &details->labels,
                   &details->blocks);
    pk_vector_fini(&parts);
    details->has_blocks = true;
    return &details->blocks;
}

/*
 * Whether TRACE comes back from a call that ends the block before BLOCK. A return from another
 * binary cannot be seen to be one, so any branch from there counts, unless it enters the function.
 */
static bool resumes_after_call(const struct conversion *conversion, const struct pk_count *trace,
                               enum pk_instruction_kind kind, uint32_t function,
                               const struct pk_block *block)
{
    uint64_t from = trace->key[PK_FROM];
    return trace->key[PK_TO] == block->start && block[-1].ends_in_call && from != PK_NO_ADDRESS &&
           place_of(conversion, from).function != function &&
           (kind == PK_INSTRUCTION_RETURN || !block->is_entry);
}

/* KIND is that of the trace's branch. False if the code cannot run straight through the range. */
static bool add_fall_throughs(struct conversion *conversion, const struct pk_count *trace,
                              enum pk_instruction_kind kind)
{
    struct place start = place_of(conversion, trace->key[PK_TO]);
    struct place end = place_of(conversion, trace->key[PK_END]);
    uint32_t function = start.function;
    if (function != end.function || start.address > end.address)
        return false;
    if (function == PK_NONE || pk_bolt_is_plt(&conversion->functions.list.items[function]))
        return true;
    const pk_blocks *blocks = blocks_of(conversion, function);
    if (!blocks->count)
        return true;
    size_t first = pk_count_up_to(blocks, start.address) - 1;
    size_t last = pk_count_up_to(blocks, end.address) - 1;
    if (end.address > blocks->items[last].last)
        return false;
    if (first && resumes_after_call(conversion, trace, kind, function, &blocks->items[first]))
        first--;
    for (size_t i = first; i < last; i++)
        if (!blocks->items[i].falls_through)
            return false;
    for (size_t i = first; i < last; i++)
        add_edge(conversion, (struct place){blocks->items[i].last, function},
                 (struct place){blocks->items[i + 1].start, function}, trace->count, 0);
    return true;
}

static enum pk_instruction_kind kind_of(const struct conversion *conversion,
                                        const struct pk_count *branch)
{
    return pk_instruction_at(conversion->binary, branch->key[PK_FROM]).kind;
}

static void add_traces(struct conversion *conversion, const struct pk_flow *flow)
{
    conversion->profile->header.form = PK_FDATA_BRANCHES;
    add_labels(conversion, &flow->traces);
    for (size_t i = 0; i < flow->traces.count; i++) {
        const struct pk_count *trace = &flow->traces.items[i];
        enum pk_instruction_kind kind = kind_of(conversion, trace);
        add_branch(conversion, trace, kind, trace->count, 0);
        if (!pk_is_internal(trace->key[PK_TO]) || !pk_is_internal(trace->key[PK_END]))
            continue;
        pk_add_to(&conversion->ranges, trace->count);
        if (!add_fall_throughs(conversion, trace, kind))
            pk_add_to(&conversion->misfits, trace->count);
    }
    for (size_t i = 0; i < flow->mispredicted.count; i++) {
        const struct pk_count *branch = &flow->mispredicted.items[i];
        add_branch(conversion, branch, kind_of(conversion, branch), 0, branch->count);
    }
}

static void add_samples(struct conversion *conversion, const struct pk_counts *addresses,
                        const char *event)
{
    struct pk_bolt_header *header = &conversion->profile->header;
    header->form = PK_FDATA_SAMPLES;
    if (*event) {
        struct pk_buffer spelling = {0};
        pk_put_bolt_event(&spelling, event);
        pk_put_char(&spelling, ':');
        header->event = pk_copy_string(pk_buffer_string(&spelling), spelling.size);
        pk_buffer_fini(&spelling);
    }
    for (size_t i = 0; i < addresses->count; i++) {
        struct place place = place_of(conversion, addresses->items[i].key[0]);
        if (place.function == PK_NONE)
            continue;
        struct pk_bolt_record record = {{.types = {PK_FDATA_SAMPLE}}, addresses->items[i].count, 0};
        pk_name name = locate(conversion, &record.key, 0, place);
        pk_bolt_add(conversion->profile, name, &record);
    }
}

static struct pk_error *convert(struct conversion *conversion, const struct pk_flow *flow,
                                const char *event)
{
    PK_TRY(pk_bolt_functions_read(&conversion->functions, conversion->binary));
    size_t count = conversion->functions.list.count;
    conversion->details = pk_alloc_zeroed(count + 1, sizeof *conversion->details);
    if (flow->traces.count)
        add_traces(conversion, flow);
    else
        add_samples(conversion, &flow->addresses, event);
    for (size_t i = 0; i < count; i++) {
        pk_vector_fini(&conversion->details[i].labels);
        pk_vector_fini(&conversion->details[i].blocks);
    }
    free(conversion->details);
    if (!pk_bolt_record_count(conversion->profile))
        return pk_fail("%s: nothing that was recorded counts for any of its functions; is it the "
                       "binary that ran?",
                       conversion->binary->file.path);
    return NULL;
}

struct pk_error *pk_fdata_from_flow(struct pk_bolt_profile *profile, const struct pk_binary *binary,
                                    const struct pk_flow *flow, const char *event,
                                    struct pk_ledger *ledger)
{
    struct conversion conversion = {.profile = profile, .binary = binary};
    struct pk_error *error = convert(&conversion, flow, event);
    pk_note_misfits(ledger, binary->file.path, (uint64_t)PK_MIN(conversion.misfits, UINT64_MAX),
                    (uint64_t)PK_MIN(conversion.ranges, UINT64_MAX), "range");
    pk_bolt_functions_fini(&conversion.functions);
    pk_buffer_fini(&conversion.spelling);
    return error;
}
