#include "generate/symbolizer.h"

#include "base/saturate.h"
#include "object/discriminators.h"

static const struct pk_source_location unknown = {.scope = PK_NONE, .duplication_factor = 1};

void pk_symbolizer_fini(struct pk_symbolizer *symbolizer)
{
    pk_table_fini(&symbolizer->scopes);
    pk_table_fini(&symbolizer->cut_names);
    pk_origins_fini(&symbolizer->origins);
    pk_buffer_fini(&symbolizer->spelling);
    pk_vector_fini(&symbolizer->checksums);
    pk_vector_fini(&symbolizer->of_insns);
    free(symbolizer->of_probe_scopes);
    free(symbolizer->is_sampled);
    pk_vector_fini(&symbolizer->frames);
    pk_vector_fini(&symbolizer->last_frames);
    pk_vector_fini(&symbolizer->last_scopes);
}

static pk_scope intern_scope(struct pk_symbolizer *symbolizer, pk_scope parent, pk_loc site,
                             pk_name name)
{
    struct pk_scope_node node = {{site, parent, name}};
    pk_scope scope = pk_table_find(&symbolizer->scopes, &node.key);
    return scope != PK_NONE ? scope : pk_table_add(&symbolizer->scopes, node);
}

static pk_loc loc_of_frame(const struct pk_symbolizer *symbolizer,
                           const struct pk_source_frame *frame)
{
    return pk_loc_of(pk_frame_line_offset(frame),
                     symbolizer->whole_discriminators
                         ? frame->discriminator
                         : pk_base_discriminator(frame->discriminator));
}

/* How many outer scopes the current instruction shares with the one symbolized before it. */
static size_t shared_depth(const struct pk_symbolizer *symbolizer)
{
    const struct pk_source_frame *now = symbolizer->frames.items,
                                 *before = symbolizer->last_frames.items;
    size_t depth = 0, limit = PK_MIN(symbolizer->frames.count, symbolizer->last_frames.count);
    while (depth < limit && now[depth].name.start == before[depth].name.start &&
           now[depth].file == before[depth].file &&
           (!depth || loc_of_frame(symbolizer, &now[depth - 1]) ==
                          loc_of_frame(symbolizer, &before[depth - 1])))
        depth++;
    return depth;
}

/*
 * PATH is NULL if it is unknown. A compiled function gets its file's key for a number, so that
 * namesakes stay apart. The folders of the build are of no use to GCC, and are left out.
 */
static pk_name intern_in_file(struct pk_symbolizer *symbolizer, struct pk_text name,
                              const char *path, bool is_inlined)
{
    struct pk_text file = pk_base_name(pk_text_of(path ? path : ""));
    if (file.length && !is_inlined) {
        symbolizer->spelling.size = 0;
        pk_put_numbered_name(&symbolizer->spelling, name, pk_file_key(file));
        name = pk_buffer_text(&symbolizer->spelling);
    }
    pk_origins_add(&symbolizer->origins, name, (struct pk_origin){.path = file});
    return pk_names_intern(symbolizer->names, name);
}

static pk_name intern_name(struct pk_symbolizer *symbolizer, struct pk_text name, const char *path,
                           bool is_inlined)
{
    enum pk_naming naming = symbolizer->program->naming;
    return intern_in_file(symbolizer,
                          is_inlined ? pk_canonical_inlinee_name(name, naming)
                                     : pk_canonical_name(name, naming),
                          path, is_inlined);
}

static void note_cut_name(struct pk_symbolizer *symbolizer, struct pk_text symbol,
                          pk_name canonical)
{
    struct pk_text whole = pk_name_before_cloning(symbol);
    struct pk_cut_name cut = {{canonical, pk_names_intern(symbolizer->names, whole)}};
    if (cut.key.whole != canonical && pk_table_find(&symbolizer->cut_names, &cut.key) == PK_NONE)
        (void)pk_table_add(&symbolizer->cut_names, cut);
}

