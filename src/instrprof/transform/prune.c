/* The steps that remove whole records. */
#include "instrprof/transform/transform.h"

/* Ties go to the earlier record, whose shape is the lower. */
static bool beats(const struct pk_instr_record *later, const struct pk_instr_record *earlier,
                  bool by_precedence)
{
    if (by_precedence && later->precedence != earlier->precedence)
        return later->precedence < earlier->precedence;
    return pk_counter_sum(later) > pk_counter_sum(earlier);
}

void pk_instr_resolve_shapes(struct pk_instr_profile *profile, bool by_precedence,
                             pk_shape_conflict_fn *report, void *context)
{
    if (!profile->may_have_conflicts)
        return;
    struct pk_instr_record *records = profile->records.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        size_t winner = first;
        for (end = first + 1;
             end < profile->records.count && records[end].name == records[first].name &&
             records[end].hash == records[first].hash;
             end++)
            winner = beats(&records[end], &records[winner], by_precedence) ? end : winner;
        for (size_t i = first; i < end; i++)
            if (i != winner)
                report(context, &records[i], &records[winner]);
        if (kept != winner)
            records[kept] = records[winner];
        kept++;
    }
    profile->records.count = kept;
}

void pk_instr_make_sparse(struct pk_instr_profile *profile)
{
    bool *keep = pk_alloc(profile->records.count, sizeof *keep);
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        end = pk_end_of_name(profile, first);
        bool ran = false;
        for (size_t i = first; i < end && !ran; i++)
            ran = pk_instr_record_ran(&profile->records.items[i]);
        memset(keep + first, ran, end - first);
    }
    pk_instr_keep(profile, keep);
    free(keep);
}
