/*
 * A recipe's grammar is flat, so libyaml's events are taken one at a time, and the first that does
 * not fit is an error. That bounds nesting; aliases, which could multiply a value, are refused.
 */
#include "cli/recipe.h"

#include <glob.h>
#include <unistd.h>
#include <yaml.h>

struct recipe {
    struct pk_parser *parser;
    pk_sources *inputs;
    struct pk_text folder; /* with its slash, or empty */
    struct pk_buffer contents;
    yaml_parser_t yaml;
    yaml_event_t event;
    size_t line;
    pk_strings seen_keys;
};

/* libyaml places a bad byte by its offset alone. */
static size_t line_of_problem(const struct recipe *recipe)
{
    if (recipe->yaml.error != YAML_READER_ERROR)
        return recipe->yaml.problem_mark.line + 1;
    size_t line = 1;
    for (size_t i = 0; i < PK_MIN(recipe->yaml.problem_offset, recipe->contents.size); i++)
        line += recipe->contents.data[i] == '\n';
    return line;
}

/* NULL unless the event has a tag other than YAML's own, such as !!str, which change nothing. */
static const char *foreign_tag(const yaml_event_t *event)
{
    const yaml_char_t *tag =
        event->type == YAML_SCALAR_EVENT           ? event->data.scalar.tag
        : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.tag
        : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.tag
                                                   : NULL;
    static const char *const harmless[] = {YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG,
                                           YAML_BOOL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};
    for (size_t i = 0; tag && i < PK_COUNT(harmless); i++)
        if (strcmp((const char *)tag, harmless[i]) == 0)
            return NULL;
    return (const char *)tag;
}

static struct pk_error *advance(struct recipe *recipe)
{
    yaml_event_delete(&recipe->event);
    if (!yaml_parser_parse(&recipe->yaml, &recipe->event)) {
        recipe->line = line_of_problem(recipe);
        if (recipe->yaml.error == YAML_MEMORY_ERROR)
            pk_out_of_memory();
        bool at_tab =
            recipe->yaml.error == YAML_SCANNER_ERROR && *recipe->yaml.buffer.pointer == '\t';
        return pk_usage_error("not valid YAML: %s",
                              at_tab ? "a tab; indent with spaces" : recipe->yaml.problem);
    }
    recipe->line = recipe->event.start_mark.line + 1;
    if (recipe->event.type == YAML_ALIAS_EVENT)
        return pk_usage_error("a recipe cannot use aliases; write the value out");
    const char *tag = foreign_tag(&recipe->event);
    if (tag)
        return pk_usage_error("YAML takes '%s' for a tag; quote a value that starts with '!'", tag);
    return NULL;
}

static bool is_plain(const struct recipe *recipe, const char *const *words)
{
    const yaml_event_t *event = &recipe->event;
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;
    while (*words && strcasecmp(*words, (const char *)event->data.scalar.value) != 0)
        words++;
    return *words;
}

static const char *const NOTHING[] = {"", "~", "null", NULL};
static const char *const YES[] = {"true", "yes", "on", NULL};
static const char *const NO[] = {"false", "no", "off", NULL};

/* The current event as the value of KEY. */
static struct pk_error *take_scalar(struct recipe *recipe, const char *key, const char **value)
{
    const yaml_event_t *event = &recipe->event;
    *value = "";
    if (event->type != YAML_SCALAR_EVENT)
        return pk_usage_error("%s takes a single value here, not a list or a map; quote a pattern "
                              "that starts with '['",
                              key);
    if (is_plain(recipe, NOTHING))
        return pk_usage_error("%s needs a value", key);
    struct pk_text text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    *value = pk_arena_string(&recipe->parser->arena, text.start, text.length);
    return strlen(*value) == text.length ? NULL : pk_usage_error("%s holds a NUL", key);
}

/* PATH as seen from the recipe's folder. */
static const char *beside_recipe(struct recipe *recipe, const char *path)
{
    if (path[0] == '/' || strcmp(path, "-") == 0)
        return path;
    struct pk_buffer joined = {0};
    pk_put_text(&joined, recipe->folder);
    pk_put_string(&joined, path);
    const char *kept =
        pk_arena_string(&recipe->parser->arena, pk_buffer_string(&joined), joined.size);
    pk_buffer_fini(&joined);
    return kept;
}

static struct pk_error *add_weighted_input(struct recipe *recipe, const char *value)
{
    struct pk_ratio weight;
    const char *path;
    PK_TRY(pk_parse_weighted_input(value, &weight, &path));
    pk_sources_add(recipe->inputs, beside_recipe(recipe, path), weight);
    return NULL;
}

static struct pk_error *set_option(struct recipe *recipe, struct pk_bound_option found)
{
    const struct pk_option *option = found.option;
    bool is_switch = !pk_option_needs_value(option);
    if (is_switch && (is_plain(recipe, YES) || is_plain(recipe, NO)))
        return pk_parser_set(recipe->parser, found, is_plain(recipe, YES) ? "true" : "false");
    const char *value;
    PK_TRY(take_scalar(recipe, option->name, &value));
    if (is_switch && option->type != PK_OPTION_OPTIONAL_NUMBER)
        return pk_usage_error("%s takes true or false, not '%s'", option->name, value);
    if (option->type == PK_OPTION_WEIGHTED_INPUT)
        return add_weighted_input(recipe, value);
    return pk_parser_set(recipe->parser, found,
                         option->is_path ? beside_recipe(recipe, value) : value);
}