static struct pk_source_location line_of(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    struct pk_program *program = symbolizer->program;
    pk_source_frames spare = symbolizer->last_frames;
    symbolizer->last_frames = symbolizer->frames;
    symbolizer->frames = spare;
    uint64_t address = program->instructions.items[insn].address;
    pk_inline_stack_at(&program->debug, address, &symbolizer->frames);
    const struct pk_source_frame *frames = symbolizer->frames.items;
    for (size_t i = 0; i < symbolizer->frames.count; i++)
        if (frames[i].lacks_first_line)
            symbolizer->frames.count = 0;
    if (!symbolizer->frames.count)
        return unknown;
    symbolizer->last_scopes.count = shared_depth(symbolizer);
    for (size_t i = symbolizer->last_scopes.count; i < symbolizer->frames.count; i++) {
        pk_name name = intern_name(symbolizer, frames[i].name, frames[i].file, i > 0);
        if (i == 0 && program->naming == PK_LLVM_NAMING &&
            pk_is_llvm(pk_producer_at(&program->debug, address)))
            note_cut_name(symbolizer, frames[i].name, name);
        pk_scope scope = i ? intern_scope(symbolizer, symbolizer->last_scopes.items[i - 1],
                                          loc_of_frame(symbolizer, &frames[i - 1]), name)
                           : intern_scope(symbolizer, PK_NONE, 0, name);
        *pk_vector_add(&symbolizer->last_scopes) = scope;
    }
    const struct pk_source_frame *leaf = pk_vector_last(&symbolizer->frames);
    return (struct pk_source_location){
        loc_of_frame(symbolizer, leaf), *pk_vector_last(&symbolizer->last_scopes),
        symbolizer->whole_discriminators ? 1 : pk_duplication_factor(leaf->discriminator)};
}

static struct pk_source_location call_probe_of(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    const struct pk_probe *probes = symbolizer->program->probes.probes.items;
    struct pk_probe_span span = pk_probes_between(symbolizer->program, insn, insn);
    for (size_t i = span.first; i < span.end; i++) {
        if (probes[i].kind == PK_BLOCK_PROBE)
            continue;
        struct pk_source_location location = pk_symbolize_probe(symbolizer, &probes[i]);
        location.loc = pk_loc_of(probes[i].id, 0);
        return location;
    }
    return unknown;
}

struct pk_source_location pk_symbolize_insn(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    if (insn == PK_NONE)
        return unknown;
    while (symbolizer->of_insns.count <= insn)
        *pk_vector_add(&symbolizer->of_insns) = (struct pk_source_location){0};
    struct pk_source_location *location = &symbolizer->of_insns.items[insn];
    if (!location->duplication_factor)
        *location = symbolizer->program->uses_probes ? call_probe_of(symbolizer, insn)
                                                     : line_of(symbolizer, insn);
    return *location;
}

pk_insn pk_end_of_scope(struct pk_symbolizer *symbolizer, pk_insn first, pk_insn last)
{
    pk_scope scope = pk_symbolize_insn(symbolizer, first).scope;
    while (first < last && pk_symbolize_insn(symbolizer, first + 1).scope == scope)
        first++;
    return first;
}

struct pk_source_location pk_symbolize_counted(struct pk_symbolizer *symbolizer, pk_insn insn,
                                               uint64_t count)
{
    const struct pk_program *program = symbolizer->program;
    struct pk_source_location location = pk_symbolize_insn(symbolizer, insn);
    pk_add_to(&symbolizer->tally.all, count);
    if (location.scope == PK_NONE && count) {
        uint64_t address = program->instructions.items[insn].address;
        uint64_t *lost =
            &symbolizer->tally.without_offset[pk_producer_at(&program->debug, address)];
        pk_add_to(lost, count);
    }
    return location;
}

/*
 * The optimiser may lose the inline stack of a probe. The probe then seems to be in the out-of-line
 * copy of its function, which may never have run. So, as in llvm-profgen, probes count only for
 * functions whose own code has been sampled.
 */
