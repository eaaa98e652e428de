#include "sampleprof/model/survey.h"

#include "sampleprof/model/packed_read.h"

struct survey {
    struct pk_guard guard;
    size_t max_depth;
    enum pk_tail_kind tail_kind;
    atomic_uchar *roles;

    unsigned features;           /* but for those that the locations tell */
    pk_loc line_bits, site_bits; /* all locations, ORed */
    uint64_t long_counts;        /* their sum */
};

PK_INLINE void see_count(struct survey *survey, uint64_t count)
{
    if (PK_UNLIKELY(count >= PK_LONG_COUNT))
        survey->long_counts = pk_saturating_add(survey->long_counts, count);
}

/* Reading first keeps the cache line shared among threads. */
PK_INLINE void see_name(struct survey *survey, uint32_t index, unsigned char role)
{
    if (role & ~atomic_load_explicit(&survey->roles[index], memory_order_relaxed))
        atomic_fetch_or_explicit(&survey->roles[index], role, memory_order_relaxed);
}

static const uint8_t *survey_targets(struct survey *survey, const uint8_t *at, uint32_t count,
                                     unsigned char role)
{
    for (; count; count--) {
        struct pk_target target = pk_take_target(&survey->guard, &at);
        see_name(survey, target.name, role);
        see_count(survey, target.count);
    }
    return at;
}

static const uint8_t *survey_tail(struct survey *survey, const uint8_t *at,
                                  struct pk_packed_tail tail)
{
    for (uint32_t left = tail.site_count; left; left--) {
        uint32_t count = pk_take_vtable_site(&survey->guard, &at).target_count;
        survey->features |= count ? PK_HAS_VTABLES : 0U;
        at = survey_targets(survey, at, count, PK_AS_VTABLE);
    }
    if (tail.has_metadata) {
        struct pk_metadata metadata = pk_take_metadata(&at);
        survey->features |= PK_HAS_INLINEE_METADATA |
                            pk_features_of_metadata(metadata.checksum, metadata.attributes);
    }
    return at;
}

/* AT is past the total. Returns the end of the body. */
static const uint8_t *survey_body(struct survey *survey, const uint8_t *at, size_t depth)
{
    const struct pk_guard *guard = &survey->guard;
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH)) {
        survey->features |= PK_HAS_EXCESS_DEPTH;
        if (depth > survey->max_depth)
            pk_cursor_fail(pk_guard_stop(guard, &at), PK_TOO_DEEP);
    }
    for (uint32_t left = pk_take_length(guard, &at, PK_LINE_BYTES); left; left--) {
        struct pk_packed_line line = pk_take_line(guard, &at);
        survey->line_bits |= line.loc;
        see_count(survey, line.count);
        if (PK_UNLIKELY(line.target_count))
            at = survey_targets(survey, at, line.target_count, PK_AS_TARGET);
    }
    for (uint32_t left = pk_take_length(guard, &at, PK_INLINEE_BYTES); left && !guard->in->failed;
         left--) {
        struct pk_packed_inlinee inlinee = pk_take_inlinee(guard, &at);
        survey->site_bits |= inlinee.site;
        see_name(survey, inlinee.index, PK_AS_INLINEE);
        see_count(survey, inlinee.total);
        at = survey_body(survey, at, depth + 1);
    }
    struct pk_packed_tail tail = pk_take_tail(guard, &at, survey->tail_kind);
    return tail.site_count || tail.has_metadata ? survey_tail(survey, at, tail) : at;
}

static unsigned features_of(const struct survey *survey)
{
    bool has_wide_discriminators =
        pk_loc_discriminator(survey->line_bits | survey->site_bits) > UINT16_MAX;
    return survey->features | (has_wide_discriminators ? PK_HAS_WIDE_DISCRIMINATORS : 0U) |
           (pk_loc_offset(survey->line_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_LINES : 0U) |
           (pk_loc_offset(survey->site_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_SITES : 0U);
}

static uint64_t run_survey(struct pk_pack *pack, size_t name_count, struct pk_cursor *in,
                           bool has_limits)
{
    struct survey survey = {.guard = {in, in->end - PK_MIN(pk_cursor_left(in), PK_ULEB_PADDING),
                                      name_count, has_limits ? PK_MAX_LINE_OFFSET : UINT32_MAX},
                            .max_depth = has_limits ? PK_MAX_DEPTH : SIZE_MAX,
                            .tail_kind = pack->tail_kind,
                            .roles = pack->roles};
    const uint8_t *at = in->at;
    uint64_t total = pk_take_small(&survey.guard, &at);
    in->at = survey_body(&survey, at, 0);
    if (features_of(&survey) & ~pack->features)
        pack->features |= features_of(&survey);
    if (survey.long_counts)
        pack->long_counts += survey.long_counts / PK_LONG_COUNT + 1;
    return total;
}

void pk_survey_begin(struct pk_pack *pack, size_t name_count)
{
    free(pack->roles);
    pack->roles = pk_alloc_zeroed(name_count + 1, sizeof *pack->roles); /* damage gives index 0 */
    pack->features = 0;
    pack->long_counts = 0;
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
