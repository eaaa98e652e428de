#include "pattern/guesses.h"

#include <ctype.h>

#include "names/canonical.h"
#include "names/demangle.h"
#include "names/local_name.h"
#include "names/short_name.h"
#include "names/spelling.h"

/* From the closest. */
enum likeness { SAME_NAME, SAME_BUT_FOR_SUFFIX, SAME_SHORT_NAME, SAME_LAST_SCOPES, UNLIKE };

struct typed_name {
    struct pk_text text, stem; /* with and without a suffix */
    uint64_t md5, stem_md5;
    struct pk_short_name short_name;
    struct pk_text identifier; /* that a mangled name of it must contain; may be empty */
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static struct pk_text first_identifier(struct pk_text own_name)
{
    size_t length = 0;
    while (length < own_name.length && is_word_character(own_name.start[length]))
        length++;
    struct pk_text word = {own_name.start, length};
    return pk_text_equal(word, pk_text_of("operator")) ? pk_text_of("") : word;
}

static struct typed_name typed_name_of(struct pk_text text)
{
    const char *clone = pk_text_find(text, " [clone ");
    struct typed_name typed = {
        text, clone ? pk_text_between(text.start, clone) : pk_name_without_suffix(text),
        .md5 = pk_md5(text)};
    typed.stem_md5 = pk_md5(typed.stem);
    char *symbol = pk_copy_string(text.start, text.length);
    if (pk_text_starts_with(text, "_Z") || pk_text_starts_with(text, "_R"))
        pk_shorten(&typed.short_name, pk_text_of(symbol));
    else
        pk_shorten_demangled(&typed.short_name, typed.stem);
    free(symbol);

