/* Reads a build from a binary's pseudo probes, or from its DWARF and its instructions. */
#include "object/discriminators.h"
#include "object/program.h"
#include "stale/build.h"

/* The rest of a flow-sensitive discriminator comes from code generation, not from the source. */
enum { FS_BASE_BITS = 0xff };

struct reader {
    struct pk_build *build;
    struct pk_binary binary;
    struct pk_debug_info *debug_info; /* NULL if a build with probes has no DWARF */
    PK_VECTOR(pk_name) callees;       /* of the instruction in hand */

    pk_source_frames frames, previous_frames;
    PK_VECTOR(pk_name) frame_functions;
};

static pk_name function_named(struct reader *reader, struct pk_text name, bool is_inlined)
{
    struct pk_build *build = reader->build;
    return pk_build_add_function(build, is_inlined ? pk_canonical_inlinee_name(name, build->naming)
                                                   : pk_canonical_name(name, build->naming));
}

static struct pk_built_function *built(struct reader *reader, pk_name function)
{
    return &reader->build->functions.items[function];
}

static void add_callee(struct reader *reader, pk_name callee)
{
    *pk_vector_add(&reader->callees) = callee;
}

/* Aliases and folded functions share an address, and a profile may use any of their names. */
static void add_callees_at(struct reader *reader, uint64_t address)
{
    if (reader->debug_info) {
        const struct pk_function_range *range =
            pk_function_range_in(&reader->debug_info->ranges, address);
        if (range && range->start == address)
            add_callee(reader, function_named(reader, range->name, false));
    }
    struct pk_symbols aliases = pk_symbols_at(&reader->binary, address);
    for (size_t i = 0; i < aliases.count; i++)
        add_callee(reader, function_named(reader, aliases.items[i].name, false));
}

static bool transfers_control(const struct pk_instruction *instruction)
{
    return instruction->kind == PK_INSTRUCTION_CALL || instruction->kind == PK_INSTRUCTION_JUMP ||
           instruction->kind == PK_INSTRUCTION_BRANCH;
}

/*
 * Lists what INSTRUCTION may call, in the code [START, END) of the compiled function OWNER. An
 * indirect jump counts, for it may be a tail call as well as a switch.
 */
static void find_callees(struct reader *reader, const struct pk_instruction *instruction,
                         pk_name owner, uint64_t start, uint64_t end)
{
    reader->callees.count = 0;
    bool is_call = instruction->kind == PK_INSTRUCTION_CALL;
    uint64_t target = instruction->target;
    if (!transfers_control(instruction) || (!is_call && target > start && target < end))
        return;
    if (target)
        add_callees_at(reader, target);
    if (reader->callees.count == 0)
        add_callee(reader, target ? PK_OUTSIDE_CALLEE : PK_INDIRECT_CALLEE);
    for (size_t i = 0; !is_call && i < reader->callees.count; i++) {
        built(reader, owner)->makes_tail_calls = true;
        if (pk_callee_has_name(reader->callees.items[i]))
            built(reader, reader->callees.items[i])->is_tail_called = true;
    }
}

static void add_calls(struct reader *reader, pk_name function, pk_loc loc)
{
    for (size_t i = 0; i < reader->callees.count; i++)
        pk_build_add_call(reader->build, function, loc, reader->callees.items[i]);
}

static pk_loc frame_loc(const struct reader *reader, const struct pk_source_frame *frame)
{
    if (frame->line == 0 || frame->lacks_first_line)
        return PK_NO_LOC;
    bool as_encoded = reader->binary.has_fs_discriminators;
    return pk_loc_of(pk_frame_line_offset(frame),
                     as_encoded ? frame->discriminator
                                : pk_base_discriminator(frame->discriminator));
}

static bool same_frame(const struct pk_source_frame *a, const struct pk_source_frame *b)
{
    return a->name.start == b->name.start && a->line == b->line &&
           a->function_line == b->function_line && a->discriminator == b->discriminator;
}

static void add_line(struct reader *reader, pk_name function, const struct pk_source_frame *frame)
{
    if (frame->lacks_first_line)
        return;
    built(reader, function)->described = true;
    if (frame->line)
        pk_build_add_line(reader->build, function, pk_frame_line_offset(frame));
    else
        pk_build_add_lineless(reader->build, function, pk_frame_line_offset(frame));
}

