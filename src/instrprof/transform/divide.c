#include "instrprof/transform/transform.h"

void pk_instr_divide(struct pk_instr_profile *profile, uint64_t unit, struct pk_rounding *rounding)
{
    struct pk_ratio ratio = {1, unit};
    bool saturated = false;
    for (size_t i = 0; i < profile->records.count; i++) {
        struct pk_instr_record *record = &profile->records.items[i];
        bool is_pseudo = pk_is_pseudo(record);
        rounding->keeps_any |= is_pseudo;
        for (uint64_t *counter = record->counters;
             !is_pseudo && counter < record->counters + record->counter_count; counter++) {
            pk_rounding_weigh(rounding, *counter);
            *counter = *counter ? pk_scale_count(*counter, ratio, &saturated) : 0;
        }
        struct pk_value_sites sites = pk_all_sites(record);
        for (struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
            for (size_t value = 0; value < site->count; value++) {
                pk_rounding_see(rounding, site->values[value].count);
                site->values[value].count =
                    pk_scale_count(site->values[value].count, ratio, &saturated);
            }
        }
    }
}
