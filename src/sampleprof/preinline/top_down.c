#include "sampleprof/preinline/top_down.h"

#include "base/sort.h"

struct function {
    size_t first_call, next_call, end_call;
    uint32_t number;    /* in the order of first visits, from 1 */
    uint32_t lowest;    /* the least number that it reaches among the unfinished functions */
    uint32_t component; /* from 1; 0 while it is unfinished */
    pk_name leader;     /* of its tree of kept calls */
    uint32_t kept_callers;
    bool is_queued;
};

typedef PK_VECTOR(pk_name) name_vector;

struct search {
    const struct pk_weighted_call *calls;
    struct function *functions;
    bool *is_kept; /* by call */
    bool sorts_components;
    uint32_t visited, components;
    name_vector path, unfinished, bottom_up;
};

static void reverse(pk_name *names, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        pk_name held = names[i];
        names[i] = names[count - 1 - i];
        names[count - 1 - i] = held;
    }
}

static pk_name leader_of(struct function *functions, pk_name name)
{
    while (functions[name].leader != name)
        name = functions[name].leader = functions[functions[name].leader].leader;
    return name;
}

typedef PK_VECTOR(struct pk_sort_key) key_vector;

/* Lists the calls among MEMBERS in INNER, heaviest first, and keeps those that close no cycle. */
static void keep_heaviest_calls(struct search *search, const pk_name *members, size_t count,
                                key_vector *inner)
{
    struct function *functions = search->functions;
    for (size_t i = 0; i < count; i++) {
        const struct function *member = &functions[members[i]];
        for (size_t call = member->first_call; call < member->end_call; call++)
            if (functions[search->calls[call].callee].component == member->component)
                *pk_vector_add(inner) =
                    (struct pk_sort_key){~search->calls[call].weight, 0, (uint32_t)call};
    }
    pk_sort_keys(inner->items, inner->count);
    for (size_t i = 0; i < inner->count; i++) {
        const struct pk_weighted_call *call = &search->calls[inner->items[i].index];
        pk_name caller = leader_of(functions, call->caller);
        pk_name callee = leader_of(functions, call->callee);
        if (caller == callee)
            continue;
        functions[callee].leader = caller;
        functions[call->callee].kept_callers++;
        search->is_kept[inner->items[i].index] = true;
    }
}

/* Puts the MEMBERS of a component in bottom-up order. The array serves as the queue. */
static void sort_component(struct search *search, pk_name *members, size_t count)
{
    key_vector inner = {0};
    keep_heaviest_calls(search, members, count, &inner);
    size_t queued = 0;
    for (size_t i = 0; i < inner.count; i++) {
        pk_name name = search->calls[inner.items[i].index].caller;
        struct function *caller = &search->functions[name];
        if (!caller->kept_callers && !caller->is_queued)
            members[queued++] = name;
        caller->is_queued = true;
    }
    for (size_t i = 0; i < queued; i++) {
        const struct function *caller = &search->functions[members[i]];
        for (size_t call = caller->first_call; call < caller->end_call; call++)
            if (search->is_kept[call] &&
                --search->functions[search->calls[call].callee].kept_callers == 0)
                members[queued++] = search->calls[call].callee;
    }
    assert(queued == count);
    reverse(members, count);
    pk_vector_fini(&inner);
}

/* ROOT was visited first of its component, so the other members lie above it on the stack. */
static void finish_component(struct search *search, pk_name root)
{
    size_t first = search->bottom_up.count;
    search->components++;
    for (pk_name member = PK_NONE; member != root;) {
        member = search->unfinished.items[--search->unfinished.count];
        search->functions[member].component = search->components;
        *pk_vector_add(&search->bottom_up) = member;
    }
    if (search->sorts_components && search->bottom_up.count - first > 1)
        sort_component(search, &search->bottom_up.items[first], search->bottom_up.count - first);
}

static void visit(struct search *search, pk_name name)
{
    search->functions[name].number = search->functions[name].lowest = ++search->visited;
    *pk_vector_add(&search->path) = name;
    *pk_vector_add(&search->unfinished) = name;
}

/* A call is looked at again when the search comes back from its callee. */
static void search_from(struct search *search, pk_name start)
{
    visit(search, start);
    while (search->path.count) {
        pk_name name = *pk_vector_last(&search->path);
        struct function *function = &search->functions[name];
        if (function->next_call == function->end_call) {
            search->path.count--;
            if (function->lowest == function->number)
                finish_component(search, name);
            continue;
        }
        pk_name callee = search->calls[function->next_call].callee;
        if (!search->functions[callee].number) {
            visit(search, callee);
            continue;
        }
        if (!search->functions[callee].component)
            function->lowest = PK_MIN(function->lowest, search->functions[callee].lowest);
        function->next_call++;
    }
}

pk_name *pk_order_top_down(struct pk_weighted_calls calls, bool sorts_components)
{
    struct search search = {calls.items, pk_alloc(calls.function_count, sizeof(struct function)),
                            pk_alloc_zeroed(calls.count, sizeof(bool)),
                            .sorts_components = sorts_components};
    size_t end = 0;
    for (pk_name name = 0; name < calls.function_count; name++) {
        size_t first = end;
        while (end < calls.count && calls.items[end].caller == name)
            end++;
        search.functions[name] = (struct function){first, first, end, .leader = name};
    }
    assert(end == calls.count);
    for (pk_name name = 0; name < calls.function_count; name++)
        if (!search.functions[name].number)
            search_from(&search, name);
    reverse(search.bottom_up.items, search.bottom_up.count);
    free(search.functions);
    free(search.is_kept);
    pk_vector_fini(&search.path);
    pk_vector_fini(&search.unfinished);
    return search.bottom_up.items;
}