/* Neighbouring instructions share most of their inline stack: only what differs is added. */
static void read_inline_stack(struct reader *reader, uint64_t address)
{
    pk_source_frames previous = reader->frames;
    reader->frames = reader->previous_frames;
    reader->previous_frames = previous;
    pk_inline_stack_at(reader->debug_info, address, &reader->frames);
    const struct pk_source_frame *frames = reader->frames.items;

    size_t shared = 0, depth = reader->frames.count;
    while (shared < PK_MIN(depth, previous.count) &&
           same_frame(&frames[shared], &previous.items[shared]))
        shared++;
    reader->frame_functions.count = shared;
    for (size_t i = shared; i < depth; i++) {
        pk_name function = function_named(reader, frames[i].name, i > 0);
        *pk_vector_add(&reader->frame_functions) = function;
        add_line(reader, function, &frames[i]);
        if (i > 0)
            pk_build_add_call(reader->build, reader->frame_functions.items[i - 1],
                              frame_loc(reader, &frames[i - 1]), function);
    }
}

static void read_fragment(struct reader *reader, struct pk_program *program, pk_fragment_id id)
{
    const struct pk_fragment *fragment = &program->fragments.items[id];
    pk_name owner =
        function_named(reader, pk_name_text(&program->functions, fragment->function), false);
    pk_fragment_decode(program, id);
    for (pk_insn insn = fragment->first; insn < fragment->first + fragment->insn_count; insn++) {
        const struct pk_instruction *instruction = &program->instructions.items[insn];
        read_inline_stack(reader, instruction->address);
        find_callees(reader, instruction, owner, fragment->start, fragment->end);
        if (reader->frames.count)
            add_calls(reader, *pk_vector_last(&reader->frame_functions),
                      frame_loc(reader, pk_vector_last(&reader->frames)));
    }
    pk_fragment_forget(program, id);
}

static void read_fragments(struct reader *reader, struct pk_program *program,
                           const struct pk_build_options *options, struct pk_log *log)
{
    bool has_probes = pk_probe_sections_of(&reader->binary).descriptors.length > 0;
    if (has_probes)
        pk_log_warning(log, "%s has pseudo probes and the profile has lines: comparing lines",
                       options->path);
    if (!has_probes && !options->ignore_discriminators)
        reader->build->discriminator_mask =
            reader->binary.has_fs_discriminators ? FS_BASE_BITS : UINT32_MAX;

    pk_progress_begin(pk_log_progress(log), "Reading the binary", program->fragments.count);
    for (pk_fragment_id id = 0; id < program->fragments.count; id++) {
        read_fragment(reader, program, id);
        pk_progress_add(pk_log_progress(log), 1);
    }
    pk_progress_end(pk_log_progress(log));
    for (size_t i = 0; options->naming != PK_LLVM_NAMING && i < program->debug.ranges.count; i++) {
        const struct pk_function_range *range = &program->debug.ranges.items[i];
        if (range->source_name.length)
            pk_build_add_alias(reader->build, pk_md5(range->source_name),
                               function_named(reader, range->name, false));
    }
}

static struct pk_error *read_lines(struct reader *reader, const struct pk_build_options *options,
                                   struct pk_log *log)
{
    struct pk_program program;
    struct pk_error *error =
        pk_program_open(&program, &reader->binary,
                        (struct pk_program_options){options->naming, .lines_only = true}, log);
    reader->debug_info = &program.debug;
    if (!error)
        read_fragments(reader, &program, options, log);
    error = pk_first_error(error, pk_debug_info_check(&program.debug));
    reader->debug_info = NULL;
    pk_program_close(&program);
    return error;
}

