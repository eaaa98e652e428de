#include "sampleprof/transform/gathering.h"

/* The latest sum of the copies of one function. */
struct pk_latest_sum {
    struct {
        uint64_t name, checksum;
    } key;
    size_t tree;
};

void pk_gather(struct pk_gathering *gathering, struct pk_body body, uint64_t head)
{
    struct pk_forest *forest = &gathering->forest;
    struct pk_latest_sum wanted = {{body.name, body.checksum}, forest->trees.count};
    uint32_t id = pk_table_find(&gathering->sums, &wanted.key);
    if (id == PK_NONE) {
        (void)pk_table_add(&gathering->sums, wanted);
    } else {
        struct pk_tree *sum = pk_vector_at(&forest->trees, gathering->sums.items[id].tree);
        if (pk_body_is_cheap_to_add(&sum->body, &body)) {
            if (body.inlinee_count) /* which the sum may take over */
                body = pk_body_copy(&body, &forest->store);
            pk_body_add(&sum->body, &body, &forest->store);
            pk_count_add(&sum->head, head, &forest->store.saturated);
            return;
        }
        gathering->sums.items[id] = wanted;
    }
    *pk_vector_add(&forest->trees) =
        (struct pk_tree){pk_body_copy(&body, &forest->store), head, PK_NONE};
}

struct pk_forest pk_gathered_forest(struct pk_gathering *gatherings, struct pk_profile *profile)
{
    struct pk_forest forest = {0};
    for (struct pk_gathering *part = gatherings; part < gatherings + profile->threads; part++) {
        pk_vector_append(&forest.trees, part->forest.trees.items, part->forest.trees.count);
        pk_forest_adopt(&forest, &part->forest.store);
        pk_forest_fini(&part->forest);
        pk_table_fini(&part->sums);
        *part = (struct pk_gathering){0};
    }
    for (size_t i = 0; i < forest.trees.count; i++)
        forest.trees.items[i].context =
            pk_plain_context(&profile->contexts, forest.trees.items[i].body.name);
    return forest;
}
