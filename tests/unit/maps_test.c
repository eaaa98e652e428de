#include "unit.h"

#include "perf/maps.h"

enum { PAGE = 4096, MANY = 20000, FEW_NODES = 64 };

static const struct pk_segment CODE = {.address = 0x1000, .offset = 0x1000, .size = 1 << 30};
static const struct pk_profiled_binary APP = {
    .path = "/app", .segments = &CODE, .segment_count = 1};

static void map(struct pk_maps *maps, uint32_t pid, const char *path, uint64_t start,
                uint64_t offset)
{
    pk_maps_mmap(maps, pid,
                 &(struct pk_mmap){
                     .start = start, .size = PAGE, .offset = offset, .path = pk_text_of(path)});
}

static size_t depth_of(const struct pk_mapping_tree *tree)
{
    if (!tree)
        return 0;
    size_t lower = depth_of(tree->lower), higher = depth_of(tree->higher);
    return 1 + PK_MAX(lower, higher);
}

static size_t count_unshared(const struct pk_mapping_tree *tree)
{
    return tree && tree->users == 1 ? 1 + count_unshared(tree->lower) + count_unshared(tree->higher)
                                    : 0;
}

/* Those that the next view has to visit. */
static size_t count_unmarked(const struct pk_mapping_tree *tree)
{
    return tree && !tree->mark ? 1 + count_unmarked(tree->lower) + count_unmarked(tree->higher) : 0;
}

static struct pk_mapping_tree *falling_mappings(void)
{
    struct pk_mapping_tree *tree = NULL;
    for (uint64_t i = MANY; i > 0; i--)
        pk_mappings_put(&tree, (struct pk_mapping){2 * i * PAGE, (2 * i + 1) * PAGE, 0, 0});
    return tree;
}

TEST(trees_that_share_nodes_each_agree_with_an_array)
{
    enum { TREES = 4, ADDRESSES = 64 };
    struct pk_mapping_tree *trees[TREES] = {0};
    uint64_t bases[TREES][ADDRESSES] = {{0}};
    for (uint64_t step = 1; step < 3000; step++) {
        uint64_t random = pk_hash_pair(step, 1), own = random % TREES,
                 other = (random >> 8) % TREES;
        uint64_t start = (random >> 16) % ADDRESSES,
                 end = PK_MIN(start + 1 + (random >> 24) % 9, ADDRESSES);
        if (step % 7 == 0) {
            struct pk_mapping_tree *shared = pk_mappings_share(trees[other]);
            pk_mappings_release(trees[own]);
            trees[own] = shared;
            memmove(bases[own], bases[other], sizeof bases[own]);
        }
        pk_mappings_put(&trees[own], (struct pk_mapping){start, end, step, 0});
        for (uint64_t address = start; address < end; address++)
            bases[own][address] = step;
        for (size_t i = 0; i < (size_t)TREES * ADDRESSES; i++) {
            const struct pk_mapping *found = pk_mapping_at(trees[i / ADDRESSES], i % ADDRESSES);
            assert_int_equal(found ? found->base : 0, bases[i / ADDRESSES][i % ADDRESSES]);
        }
    }
    for (size_t i = 0; i < TREES; i++)
        pk_mappings_release(trees[i]);
}

TEST(falling_addresses_make_a_shallow_tree)
{
    struct pk_mapping_tree *tree = falling_mappings();
    assert_int_equal(count_unshared(tree), MANY);
    assert_in_range(depth_of(tree), 1, FEW_NODES);
    pk_mappings_release(tree);
}

TEST(a_fork_copies_only_the_way_to_its_change)
{
    struct pk_mapping_tree *parent = falling_mappings(), *child = pk_mappings_share(parent);
    pk_mappings_put(
        &child, (struct pk_mapping){(uint64_t)MANY * PAGE, (uint64_t)(MANY + 500) * PAGE, 1, 0});
    assert_in_range(count_unshared(child), 1, 2 * FEW_NODES);
    assert_int_equal(pk_mapping_at(child, (uint64_t)MANY * PAGE)->base, 1);
    assert_int_equal(pk_mapping_at(parent, (uint64_t)MANY * PAGE)->base, 0);
    pk_mappings_release(parent);
    pk_mappings_release(child);
}

/* The kernel's tree is the one that a test can see. */
TEST(a_view_passes_over_the_mappings_of_other_files)
{
    struct pk_maps maps = {.files.binaries = {&APP, 1}};
    for (uint64_t i = 1; i <= MANY; i++)
        map(&maps, PK_KERNEL_PID, "/other", 2 * i * PAGE, 0);
    for (int again = 0; again < 2; again++) {
        map(&maps, PK_KERNEL_PID, "/app", 3 * (uint64_t)PAGE, CODE.offset);
        assert_in_range(count_unmarked(maps.kernel), 1, again ? FEW_NODES : MANY + 1);
        assert_int_equal(pk_maps_view(&maps, pk_maps_space(&maps, 1))->count, 1);
    }
    pk_maps_fini(&maps);
}

TEST(a_binary_that_is_mapped_again_keeps_its_view)
{
    struct pk_maps maps = {.files.binaries = {&APP, 1}};
    for (uint64_t page = 1; page <= MANY; page++)
        map(&maps, 1, "/app", (7 + page) * PAGE, page * PAGE);
    const struct pk_map_view *view = pk_maps_view(&maps, pk_maps_space(&maps, 1));
    assert_int_equal(view->count, 1);
    assert_int_equal(pk_map_view_translate(view, 9 * (uint64_t)PAGE + 5), 2 * PAGE + 5);
    for (uint64_t page = 1; page <= MANY; page++) {
        map(&maps, 1, "/app", (7 + page) * PAGE, page * PAGE);
        assert_ptr_equal(pk_maps_view(&maps, pk_maps_space(&maps, 1)), view);
    }
    pk_maps_fini(&maps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_that_share_nodes_each_agree_with_an_array),
        cmocka_unit_test(falling_addresses_make_a_shallow_tree),
        cmocka_unit_test(a_fork_copies_only_the_way_to_its_change),
        cmocka_unit_test(a_view_passes_over_the_mappings_of_other_files),
        cmocka_unit_test(a_binary_that_is_mapped_again_keeps_its_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