/* PATTERN is a path, or a glob unless a file has that very name. */
static struct pk_error *add_inputs(struct recipe *recipe, struct pk_ratio weight,
                                   const char *pattern)
{
    const char *path = beside_recipe(recipe, pattern);
    if (!strpbrk(pattern, "*?[") || access(path, F_OK) == 0) {
        pk_sources_add(recipe->inputs, path, weight);
        return NULL;
    }
    struct pk_buffer escaped = {0};
    for (size_t i = 0; pattern[0] != '/' && i < recipe->folder.length; i++)
        pk_put_format(&escaped, pk_is_one_of(path[i], "*?[\\") ? "\\%c" : "%c", path[i]);
    pk_put_string(&escaped, pattern);
    glob_t matches = {0};
    struct pk_error *error = NULL;
    if (glob(pk_buffer_string(&escaped), 0, NULL, &matches) != 0)
        error = pk_fail("no file matches '%s'", path);
    for (size_t i = 0; i < matches.gl_pathc && !error; i++) {
        pk_sources_add(recipe->inputs, matches.gl_pathv[i], weight);
        pk_vector_last(recipe->inputs)->is_found = true;
    }
    globfree(&matches);
    pk_buffer_fini(&escaped);
    return error;
}

/* A path, or a map of "path" and "weight". */
static struct pk_error *read_input(struct recipe *recipe)
{
    const char *path = NULL, *weight = NULL, *key;
    struct pk_ratio ratio = PK_RATIO_ONE;
    size_t first_line = recipe->line;
    if (recipe->event.type != YAML_MAPPING_START_EVENT) {
        PK_TRY(take_scalar(recipe, "an input", &path));
        return add_inputs(recipe, PK_RATIO_ONE, path);
    }
    for (;;) {
        PK_TRY(advance(recipe));
        if (recipe->event.type == YAML_MAPPING_END_EVENT)
            break;
        PK_TRY(take_scalar(recipe, "a key", &key));
        bool is_weight = strcmp(key, "weight") == 0;
        if (!is_weight && strcmp(key, "path") != 0)
            return pk_usage_error("unknown key '%s'; an input has a path and a weight", key);
        const char **value = is_weight ? &weight : &path;
        if (*value)
            return pk_usage_error("an input has two of '%s'; start each with '-'", key);
        PK_TRY(advance(recipe));
        PK_TRY(take_scalar(recipe, key, value));
        if (is_weight && !pk_weight_parse(pk_text_of(weight), &ratio))
            return pk_usage_error("weight takes a positive number, not '%s'", weight);
    }
    recipe->line = first_line;
    return path ? add_inputs(recipe, ratio, path) : pk_usage_error("an input needs a path");
}

static struct pk_error *read_entry(struct recipe *recipe)
{
    const char *key;
    PK_TRY(take_scalar(recipe, "a key", &key));
    bool is_inputs = strcmp(key, "inputs") == 0;
    struct pk_bound_option found = {0};
    if (!is_inputs)
        PK_TRY(pk_parser_find(recipe->parser, pk_text_of(key), "", &found));
    if (strcmp(key, "recipe") == 0)
        return pk_usage_error("a recipe cannot name another");
    for (size_t i = 0; i < recipe->seen_keys.count; i++)
        if (strcmp(recipe->seen_keys.items[i], key) == 0)
            return pk_usage_error("the key '%s' is here twice; give it a list", key);
    *pk_vector_add(&recipe->seen_keys) = key;

    PK_TRY(advance(recipe));
    bool is_list = recipe->event.type == YAML_SEQUENCE_START_EVENT &&
                   (is_inputs || pk_option_repeats(found.option));
    do {
        if (is_list)
            PK_TRY(advance(recipe));
        if (recipe->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        PK_TRY(is_inputs ? read_input(recipe) : set_option(recipe, found));
    } while (is_list);
    return NULL;
}

static struct pk_error *read_stream(struct recipe *recipe)
{
    do
        PK_TRY(advance(recipe));
    while (recipe->event.type == YAML_STREAM_START_EVENT ||
           recipe->event.type == YAML_DOCUMENT_START_EVENT);
    if (recipe->event.type != YAML_MAPPING_START_EVENT)
        return pk_usage_error("a recipe is a map of options, such as 'inputs: [a.afdo, b.afdo]'");
    for (;;) {
        PK_TRY(advance(recipe));
        if (recipe->event.type == YAML_MAPPING_END_EVENT)
            break;
        PK_TRY(read_entry(recipe));
    }
    PK_TRY(advance(recipe));
    PK_TRY(advance(recipe));
    return recipe->event.type == YAML_STREAM_END_EVENT
               ? NULL
               : pk_usage_error("a recipe is one YAML document");
}

struct pk_error *pk_read_recipe(struct pk_parser *parser, struct pk_input *input,
                                pk_sources *inputs)
{
    const char *slash = input->is_regular || input->decompressor ? strrchr(input->path, '/') : NULL;
    struct recipe recipe = {
        parser, inputs, pk_text_between(input->path, slash ? slash + 1 : input->path), .line = 1};
    struct pk_error *error = pk_input_read_all(input, &recipe.contents);
    if (!error) {
        if (!yaml_parser_initialize(&recipe.yaml))
            pk_out_of_memory();
        yaml_parser_set_input_string(&recipe.yaml, (unsigned char *)recipe.contents.data,
                                     recipe.contents.size);
        error = read_stream(&recipe);
        error = pk_error_at(error, "%s:%zu", input->path, recipe.line);
        yaml_event_delete(&recipe.event);
        yaml_parser_delete(&recipe.yaml);
    }
    pk_vector_fini(&recipe.seen_keys);
    pk_buffer_fini(&recipe.contents);
    return error;
}
