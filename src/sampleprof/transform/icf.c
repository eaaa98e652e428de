/*
 * A linker that folds identical code gives many functions one address, and a profile then credits
 * each with all of its samples. The copies differ only in their headers.
 */
#include "base/sort.h"
#include "sampleprof/model/encode.h"
#include "sampleprof/transform/transform.h"

void pk_profile_drop_icf_copies(struct pk_profile *profile, uint64_t copies)
{
    size_t count = 0;
    struct pk_names bodies = {0};
    struct pk_buffer bytes = {0};
    struct pk_body_encoder encoder = {.packing.tail_kind = PK_VTABLE_TAIL};
    struct pk_sort_key *keys = pk_alloc(profile->functions.count, sizeof *keys);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++) {
        /* Equal bodies, and no others, give equal bytes. This kind of tail has no metadata. */
        struct pk_function function = profile->functions.items[i];
        function.total = bytes.size = 0;
        pk_encode_function(&encoder, &bytes, &function);
        keep[i] = true;
        if (encoder.line_counts.count || encoder.has_inlinees)
            keys[count++] =
                (struct pk_sort_key){pk_names_intern_verbatim(&bodies, pk_buffer_text(&bytes)),
                                     function.name, (uint32_t)i};
    }
    pk_sort_keys(keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t names = 1; /* the contexts of one function are no copies */
        while (++end < count && keys[end].major == keys[first].major)
            names += keys[end].minor != keys[end - 1].minor;
        for (size_t i = first; i < end; i++)
            keep[keys[i].index] = names < copies;
    }
    pk_profile_keep(profile, keep);
    free(keep);
    free(keys);
    pk_buffer_fini(&bytes);
    pk_body_encoder_fini(&encoder);
    pk_names_fini(&bodies);
}