/* FUNCTIONS gives the build's name for each of the probes' scopes. */
static void add_probe(struct reader *reader, const struct pk_probes *probes,
                      const pk_name *functions, const struct pk_probe *probe)
{
    pk_name function = functions[probe->scope];
    pk_loc loc = pk_loc_of(probe->id, 0);
    pk_build_add_line(reader->build, function, probe->id);
    if (probe->kind == PK_BLOCK_PROBE)
        return;
    pk_probe_scope_id outermost = probe->scope;
    while (probes->scopes.items[outermost].parent != PK_NONE)
        outermost = probes->scopes.items[outermost].parent;
    struct pk_instruction call = pk_instruction_at(&reader->binary, probe->address);
    find_callees(reader, &call, functions[outermost], 0, 0);
    add_calls(reader, function, loc);
    /* Whatever the optimiser has since learnt of its target, the source could call anything. */
    if (probe->kind == PK_INDIRECT_CALL_PROBE)
        pk_build_add_call(reader->build, function, loc, PK_INDIRECT_CALLEE);
}

/* Of functions that share a canonical name, the one with exactly that name gives the checksum. */
static pk_name add_descriptor(struct reader *reader, const struct pk_probed_function *descriptor,
                              bool is_inlined)
{
    pk_name function = function_named(reader, descriptor->name, is_inlined);
    if (!built(reader, function)->described ||
        pk_name_text(&reader->build->names, function).length == descriptor->name.length)
        built(reader, function)->checksum = descriptor->checksum;
    built(reader, function)->described = true;
    return function;
}

static void add_probes(struct reader *reader, const struct pk_probes *probes)
{
    for (size_t i = 0; i < probes->functions.count; i++)
        add_descriptor(reader, &probes->functions.items[i], false);
    pk_name *functions = pk_alloc(probes->scopes.count, sizeof *functions);
    for (size_t i = 0; i < probes->scopes.count; i++) {
        const struct pk_probe_scope *scope = &probes->scopes.items[i];
        functions[i] = add_descriptor(reader, &probes->functions.items[scope->function],
                                      scope->parent != PK_NONE);
        if (scope->parent == PK_NONE)
            continue;
        pk_name caller = functions[scope->parent];
        pk_build_add_line(reader->build, caller, scope->site);
        pk_build_add_call(reader->build, caller, pk_loc_of(scope->site, 0), functions[i]);
    }
    for (size_t i = 0; i < probes->probes.count; i++)
        add_probe(reader, probes, functions, &probes->probes.items[i]);
    free(functions);
}

static struct pk_error *read_probes(struct reader *reader, struct pk_log *log)
{
    struct pk_probe_sections sections = pk_probe_sections_of(&reader->binary);
    if (sections.descriptors.length == 0)
        return pk_fail("%s: no pseudo probes, which the profile is based on; build with "
                       "-fpseudo-probe-for-profiling, and do not strip",
                       sections.path);
    /* DWARF only adds to the names of callees here, so it may be absent. */
    struct pk_debug_info debug_info = {0};
    if (pk_binary_section(&reader->binary, ".debug_info").length) {
        PK_TRY(pk_debug_info_open(&debug_info, &reader->binary, reader->build->naming, log));
        reader->debug_info = &debug_info;
    }
    struct pk_probes probes = {0};
    struct pk_error *error = pk_probes_decode(&probes, &sections);
    if (!error)
        add_probes(reader, &probes);
    pk_probes_fini(&probes);
    reader->debug_info = NULL;
    pk_debug_info_close(&debug_info);
    return error;
}

struct pk_error *pk_build_read(struct pk_build *build, const struct pk_build_options *options,
                               struct pk_log *log)
{
    struct reader reader = {.build = build};
    PK_TRY(pk_binary_open(&reader.binary, options->path, options->debug_path));
    build->has_probes = options->probes;
    build->naming = options->naming;
    for (size_t i = 0; i < reader.binary.symbols.count; i++)
        function_named(&reader, reader.binary.symbols.items[i].name, false);

    struct pk_error *error = pk_check_machine(&reader.binary);
    if (!error)
        error = options->probes ? read_probes(&reader, log) : read_lines(&reader, options, log);
    pk_build_seal(build);

    pk_vector_fini(&reader.callees);
    pk_vector_fini(&reader.frames);
    pk_vector_fini(&reader.previous_frames);
    pk_vector_fini(&reader.frame_functions);
    pk_binary_close(&reader.binary);
    return error;
}
