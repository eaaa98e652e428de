#include "stale/matching.h"

#include "base/md5.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "object/binary.h"

static pk_name find_function(const struct pk_matching *matching, pk_name name)
{
    const struct pk_names *names = &matching->profile->names;
    pk_name function = pk_outline_find(matching->outline, pk_name_md5(names, name));
    struct pk_text text = pk_name_text(names, name), canonical = pk_canonical_name(text);
    if (function == PK_NONE && canonical.length != text.length)
        return pk_outline_find(matching->outline, pk_md5(canonical));
    return function;
}

static void match_subject(void *context, size_t subject, unsigned worker PK_UNUSED)
{
    const struct pk_matching *matching = context;
    pk_match_subject(matching, &matching->subjects.items[subject]);
}

void pk_matching_compute(struct pk_matching *matching, struct pk_profile *profile,
                         const struct pk_outline *outline)
{
    *matching = (struct pk_matching){.profile = profile, .outline = outline};
    pk_names_compute_md5(&profile->names, profile->threads);
    matching->name_matches =
        pk_alloc(pk_names_count(&profile->names), sizeof *matching->name_matches);
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        matching->name_matches[name] =
            (struct pk_name_match){PK_NONE, find_function(matching, name), false};

    pk_gather_subjects(matching);
    pk_find_renames(matching);
    pk_parallel_each(profile->threads, matching->subjects.count, match_subject, matching);
}

void pk_matching_fini(struct pk_matching *matching)
{
    for (size_t i = 0; i < matching->subjects.count; i++) {
        struct pk_subject *subject = &matching->subjects.items[i];
        pk_vector_fini(&subject->callees);
        pk_vector_fini(&subject->lines);
        pk_vector_fini(&subject->sites);
    }
    pk_vector_fini(&matching->subjects);
    free(matching->name_matches);
    free(matching->context_checksums);
}

struct pk_subject *pk_subject_of(const struct pk_matching *matching, pk_name name,
                                 uint64_t checksum)
{
    for (uint32_t id = matching->name_matches[name].subject; id != PK_NONE;) {
        struct pk_subject *subject = &matching->subjects.items[id];
        if (checksum == 0 || subject->checksum == 0 || subject->checksum == checksum)
            return subject;
        id = subject->next;
    }
    return NULL;
}

struct pk_subject *pk_caller_of(const struct pk_matching *matching, const struct pk_frame *frame)
{
    pk_name caller = pk_context_frame(&matching->profile->contexts, frame->parent)->name;
    return pk_subject_of(matching, caller, matching->context_checksums[frame->parent]);
}

static int compare_lines(const void *a, const void *b)
{
    const struct pk_subject_line *x = a, *y = b;
    return PK_COMPARE(x->from, y->from);
}

struct pk_subject_line *pk_subject_line(const struct pk_subject *subject, uint32_t line)
{
    struct pk_subject_line key = {.from = line}, *lines = subject->lines.items;
    size_t index = pk_count_below(&key, lines, subject->lines.count, sizeof key, compare_lines);
    return index < subject->lines.count && lines[index].from == line ? &lines[index] : NULL;
}

static int compare_sites(const void *a, const void *b)
{
    const struct pk_site *x = a, *y = b;
    return PK_COMPARE(x->from, y->from);
}

const struct pk_site *pk_subject_site(const struct pk_matching *matching,
                                      const struct pk_subject *subject, pk_loc loc)
{
    struct pk_site key = {.from = pk_outline_site(matching->outline, loc)};
    const struct pk_site *sites = subject->sites.items;
    size_t index = pk_count_below(&key, sites, subject->sites.count, sizeof key, compare_sites);
    return index < subject->sites.count && sites[index].from == key.from ? &sites[index] : NULL;
}

pk_loc pk_subject_move(const struct pk_matching *matching, const struct pk_subject *subject,
                       pk_loc loc)
{
    const struct pk_site *site = pk_subject_site(matching, subject, loc);
    if (site) /* The bits that matching ignores go along. */
        return site->to == PK_DROPPED_LOC ? PK_DROPPED_LOC : site->to | (loc ^ site->from);
    const struct pk_subject_line *line = pk_subject_line(subject, pk_loc_offset(loc));
    if (!line)
        return loc;
    return line->to == PK_DROPPED_LINE ? PK_DROPPED_LOC
                                       : pk_loc_of(line->to, pk_loc_discriminator(loc));
}

size_t pk_count_own_lines(const struct pk_subject *subject)
{
    enum { STRAY_DISTANCE = 1024 };
    size_t count = subject->lines.count;
    const struct pk_subject_line *lines = subject->lines.items;
    uint32_t before_last = count > 1 ? lines[count - 2].from : 0;
    return count - (count && lines[count - 1].from - before_last > STRAY_DISTANCE);
}

int32_t pk_growth(const struct pk_subject *subject, const struct pk_outlined *function)
{
    size_t count = pk_count_own_lines(subject);
    if (count == 0 || function->lines.count == 0)
        return 0;
    return (int32_t)*pk_vector_last(&function->lines) -
           (int32_t)subject->lines.items[count - 1].from;
}