static void find_sampled_functions(struct pk_symbolizer *symbolizer)
{
    const struct pk_program *program = symbolizer->program;
    const struct pk_probes *probes = &program->probes;
    symbolizer->is_sampled = pk_alloc_zeroed(probes->functions.count, sizeof(bool));
    for (size_t i = 0; i < program->fragments.count; i++) {
        const struct pk_fragment *fragment = &program->fragments.items[i];
        if (!fragment->insn_count)
            continue;
        if (fragment->origin != PK_NONE) {
            symbolizer->is_sampled[fragment->origin] = true;
            continue;
        }
        /* The fragment is a clone, whose probes are those of a function of another name. */
        struct pk_probe_span span =
            pk_probes_between(program, fragment->first, fragment->first + fragment->insn_count - 1);
        for (size_t probe = span.first; probe < span.end; probe++)
            symbolizer
                ->is_sampled[pk_outermost_function(probes, probes->probes.items[probe].scope)] =
                true;
    }
}

/* The compiler checks the checksum of the function whose whole name is the canonical name. */
static pk_name name_probed_function(struct pk_symbolizer *symbolizer, pk_probed_function_id id,
                                    bool is_inlined)
{
    const struct pk_probes *probes = &symbolizer->program->probes;
    pk_name name = intern_name(symbolizer, probes->functions.items[id].name, NULL, is_inlined);
    struct pk_text canonical = pk_name_text(symbolizer->names, name);
    pk_probed_function_id checked = canonical.length < probes->functions.items[id].name.length
                                        ? pk_probed_function_find(probes, pk_md5(canonical))
                                        : PK_NONE;
    note_cut_name(symbolizer, probes->functions.items[id].name, name);
    while (symbolizer->checksums.count <= name)
        *pk_vector_add(&symbolizer->checksums) = 0;
    symbolizer->checksums.items[name] =
        probes->functions.items[checked == PK_NONE ? id : checked].checksum;
    return name;
}

static pk_scope scope_of_probes(struct pk_symbolizer *symbolizer, pk_probe_scope_id index)
{
    const struct pk_probes *probes = &symbolizer->program->probes;
    if (symbolizer->of_probe_scopes[index] != PK_NONE ||
        !symbolizer->is_sampled[pk_outermost_function(probes, index)])
        return symbolizer->of_probe_scopes[index];
    const struct pk_probe_scope *scope = &probes->scopes.items[index];
    pk_name name = name_probed_function(symbolizer, scope->function, scope->parent != PK_NONE);
    pk_loc site =
        scope->parent != PK_NONE && !scope->site ? PK_LOST_SITE : pk_loc_of(scope->site, 0);
    pk_scope parent = scope->site ? scope_of_probes(symbolizer, scope->parent) : PK_NONE;
    return symbolizer->of_probe_scopes[index] = intern_scope(symbolizer, parent, site, name);
}

struct pk_source_location pk_symbolize_probe(struct pk_symbolizer *symbolizer,
                                             const struct pk_probe *probe)
{
    if (!symbolizer->of_probe_scopes) {
        size_t count = symbolizer->program->probes.scopes.count;
        symbolizer->of_probe_scopes = pk_alloc(count, sizeof(pk_scope));
        memset(symbolizer->of_probe_scopes, 0xff, count * sizeof(pk_scope));
        find_sampled_functions(symbolizer);
    }
    return (struct pk_source_location){pk_loc_of(probe->id, probe->discriminator),
                                       scope_of_probes(symbolizer, probe->scope), 1};
}

pk_name pk_symbolize_function(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    struct pk_program *program = symbolizer->program;
    const struct pk_fragment *fragment = pk_insn_fragment(program, insn);
    const char *path =
        program->uses_probes ? NULL : pk_file_of_function(&program->debug, fragment->origin);
    return intern_in_file(symbolizer, pk_name_text(&program->functions, fragment->function), path,
                          false);
}

pk_scope pk_top_scope(struct pk_symbolizer *symbolizer, pk_name name)
{
    return intern_scope(symbolizer, PK_NONE, 0, name);
}

pk_scope pk_function_scope(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    return pk_top_scope(symbolizer, pk_symbolize_function(symbolizer, insn));
}
