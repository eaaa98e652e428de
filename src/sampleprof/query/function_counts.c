#include "sampleprof/query/function_counts.h"

struct pk_function_counts *pk_function_counts_of(const struct pk_stack_tree *tree)
{
    size_t name_count = pk_names_count(tree->names);
    struct pk_function_counts *functions = pk_alloc_zeroed(name_count, sizeof *functions);
    pk_name *stack = pk_alloc_zeroed(tree->height, sizeof *stack);
    uint32_t *times_on_stack = pk_alloc_zeroed(name_count, sizeof *times_on_stack);
    for (size_t i = 0, depth = 0; i < tree->nodes.count; i++) {
        const struct pk_tree_frame *node = &tree->nodes.items[i];
        while (depth > node->depth)
            times_on_stack[stack[--depth]]--;
        struct pk_function_counts *function = &functions[node->name];
        for (int side = 0; side < PK_SIDES; side++) {
            pk_add_to(&function->self[side], node->self[side]);
            if (!times_on_stack[node->name])
                pk_add_to(&function->inclusive[side], node->inclusive[side]);
        }
        times_on_stack[node->name]++;
        stack[depth++] = node->name;
    }
    free(times_on_stack);
    free(stack);
    return functions;
}
