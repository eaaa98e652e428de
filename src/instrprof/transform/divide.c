#include "instrprof/transform/transform.h"

static uint64_t divided(uint64_t count, uint64_t unit)
{
    return count / unit + (count % unit >= unit - unit / 2);
}

void pk_instr_divide(struct pk_instr_profile *profile, uint64_t unit, struct pk_rounding *rounding)
{
    for (size_t i = 0; i < profile->records.count; i++) {
        struct pk_instr_record *record = &profile->records.items[i];
        bool is_pseudo = pk_is_pseudo(record);
        rounding->keeps_any |= is_pseudo;
        for (uint64_t *counter = record->counters;
             !is_pseudo && counter < record->counters + record->counter_count; counter++) {
            pk_rounding_weigh(rounding, *counter);
            *counter = *counter ? divided(*counter, unit) : 0;
        }
        struct pk_value_sites sites = pk_all_sites(record);
        for (struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
            for (size_t value = 0; value < site->count; value++) {
                pk_rounding_see(rounding, site->values[value].count);
                site->values[value].count = divided(site->values[value].count, unit);
            }
        }
    }
}