    /* A return type ends at the last blank, but "operator new" has one too. */
    struct pk_text name = pk_buffer_text(&typed.short_name.text);
    const char *blank = memrchr(name.start, ' ', name.length);
    if (blank && !pk_text_find(name, "operator ") && !pk_text_find(name, "<") &&
        !pk_text_find(name, "(anonymous")) {
        char *rest = pk_copy_string(blank + 1, (size_t)(pk_text_end(name) - blank - 1));
        pk_shorten_demangled(&typed.short_name, pk_text_of(rest));
        free(rest);
    }
    return typed;
}

static enum likeness compare_demangled(const struct typed_name *typed, struct pk_text symbol)
{
    char *demangled = pk_demangle(symbol.start);
    struct pk_text text = pk_text_of(demangled ? demangled : "");
    const char *clone = pk_text_find(text, " [clone ");
    enum likeness likeness = UNLIKE;
    if (pk_text_equal(text, typed->text))
        likeness = SAME_NAME;
    else if (pk_text_equal(clone ? pk_text_between(text.start, clone) : text, typed->stem))
        likeness = SAME_BUT_FOR_SUFFIX;
    free(demangled);
    return likeness;
}

static enum likeness compare(const struct typed_name *typed, const struct pk_names *names,
                             pk_name name, struct pk_short_name *scratch)
{
    struct pk_text symbol = pk_name_text(names, name);
    if (pk_text_equal(symbol, typed->text))
        return SAME_NAME;
    if (pk_name_is_hash(names, name)) {
        uint64_t md5 = pk_name_md5(names, name);
        return md5 == typed->md5        ? SAME_NAME
               : md5 == typed->stem_md5 ? SAME_BUT_FOR_SUFFIX
                                        : UNLIKE;
    }
    if (pk_text_has_prefix(symbol, typed->stem) &&
        pk_text_equal(pk_name_without_suffix(symbol), typed->stem))
        return SAME_BUT_FOR_SUFFIX;
    if (!memmem(symbol.start, symbol.length, typed->identifier.start, typed->identifier.length))
        return UNLIKE;

    pk_shorten(scratch, symbol);
    struct pk_text wanted = pk_buffer_text(&typed->short_name.text);
    if (!pk_text_equal(pk_short_name_within(scratch, wanted.length), wanted))
        return UNLIKE;
    if (scratch->text.size > wanted.length)
        return SAME_LAST_SCOPES;
    enum likeness demangled = compare_demangled(typed, symbol);
    return PK_MIN(demangled, SAME_SHORT_NAME);
}

void pk_guess_names(pk_strings *guesses, const struct pk_names *names, struct pk_text text)
{
    struct typed_name typed = typed_name_of(text);
    typed.identifier = first_identifier(pk_own_name(&typed.short_name));
    struct pk_short_name scratch = {0};
    struct pk_names seen = {0}; /* NAMES may have one twice */
    size_t first = guesses->count;
    enum likeness closest = SAME_LAST_SCOPES;
    for (pk_name name = 0; typed.short_name.text.size && name < pk_names_count(names); name++) {
        enum likeness likeness = compare(&typed, names, name, &scratch);
        if (likeness < closest) {
            closest = likeness;
            guesses->count = first;
        }
        if (likeness != closest)
            continue;
        size_t known = pk_names_count(&seen);
        if (pk_names_intern_verbatim(&seen, pk_name_text(names, name)) == known)
            *pk_vector_add(guesses) = pk_name_text(names, name).start;
    }
    pk_names_fini(&seen);
    pk_short_name_fini(&scratch);
    pk_short_name_fini(&typed.short_name);
}

/* Without template arguments, and with underscores where Cargo's name of a crate has hyphens. */
static void put_last_scope(struct pk_buffer *out, struct pk_text typed)
{
    struct pk_short_name name = {0};
    pk_shorten_demangled(&name, typed);
    struct pk_text last = pk_own_name(&name);
    for (size_t i = 0; i < last.length; i++)
        pk_put_char(out, (char)(last.start[i] == '-' ? '_' : last.start[i]));
    pk_short_name_fini(&name);
}

void pk_guess_namespaces(struct pk_names *guesses, const struct pk_names *names,
                         struct pk_text typed)
{
    enum { MAX_GUESSES = 32 };
    struct pk_buffer needle = {0}, qualified = {0};
    pk_put_string(&needle, "::");
    put_last_scope(&needle, typed);
    pk_put_string(&needle, "::");
    const size_t separator = strlen("::");
    for (pk_name name = 0; name < pk_names_count(names) && pk_names_count(guesses) < MAX_GUESSES;
         name++) {
        qualified.size = 0;
        pk_put_string(&qualified, "::");
        pk_put_qualified_name(&qualified, pk_name_without_file(pk_name_text(names, name)),
                              SIZE_MAX);
        const char *found = memmem(qualified.data, qualified.size, needle.data, needle.size);
        if (found)
            pk_names_intern_verbatim(guesses, pk_text_between(qualified.data + separator,
                                                              found + needle.size - separator));
    }
    pk_buffer_fini(&qualified);
    pk_buffer_fini(&needle);
}

bool pk_put_with_brackets(struct pk_buffer *out, struct pk_text typed, bool is_regex)
{
    const char *start = typed.start, *end = pk_text_end(typed);
    if (!pk_text_find(typed, PK_FRAME_SEPARATOR))
        return false;
    pk_put_string(out, !is_regex ? "[" : pk_scan_literal(&start, end, "^") ? "^\\[" : "");
    bool is_anchored = is_regex && pk_text_ends_with(typed, "$");
    pk_put_text(out, pk_text_between(start, end - is_anchored));
    pk_put_string(out, !is_regex ? "]" : is_anchored ? "\\]$" : "");
    return out->size > typed.length;
}

void pk_put_with_separators(struct pk_buffer *out, struct pk_text typed)
{
    const char *at = typed.start, *end = pk_text_end(typed);
    for (const char *sign; (sign = memchr(at, '@', (size_t)(end - at)));) {
        pk_put_text(out, pk_text_trim(pk_text_between(at, sign)));
        at = sign + 1;
        pk_put_string(out,
                      pk_scan_literal(&at, end, "@") ? PK_TARGET_SEPARATOR : PK_FRAME_SEPARATOR);
    }
    pk_put_text(out, pk_text_trim(pk_text_between(at, end)));
}

static void put_escaped(struct pk_buffer *regex, struct pk_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (ispunct((unsigned char)text.start[i]) && !pk_is_one_of(text.start[i], "_:@"))
            pk_put_char(regex, '\\');
        pk_put_char(regex, text.start[i]);
    }
}

bool pk_put_glob_as_regex(struct pk_buffer *regex, struct pk_text typed)
{
    if (!pk_text_find(typed, "*") || pk_text_find(typed, ".*"))
        return false;
    const char *at = typed.start, *end = pk_text_end(typed);
    pk_put_char(regex, '^');
    for (const char *star; (star = memchr(at, '*', (size_t)(end - at))); at = star + 1) {
        put_escaped(regex, pk_text_between(at, star));
        pk_put_string(regex, ".*");
    }
    put_escaped(regex, pk_text_between(at, end));
    pk_put_char(regex, '$');
    return true;
}

struct typed_frame {
    struct pk_text name;
    bool has_line;
    uint32_t line;
};

typedef PK_VECTOR(struct typed_frame) typed_frames;

