#include "bolt/events.h"

#include "base/sort.h"
#include "base/vector.h"

static struct pk_text without_colon(struct pk_text word)
{
    word.length -= pk_text_ends_with(word, ":");
    return word;
}

static struct pk_text event_of(struct pk_text word)
{
    word = without_colon(word);
    const char *slash =
        pk_text_starts_with(word, "cpu_") ? memchr(word.start, '/', word.length) : NULL;
    return slash ? pk_text_between(slash + 1, pk_text_end(word)) : word;
}

static bool has_event(struct pk_text list, struct pk_text event)
{
    for (struct pk_text word; pk_next_word(&list, &word);)
        if (pk_text_equal(event_of(word), event))
            return true;
    return false;
}

bool pk_events_include(struct pk_text list, struct pk_text part)
{
    if (pk_text_equal(list, part))
        return true;
    for (struct pk_text word; pk_next_word(&part, &word);)
        if (!has_event(list, event_of(word)))
            return false;
    return true;
}

struct pk_text pk_only_event(struct pk_text list)
{
    struct pk_text first;
    pk_next_word(&list, &first);
    return pk_events_include(first, list) ? event_of(first) : pk_text_of("");
}

PK_ORDER(by_name, struct pk_text, pk_text_compare(without_colon(*a), without_colon(*b)));

PK_ORDER(longer_first, struct pk_text, PK_FALLING(length));

/* Lists that differ at all are sorted, and the spelling with a colon wins. */
void pk_join_events(char **list, struct pk_text more)
{
    if (!*list)
        *list = pk_copy_string(more.start, more.length);
    struct pk_text own = pk_text_of(*list);
    if (pk_text_equal(own, more))
        return;
    PK_VECTOR(struct pk_text) words = {0};
    for (struct pk_text word; pk_next_word(&own, &word) || pk_next_word(&more, &word);)
        *pk_vector_add(&words) = word;
    pk_sort(words.items, words.count, sizeof *words.items, longer_first);
    words.count = pk_sort_distinct(words.items, words.count, sizeof *words.items, by_name);
    struct pk_buffer joined = {0};
    for (size_t i = 0; i < words.count; i++) {
        pk_put_repeated(&joined, ' ', i > 0);
        pk_put_text(&joined, words.items[i]);
    }
    pk_vector_fini(&words);
    free(*list);
    *list = pk_buffer_string(&joined);
}
