#include "cli/suggestion.h"

enum { LONGEST_WORD = 64 };

/* The Levenshtein distance, computed a row at a time. B has at most LONGEST_WORD bytes. */
static size_t edit_distance(struct pk_text a, struct pk_text b)
{
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.length; j++) {
            size_t replaced = diagonal + (a.start[i] != b.start[j]);
            diagonal = row[j + 1];
            row[j + 1] = PK_MIN(replaced, PK_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.length];
}

void pk_suggestion_consider(struct pk_suggestion *suggestion, const char *word)
{
    if (suggestion->typed.length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(pk_text_of(word), suggestion->typed);
    if (suggestion->typed.length >= 3 &&
        strncmp(word, suggestion->typed.start, suggestion->typed.length) == 0)
        distance = 1;
    if (distance <= 2 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}
