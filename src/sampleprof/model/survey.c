#include "sampleprof/model/survey.h"

#include "sampleprof/model/packed_read.h"

struct survey {
    struct pk_guard guard;
    size_t max_depth;
    enum pk_tail_kind tail_kind;
    struct pk_findings found;
};

static const uint8_t *survey_targets(struct survey *survey, const uint8_t *at, uint32_t count,
                                     unsigned char role)
{
    for (; count; count--) {
        struct pk_target target = pk_take_target(&survey->guard, &at);
        pk_see_name(survey->found.roles, target.name, role);
        pk_see_count(&survey->found, target.count);
    }
    return at;
}

static const uint8_t *survey_tail(struct survey *survey, const uint8_t *at,
                                  struct pk_packed_tail tail)
{
    for (uint32_t left = tail.site_count; left; left--) {
        uint32_t count = pk_take_vtable_site(&survey->guard, &at).target_count;
        survey->found.features |= count ? PK_HAS_VTABLES : 0U;
        at = survey_targets(survey, at, count, PK_AS_VTABLE);
    }
    if (tail.has_metadata)
        pk_see_metadata(&survey->found, pk_take_metadata(&at));
    return at;
}

/* AT is past the total. Returns the end of the body. */
static const uint8_t *survey_body(struct survey *survey, const uint8_t *at, size_t depth)
{
    const struct pk_guard *guard = &survey->guard;
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH)) {
        survey->found.features |= PK_HAS_EXCESS_DEPTH;
        if (depth > survey->max_depth)
            pk_cursor_fail(pk_guard_stop(guard, &at), PK_TOO_DEEP);
    }
    for (uint32_t left = pk_take_length(guard, &at, PK_LINE_BYTES); left; left--) {
        struct pk_packed_line line = pk_take_line(guard, &at);
        survey->found.line_bits |= line.loc;
        pk_see_count(&survey->found, line.count);
        if (PK_UNLIKELY(line.target_count))
            at = survey_targets(survey, at, line.target_count, PK_AS_TARGET);
    }
    for (uint32_t left = pk_take_length(guard, &at, PK_INLINEE_BYTES); left && !guard->in->failed;
         left--) {
        struct pk_packed_inlinee inlinee = pk_take_inlinee(guard, &at);
        survey->found.site_bits |= inlinee.site;
        pk_see_name(survey->found.roles, inlinee.index, PK_AS_INLINEE);
        pk_see_count(&survey->found, inlinee.total);
        at = survey_body(survey, at, depth + 1);
    }
    struct pk_packed_tail tail = pk_take_tail(guard, &at, survey->tail_kind);
    return tail.site_count || tail.has_metadata ? survey_tail(survey, at, tail) : at;
}

static uint64_t run_survey(struct pk_pack *pack, size_t name_count, struct pk_cursor *in,
                           bool has_limits)
{
    struct survey survey = {.guard = {in, in->end - PK_MIN(pk_cursor_left(in), PK_ULEB_PADDING),
                                      name_count, has_limits ? PK_MAX_LINE_OFFSET : UINT32_MAX},
                            .max_depth = has_limits ? PK_MAX_DEPTH : SIZE_MAX,
                            .tail_kind = pack->tail_kind,
                            .found.roles = pack->roles};
    const uint8_t *at = in->at;
    uint64_t total = pk_take_small(&survey.guard, &at);
    in->at = survey_body(&survey, at, 0);
    pk_pack_add_findings(pack, &survey.found);
    return total;
}

void pk_survey(const struct pk_packed *packed)
{
    struct pk_cursor in = pk_cursor_over(packed->bytes, packed->size, "", "");
    run_survey(packed->pack, packed->pack->names.count, &in, false);
}

uint64_t pk_survey_untrusted(struct pk_pack *pack, size_t name_count, struct pk_cursor *in)
{
    return run_survey(pack, name_count, in, true);
}
