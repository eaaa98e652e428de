#include "coverage/line_sets.h"

#include "base/sort.h"

enum { WORD_LINES = 64 };

struct mark {
    uint32_t owner; /* a span, or a function, as the step needs */
    uint32_t slot;
    struct pk_cov_line_word word;
};

typedef PK_VECTOR(struct mark) mark_vector;

struct marked_function {
    uint64_t name_hash, hash;
    struct pk_cov_mapping mapping;
    struct mark *marks;
    size_t mark_count;
};

struct worker {
    uint64_t *bits; /* of all files; zeros between inputs */
    PK_VECTOR(pk_cov_value) values;
    PK_VECTOR(struct pk_cov_line_word) words;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

struct pk_cov_marking {
    const struct pk_coverage *coverage;
    mark_vector *marks_by_file; /* until they are given to their functions */
    struct mark *marks;
    struct marked_function *functions;
    struct pk_index index; /* by name; programs may share a name and a hash, as that of main */
    struct worker *workers;
};

PK_ORDER(by_owner, struct mark, PK_RISING(owner));
PK_ORDER(by_effect, struct mark,
         PK_THEN(PK_RISING(owner), PK_THEN(PK_RISING(slot), PK_RISING(word.index))));

/* Sorts MARKS, and joins those that differ only in their bits. Returns how many are left. */
static size_t join_marks(struct mark *marks, size_t count)
{
    pk_sort(marks, count, sizeof *marks, by_effect);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && by_effect(&marks[kept - 1], &marks[i]) == 0)
            marks[kept - 1].word.bits |= marks[i].word.bits;
        else
            marks[kept++] = marks[i];
    }
    return kept;
}

static void mark_lines(mark_vector *marks, uint32_t span, uint32_t first, uint32_t last)
{
    for (uint32_t word = first / WORD_LINES; word <= last / WORD_LINES; word++) {
        uint64_t bits = word == first / WORD_LINES ? UINT64_MAX << first % WORD_LINES : UINT64_MAX;
        if (word == last / WORD_LINES)
            bits &= UINT64_MAX >> (WORD_LINES - 1 - last % WORD_LINES);
        *pk_vector_add(marks) = (struct mark){span, .word = {word, bits}};
    }
}

static mark_vector mark_spans(const struct pk_cov_layout *layout)
{
    mark_vector marks = {0};
    for (struct pk_cov_lines lines = pk_cov_lines_of(layout); pk_cov_next_lines(&lines);) {
        if (lines.carried && lines.carried->has_count)
            mark_lines(&marks, lines.carried->span, lines.first, lines.last);
        for (const struct pk_cov_segment *own = lines.own; own < lines.next; own++)
            if (pk_cov_counts_for_line(own))
                mark_lines(&marks, own->span, lines.first, lines.last);
    }
    marks.count = join_marks(marks.items, marks.count);
    return marks;
}

/* Each region whose count is part of a span's gets that span's marks. */
static void mark_file(void *context, size_t index, unsigned worker)
{
    const struct pk_cov_marking *marking = context;
    const struct pk_coverage *coverage = marking->coverage;
    const struct pk_cov_file *file = &coverage->files.items[index];
    struct pk_cov_layout *layout = &coverage->workers[worker].layout;
    layout->keeps_repeats = true;
    pk_cov_lay_out_file(layout, coverage, file);
    mark_vector of_spans = mark_spans(layout), marks = {0};
    for (const struct pk_cov_use *use = file->uses; use < file->uses + file->use_count; use++) {
        const struct pk_cov_mapping *mapping = pk_cov_mapping_of(coverage, *use);
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id]) {
            if (!pk_cov_is_text(region) || region->slot == PK_COV_ZERO)
                continue;
            struct mark wanted = {.owner = pk_cov_find_span(layout, region)};
            if (layout->spans.items[wanted.owner].kind != region->kind)
                continue;
            for (size_t i = pk_count_below(&wanted, of_spans.items, of_spans.count, sizeof wanted,
                                           by_owner);
                 i < of_spans.count && of_spans.items[i].owner == wanted.owner; i++)
                *pk_vector_add(&marks) =
                    (struct mark){use->function, region->slot, of_spans.items[i].word};
        }
    }
    marks.count = join_marks(marks.items, marks.count);
    marking->marks_by_file[index] = marks;
    pk_vector_fini(&of_spans);
}

/* Puts the files' words one after another, and returns their number. */
static size_t give_marks_to_functions(struct pk_cov_marking *marking)
{
    size_t file_count = marking->coverage->files.count, mark_count = 0, word_count = 0;
    for (size_t file = 0; file < file_count; file++) {
        const mark_vector *marks = &marking->marks_by_file[file];
        for (size_t i = 0; i < marks->count; i++)
            marking->functions[marks->items[i].owner].mark_count++;
        mark_count += marks->count;
    }
    struct mark *next = marking->marks = pk_alloc(mark_count, sizeof *next);
    for (size_t i = 0; i < marking->coverage->functions.count; i++) {
        marking->functions[i].marks = next;
        next += marking->functions[i].mark_count;
        marking->functions[i].mark_count = 0;
    }
    for (size_t file = 0; file < file_count; file++) {
        mark_vector *marks = &marking->marks_by_file[file];
        size_t first_word = word_count;
        for (size_t i = 0; i < marks->count; i++) {
            struct mark mark = marks->items[i];
            struct marked_function *function = &marking->functions[mark.owner];
            word_count = PK_MAX(word_count, first_word + mark.word.index + 1);
            mark.word.index += (uint32_t)first_word;
            function->marks[function->mark_count++] = mark;
        }
        pk_vector_fini(marks);
    }
    if (word_count > UINT32_MAX)
        pk_out_of_memory();
    return word_count;
}