static size_t count_of(struct pk_text text, char c)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.start[i] == c;
    return count;
}

/* Returns whether the frame has a column too, as in a remark. */
static bool add_frame(typed_frames *frames, struct pk_text text)
{
    struct typed_frame frame = {.name = text};
    pk_loc loc = 0, line = 0;
    frame.has_line = pk_split_loc(&frame.name, &loc);
    bool has_column = frame.has_line && pk_split_loc(&frame.name, &line);
    frame.line = pk_loc_offset(has_column ? line : loc);
    if (pk_text_ends_with(frame.name, ":*"))
        frame.name.length -= strlen(":*");
    if (pk_text_ends_with(frame.name, "]") && count_of(frame.name, ']') > count_of(frame.name, '['))
        frame.name.length--;
    *pk_vector_add(frames) = frame;
    return has_column;
}

/* Lists the frames of TEXT as they were typed. Returns whether they are those of a remark. */
static bool split_frames(typed_frames *frames, struct pk_text text)
{
    const char *at = text.start, *end = pk_text_end(text) - pk_text_ends_with(text, ";");
    pk_scan_literal(&at, end, "at ");
    pk_scan_literal(&at, end, "callsite ");
    pk_scan_literal(&at, end, "[");
    bool is_remark = false;
    for (const char *sign; (sign = memchr(at, '@', (size_t)(end - at)));) {
        is_remark |= add_frame(frames, pk_text_trim(pk_text_between(at, sign)));
        at = sign + 1;
        pk_scan_literal(&at, end, "@");
    }
    is_remark |= add_frame(frames, pk_text_trim(pk_text_between(at, end)));
    return is_remark;
}

static bool put_names(struct pk_buffer *regex, const struct pk_names *names, struct pk_text typed)
{
    enum { MAX_BYTES = 8000 }; /* PCRE2 limits the size of a compiled expression */
    pk_strings guesses = {0};
    pk_guess_names(&guesses, names, typed);
    size_t start = regex->size, count = guesses.count;
    for (size_t i = 0; i < count && regex->size - start < MAX_BYTES; i++) {
        pk_put_string(regex, i ? "|" : "(?:");
        put_escaped(regex, pk_text_of(guesses.items[i]));
    }
    pk_put_string(regex, ")\\]?");
    pk_vector_fini(&guesses);
    return count > 0;
}

size_t pk_guess_path(struct pk_buffer *regex, const struct pk_names *names, struct pk_text typed,
                     enum pk_path_reading reading)
{
    enum { MAX_FRAMES = 64 };
    typed_frames frames = {0};
    bool leaf_first = split_frames(&frames, typed) != (reading == PK_IN_REVERSE);
    bool found = frames.count <= MAX_FRAMES &&
                 (frames.count > 1 || frames.items->has_line || pk_text_starts_with(typed, "["));
    pk_put_string(regex, "(?:^\\[?| @ )");
    for (size_t i = 0; found && i < frames.count; i++) {
        const struct typed_frame *frame = &frames.items[leaf_first ? frames.count - 1 - i : i];
        bool is_last = i + 1 == frames.count;
        found = put_names(regex, names, frame->name);
        if (is_last && !frame->has_line)
            break;
        if (frame->has_line && (reading == PK_WITH_TYPED_LINES || is_last))
            pk_put_format(regex, ":%" PRIu32 "(?:\\.\\d+)?", frame->line);
        else
            pk_put_string(regex, ":[\\d.]+");
        pk_put_string(regex, is_last ? "(?: @ | @@ )[^@]+" : "(?: @ | @@ )");
    }
    pk_put_char(regex, '$');
    size_t count = found ? frames.count + pk_vector_last(&frames)->has_line : 0;
    pk_vector_fini(&frames);
    return count;
}

void pk_put_last_frames(struct pk_buffer *out, struct pk_text path, size_t count)
{
    bool is_in_brackets = pk_text_starts_with(path, "[");
    path = pk_text_between(path.start + is_in_brackets, pk_text_end(path));
    size_t left = 1;
    for (struct pk_text rest = path; pk_next_frame_text(&rest).has_callee;)
        left++;
    for (; left; left--) {
        struct pk_text name = pk_next_frame_text(&path).name;
        struct pk_text joint = pk_text_between(pk_text_end(name), path.start);
        bool closes = is_in_brackets && pk_text_ends_with(name, "]");
        name.length -= closes;
        is_in_brackets &= !closes;
        if (left <= count) {
            pk_put_text(out, name);
            pk_put_text(out, joint);
        }
    }
}
