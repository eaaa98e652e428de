#include "sampleprof/model/survey.h"

#include "sampleprof/model/packed_read.h"

struct survey {
    struct pk_guard guard;
    size_t name_count, max_depth;
    enum pk_tail_kind tail_kind;
    struct pk_findings found;
};

/* AT is past the item that has the name. */
PK_INLINE void see_name(const struct survey *survey, const uint8_t *at, uint64_t index,
                        enum pk_role role)
{
    if (PK_LIKELY(index < survey->name_count))
        pk_see_name(&survey->found, (uint32_t)index, role);
    else
        pk_cursor_fail_index(pk_guard_at(&survey->guard, at), "name", index, survey->name_count);
}

static const uint8_t *survey_targets(struct survey *survey, const uint8_t *at, uint32_t count,
                                     enum pk_role role)
{
    for (; count && at <= survey->guard.in->end; count--) {
        struct pk_packed_target target = pk_take_target(&survey->guard, &at);
        see_name(survey, at, target.index, role);
        pk_see_count(&survey->found, target.count);
    }
    return at;
}

static const uint8_t *survey_tails(struct survey *survey, const uint8_t *at, size_t count)
{
    const uint8_t *end = survey->guard.in->end;
    for (; count && at <= end; count--) {
        struct pk_packed_tail tail = pk_take_tail(&survey->guard, &at, survey->tail_kind);
        for (uint32_t left = tail.site_count; left && at <= end; left--) {
            uint32_t vtables = pk_take_vtable_site(&survey->guard, &at).target_count;
            survey->found.features |= vtables ? PK_HAS_VTABLES : 0U;
            at = survey_targets(survey, at, vtables, PK_AS_VTABLE);
        }
        if (tail.has_metadata)
            pk_see_metadata(&survey->found, pk_take_metadata(&at));
    }
    return at;
}

PK_INLINE const uint8_t *survey_lines(struct survey *survey, const uint8_t *at, const uint8_t *end)
{
    uint32_t left = pk_take_length(&survey->guard, &at, PK_LINE_BYTES);
    if (pk_are_few_short_lines(at, end, left))
        return at + (size_t)left * PK_LINE_BYTES;
    for (; left && at <= end; left--) {
        struct pk_packed_line line = pk_take_line(&survey->guard, &at);
        if (PK_UNLIKELY(line.loc & PK_WIDE_LOC_BITS))
            survey->found.line_bits |= line.loc;
        pk_see_count(&survey->found, line.count);
        if (PK_UNLIKELY(line.target_count))
            at = survey_targets(survey, at, line.target_count, PK_AS_TARGET);
    }
    return at;
}

/* The inlinees of one body that are yet to come. */
struct pending {
    uint32_t count, depth;
};

/*
 * AT is past the total. Returns the end of the body. A loop over a stack is quicker than recursion,
 * where the end of each list of inlinees is a branch that cannot be predicted. The limit on depth
 * holds for inputs; nesting may double it, by putting a deep body at the end of a deep context.
 */
static const uint8_t *survey_body(struct survey *survey, const uint8_t *at)
{
    const struct pk_guard *guard = &survey->guard;
    const uint8_t *end = guard->in->end;
    struct pending stack[2 * PK_MAX_DEPTH + 3], *top = stack;
    *top = (struct pending){0};
    for (uint32_t depth = 0;;) {
        at = survey_lines(survey, at, end);
        uint32_t count = pk_take_length(guard, &at, PK_INLINEE_BYTES);
        top[1] = (struct pending){count, depth + 1};
        top += count > 0;
        if (survey->tail_kind != PK_NO_TAIL)
            at = survey_tails(survey, at, depth + 1 - top->depth);
        if (top == stack || at > end)
            return at;

        depth = top->depth;
        top->count--;
        top -= top->count == 0;
        struct pk_packed_inlinee inlinee = pk_take_inlinee(guard, &at);
        if (PK_UNLIKELY(inlinee.site & PK_WIDE_LOC_BITS))
            survey->found.site_bits |= inlinee.site;
        see_name(survey, at, inlinee.index, PK_AS_INLINEE);
        pk_see_count(&survey->found, inlinee.total);
        if (PK_UNLIKELY(depth > PK_MAX_DEPTH)) {
            survey->found.features |= PK_HAS_EXCESS_DEPTH;
            if (depth > survey->max_depth) {
                pk_cursor_fail(pk_guard_at(guard, at), PK_TOO_DEEP);
                return at;
            }
        }
    }
}

static uint64_t run_survey(struct pk_pack *pack, struct pk_cursor *in, unsigned worker,
                           bool has_limits)
{
    struct survey survey = {.guard = {in, has_limits ? PK_MAX_LINE_OFFSET : UINT32_MAX},
                            .name_count = pack->row_length,
                            .max_depth = has_limits ? PK_MAX_DEPTH : 2 * PK_MAX_DEPTH,
                            .tail_kind = pack->tail_kind,
                            .found = pk_findings_for(pack, worker)};
    const uint8_t *at = in->at;
    uint64_t total = pk_take_small(&survey.guard, &at);
    at = survey_body(&survey, at);
    pk_guard_at(&survey.guard, in->failed ? in->end : at);
    pk_pack_add_findings(pack, &survey.found);
    return total;
}

void pk_survey(const struct pk_packed *packed, unsigned worker)
{
    struct pk_cursor in = pk_cursor_over(packed->bytes, packed->size, "", "");
    run_survey(packed->pack, &in, worker, false);
}

uint64_t pk_survey_untrusted(struct pk_pack *pack, struct pk_cursor *in, unsigned worker)
{
    return run_survey(pack, in, worker, true);
}