void pk_cov_line_sets_init(struct pk_cov_line_sets *sets, const struct pk_coverage *coverage,
                           size_t input_count)
{
    struct pk_cov_marking *marking = pk_alloc(1, sizeof *marking);
    *marking = (struct pk_cov_marking){
        coverage, pk_alloc(coverage->files.count, sizeof *marking->marks_by_file),
        .functions = pk_alloc_zeroed(coverage->functions.count, sizeof *marking->functions),
        .workers = pk_alloc_zeroed(coverage->threads, sizeof *marking->workers)};
    pk_parallel_each(coverage->threads, coverage->files.count, mark_file, marking);
    *sets = (struct pk_cov_line_sets){pk_alloc_zeroed(input_count, sizeof *sets->by_input),
                                      input_count, give_marks_to_functions(marking), marking};
    free(marking->marks_by_file);
    for (uint32_t i = 0; i < coverage->functions.count; i++) {
        const struct pk_cov_function *function = coverage->functions.items[i].function;
        struct marked_function *marked = &marking->functions[i];
        marked->name_hash = function->name_hash;
        marked->hash = function->hash;
        marked->mapping = function->mapping;
        if (marked->mark_count)
            pk_index_add(&marking->index, (uint32_t)function->name_hash, i);
    }
}

void pk_cov_line_sets_fini(struct pk_cov_line_sets *sets)
{
    struct pk_cov_marking *marking = sets->marking;
    for (unsigned i = 0; i < marking->coverage->threads; i++) {
        free(marking->workers[i].bits);
        pk_vector_fini(&marking->workers[i].words);
        pk_vector_fini(&marking->workers[i].values);
        pk_arena_fini(&marking->workers[i].arena);
    }
    free(marking->workers);
    free(marking->functions);
    free(marking->marks);
    pk_index_fini(&marking->index);
    free(marking);
    free(sets->by_input);
}

/* SHAPE names the function that has these COUNTERS. */
static void note_record(const struct pk_cov_marking *marking, struct worker *worker,
                        const struct pk_instr_record *shape, const uint64_t *counters)
{
    struct pk_lookup lookup = pk_index_lookup(&marking->index, (uint32_t)shape->name_hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        const struct marked_function *function = &marking->functions[id];
        if (function->name_hash != shape->name_hash || function->hash != shape->hash ||
            function->mapping.counter_count > shape->counter_count)
            continue;
        pk_vector_reserve(&worker->values, pk_cov_slot_count(&function->mapping));
        pk_cov_value *values = worker->values.items;
        pk_cov_evaluate(&function->mapping, counters, values);
        uint64_t *bits = worker->bits;
        for (const struct mark *mark = function->marks, *end = mark + function->mark_count;
             mark < end; mark++)
            bits[mark->word.index] |= mark->word.bits & -(uint64_t)(values[mark->slot] > 0);
    }
}

static void note_run(const struct pk_cov_marking *marking, struct worker *worker,
                     const struct pk_run *run)
{
    const struct pk_instr_record *shape = run->schema->records.items;
    const uint64_t *first = run->counters, *end = first + run->schema->counter_count;
    for (const uint64_t *at = first; at < end;) {
        if (!*at) {
            at++;
            continue;
        }
        for (; first + shape->counter_count <= at; shape++)
            first += shape->counter_count;
        note_record(marking, worker, shape, first);
        at = first + shape->counter_count;
    }
}

void pk_cov_note_lines(struct pk_cov_line_sets *sets, const struct pk_instrprof *input,
                       size_t position, unsigned number)
{
    const struct pk_cov_marking *marking = sets->marking;
    struct worker *worker = &marking->workers[number];
    if (!worker->bits)
        worker->bits = pk_alloc_zeroed(sets->word_count, sizeof *worker->bits);
    for (size_t i = 0; i < input->runs.count; i++)
        note_run(marking, worker, &input->runs.items[i]);
    for (size_t i = 0; i < input->profile.records.count; i++) {
        const struct pk_instr_record *record = &input->profile.records.items[i];
        if (pk_counter_max(record))
            note_record(marking, worker, record, record->counters);
    }
    pk_vector_reserve(&worker->words, sets->word_count + 1);
    struct pk_cov_line_word *words = worker->words.items;
    size_t count = 0;
    for (uint32_t index = 0; index < sets->word_count; index++) {
        words[count] = (struct pk_cov_line_word){index, worker->bits[index]};
        count += worker->bits[index] != 0;
        worker->bits[index] = 0;
    }
    sets->by_input[position] =
        (struct pk_cov_line_set){pk_arena_copy(&worker->arena, words, count, sizeof *words), count};
}
