#include "coverage/marks.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { WORD_LINES = 64 };

/* Its word is among those of its own file. */
struct mark {
    uint32_t owner; /* a span at first, and then a function */
    uint32_t slot;
    struct pk_cov_line_word word;
};

typedef PK_VECTOR(struct mark) mark_vector;

struct marking {
    const struct pk_coverage *coverage;
    mark_vector *marks_by_file;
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
    const struct marking *marking = context;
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

/* The count of the function I goes to FIRSTS[I + 2], so that filling in leaves its start at I. */
struct pk_cov_marks pk_cov_marks_of(const struct pk_coverage *coverage)
{
    size_t file_count = coverage->files.count, function_count = coverage->functions.count;
    mark_vector *by_file = pk_alloc(file_count, sizeof *by_file);
    pk_parallel_each(coverage->threads, file_count, mark_file,
                     &(struct marking){coverage, by_file});
    size_t *firsts = pk_alloc_zeroed(function_count + 2, sizeof *firsts);
    for (size_t file = 0; file < file_count; file++)
        for (size_t i = 0; i < by_file[file].count; i++)
            firsts[by_file[file].items[i].owner + 2]++;
    for (size_t i = 0; i < function_count; i++)
        firsts[i + 2] += firsts[i + 1];

    struct pk_cov_marks marks = {pk_alloc(firsts[function_count + 1], sizeof *marks.all), firsts,
                                 0};
    for (size_t file = 0; file < file_count; file++) {
        size_t first_word = marks.word_count;
        for (size_t i = 0; i < by_file[file].count; i++) {
            struct mark mark = by_file[file].items[i];
            marks.word_count = PK_MAX(marks.word_count, first_word + mark.word.index + 1);
            mark.word.index += (uint32_t)first_word;
            marks.all[firsts[mark.owner + 1]++] = (struct pk_cov_mark){mark.slot, mark.word};
        }
        pk_vector_fini(&by_file[file]);
    }
    free(by_file);
    if (marks.word_count > UINT32_MAX)
        pk_out_of_memory();
    return marks;
}

void pk_cov_marks_fini(struct pk_cov_marks *marks)
{
    free(marks->all);
    free(marks->firsts);
}
