#include "load/identify.h"

#include "base/compression.h"
#include "base/lines.h"
#include "base/parallel.h"

struct election {
    pk_sources *sources;
    unsigned accepted, likely;
    bool may_skip;
};

struct votes {
    const struct pk_kind *kind;
    size_t matches, resemblances;
    size_t first; /* the position of its first input, a matching one if there is any */
};

static struct pk_file_type type_of_empty_file(const char *path)
{
    for (const struct pk_kind *const *kind = pk_kinds; *kind; kind++)
        if ((*kind)->ending_if_empty && pk_path_has_ending(path, (*kind)->ending_if_empty))
            return (struct pk_file_type){.kind = *kind, .likeness = PK_RESEMBLES};
    return (struct pk_file_type){0};
}

/* A pipe stays open, since what was peeked at cannot be read again. */
static void look_at(struct election *election, size_t position)
{
    struct pk_source *source = &election->sources->items[position];
    struct pk_text head;
    struct pk_error *error = pk_source_open(source);
    if (!error)
        error = pk_peek_head(source->input, &head);
    if (!error)
        source->type = head.length ? pk_file_type_of(head) : type_of_empty_file(source->path);
    if (!source->is_pipe && election->sources->count > 1)
        pk_source_close(source);
    pk_error_free(error);
}

/*
 * Opening a pipe may wait for its writer, and a look into bzip2 data costs a whole block. But where
 * the majority decides, half of the inputs are needed anyway.
 */
static bool is_costly(const struct election *election, size_t position)
{
    const struct pk_source *source = &election->sources->items[position];
    bool is_needed = election->may_skip && position <= election->sources->count / 2;
    return source->is_pipe || (source->is_compressed && !is_needed);
}

static void look_at_file(void *context, size_t position, unsigned worker PK_UNUSED)
{
    struct election *election = context;
    struct pk_source *source = &election->sources->items[position];
    if (source->is_pipe || source->type.kind)
        return;
    pk_error_free(pk_source_open(source));
    source->is_compressed = source->input && source->input->decompressor;
    if (is_costly(election, position))
        pk_source_close(source);
    else
        look_at(election, position);
}

static struct votes votes_for(const struct election *election, const struct pk_kind *kind)
{
    struct votes votes = {.kind = kind, .first = SIZE_MAX};
    for (size_t i = 0; i < election->sources->count; i++) {
        const struct pk_file_type *type = &election->sources->items[i].type;
        if (type->kind != kind)
            continue;
        bool matches = type->likeness == PK_MATCHES;
        if (!votes.matches && (matches || !votes.resemblances))
            votes.first = i;
        votes.matches += matches;
        votes.resemblances += !matches;
    }
    return votes;
}

/* Inputs that only resemble a kind count where no input matches any. */
static int compare_votes(struct votes a, struct votes b)
{
    return a.matches || b.matches ? PK_COMPARE(a.matches, b.matches)
                                  : PK_COMPARE(a.resemblances, b.resemblances);
}

static bool is_ahead(struct votes a, struct votes b, unsigned likely)
{
    if (!b.kind)
        return true;
    if (compare_votes(a, b) != 0)
        return compare_votes(a, b) > 0;
    /* The first positions are equal only if neither kind has any input. */
    return a.first != b.first ? a.first < b.first : a.kind->id == likely;
}

static void rank(const struct election *election, struct votes *winner, struct votes *second)
{
    *winner = *second = (struct votes){0};
    for (const struct pk_kind *const *kind = pk_kinds; *kind; kind++) {
        if (!((*kind)->id & election->accepted))
            continue;
        struct votes votes = votes_for(election, *kind);
        if (is_ahead(votes, *winner, election->likely)) {
            *second = *winner;
            *winner = votes;
        } else if (is_ahead(votes, *second, election->likely)) {
            *second = votes;
        }
    }
    assert(winner->kind);
}

/*
 * These are looked at only while they could change the outcome. Where any bad input fails the job,
 * one match is enough.
 */
static void look_at_costly_ones(struct election *election)
{
    pk_sources *sources = election->sources;
    size_t unseen = 0;
    for (size_t i = 0; i < sources->count; i++)
        unseen += is_costly(election, i);
    struct pk_source *previous = NULL;
    for (size_t i = 0; i < sources->count && unseen; i++) {
        if (!is_costly(election, i))
            continue;
        struct votes winner, second;
        rank(election, &winner, &second);
        if (winner.matches > (election->may_skip ? second.matches + unseen : 0))
            return;
        /* One program may be writing the named pipes in turn, and wait for this one to drain. */
        if (previous && pk_source_is_named_pipe(previous))
            pk_error_free(pk_source_keep(previous));
        look_at(election, i);
        previous = sources->items[i].is_pipe ? &sources->items[i] : previous;
        unseen--;
    }
}

struct pk_error *pk_identify(pk_sources *sources, unsigned accepted,
                             const struct pk_options *options, struct pk_identity *identity)
{
    bool may_skip = options->failure_mode != PK_FAIL_IF_ANY;
    unsigned allowed = accepted & ~(unsigned)options->excluded_kinds;
    struct election election = {sources, allowed ? allowed : accepted, options->likely_kind,
                                may_skip};
    pk_parallel_each(pk_threads_for_files(options->threads), sources->count, look_at_file,
                     &election);
    look_at_costly_ones(&election);
    struct votes winner, second;
    rank(&election, &winner, &second);

    *identity = (struct pk_identity){
        .kind = winner.kind, .accepted = accepted, .allowed = election.accepted};
    if (winner.first < sources->count)
        identity->example = pk_input_name(sources->items[winner.first].path);
    if (may_skip && second.matches && second.matches == winner.matches)
        return pk_fail("as many inputs are %ss, such as %s, as are %ss, such as %s; the kinds do "
                       "not mix, so leave out one of them",
                       winner.kind->name, identity->example, second.kind->name,
                       pk_input_name(sources->items[second.first].path));
    return NULL;
}

struct pk_error *pk_identity_check(const struct pk_identity *identity, struct pk_input *input,
                                   bool *is_outvoted)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    struct pk_file_type type = pk_file_type_of(head);
    if (type.foreign)
        return pk_fail("%s: %s", input->path, type.foreign);
    /* A file of no kind goes to the reader, which can name the line that is wrong. */
    if (!type.kind || type.kind == identity->kind)
        return NULL;
    *is_outvoted = type.kind->id & identity->allowed;
    const char *doubt = type.likeness == PK_MATCHES ? "" : "damaged, or ";
    const char *article = pk_article(type.kind->name);
    if (type.kind->id & identity->accepted & ~identity->allowed)
        return pk_fail("%s: %s%s %s, which %s rules out", input->path, doubt, article,
                       type.kind->name,
                       identity->kind->id == PK_INSTRPROF ? "--instr" : "--sample");
    if (!(type.kind->id & identity->accepted) || !identity->example)
        return pk_fail("%s: %s%s %s, which this command does not take; %s", input->path, doubt,
                       article, type.kind->name, type.kind->way_out);
    return pk_fail("%s: %s%s %s, which does not mix with %ss such as %s", input->path, doubt,
                   article, type.kind->name, identity->kind->name, identity->example);
}
