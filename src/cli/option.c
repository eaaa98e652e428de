#include "cli/option.h"

#include "kind/options.h"
#include "load/sources.h"

bool pk_option_needs_value(const struct pk_option *option)
{
    switch (option->type) {
    case PK_OPTION_FLAG:
    case PK_OPTION_SWITCH:
    case PK_OPTION_CONSTANT:
    case PK_OPTION_OPTIONAL_NUMBER:
    case PK_OPTION_OPERANDS:
    case PK_OPTION_IGNORED_FLAG:
    case PK_OPTION_UNSUPPORTED:
        return false;
    default:
        return true;
    }
}

static bool sets_sources(const struct pk_option *option)
{
    return option->type == PK_OPTION_INPUT || option->type == PK_OPTION_WEIGHTED_INPUT;
}

bool pk_option_repeats(const struct pk_option *option)
{
    return option->type == PK_OPTION_LIST || sets_sources(option);
}

void pk_option_release(struct pk_bound_option bound)
{
    if (bound.option->type == PK_OPTION_LIST || bound.option->type == PK_OPTION_OPERANDS)
        pk_vector_fini((pk_strings *)bound.field);
    else if (sets_sources(bound.option))
        pk_sources_fini(bound.field);
}

void pk_put_option_value(struct pk_buffer *out, const struct pk_option *option)
{
    if (!option->choices)
        pk_put_string(out, option->value_name ? option->value_name : "VALUE");
    for (const struct pk_choice *choice = option->choices; choice && choice->word; choice++)
        pk_put_format(out, "%s%s", choice == option->choices ? "" : "|", choice->word);
}

static const struct pk_choice *find_choice(const struct pk_choice *choices, const char *word)
{
    for (; choices->word; choices++)
        if (strcmp(choices->word, word) == 0)
            return choices;
    return NULL;
}

static const struct pk_choice TRUTH_VALUES[] = {
    {.word = "true", true},   {.word = "True", true},   {.word = "TRUE", true},
    {.word = "1", true},      {.word = "false", false}, {.word = "False", false},
    {.word = "FALSE", false}, {.word = "0", false},     {0},
};

struct setting {
    struct pk_buffer expected; /* empty unless the value was wrong */
    bool is_off;               /* the option was turned off, and so asks for nothing */
    unsigned needs;
};

static void restore_default(struct pk_bound_option bound)
{
    memcpy(bound.field, bound.default_value, bound.option->size);
}

static void set_switch(struct pk_bound_option bound, const char *value, struct setting *setting)
{
    const struct pk_choice *truth = find_choice(TRUTH_VALUES, value ? value : "true");
    if (!truth) {
        pk_put_string(&setting->expected, "true or false");
    } else if (bound.option->type == PK_OPTION_FLAG) {
        *(bool *)bound.field = truth->value;
        setting->is_off = !truth->value && !*(const bool *)bound.default_value;
    } else if (bound.option->type == PK_OPTION_SWITCH) {
        *(enum pk_switch *)bound.field = truth->value ? PK_SWITCHED_ON : PK_SWITCHED_OFF;
        setting->is_off = !truth->value;
    } else if (truth->value) {
        *(int *)bound.field = bound.option->constant;
    } else {
        if (*(int *)bound.field == bound.option->constant)
            restore_default(bound);
        if (*(int *)bound.field == bound.option->constant) /* it is on by default */
            *(int *)bound.field = 0;
        setting->is_off = true;
    }
}

static void set_number(struct pk_bound_option bound, const char *value, struct setting *setting)
{
    const struct pk_option *option = bound.option;
    uint64_t number;
    if (pk_text_to_u64(pk_text_of(value), &number) && number >= option->least &&
        (!option->most || number <= option->most)) {
        *(uint64_t *)bound.field = number;
        return;
    }
    pk_put_string(&setting->expected, "a whole number");
    if (option->least)
        pk_put_format(&setting->expected, ", %" PRIu64 " or more", option->least);
    if (option->most)
        pk_put_format(&setting->expected, " up to %" PRIu64, option->most);
}

static void set_optional_number(struct pk_bound_option bound, const char *value,
                                struct setting *setting)
{
    if (!value || strcmp(value, "true") == 0) {
        *(uint64_t *)bound.field = (uint64_t)bound.option->constant;
    } else if (strcmp(value, "false") == 0) {
        restore_default(bound);
        setting->is_off = true;
    } else {
        set_number(bound, value, setting);
    }
}

static void set_percent(struct pk_bound_option bound, const char *value, struct setting *setting)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        pk_put_string(&setting->expected, "a percentage from 0 to 100");
    else
        *(double *)bound.field = percent;
}

static void set_choice(struct pk_bound_option bound, const char *value, struct setting *setting)
{
    const struct pk_choice *choice = find_choice(bound.option->choices, value);
    if (!choice) {
        pk_put_option_value(&setting->expected, bound.option);
        return;
    }
    *(int *)bound.field = choice->value;
    setting->needs = choice->needs;
}

static struct pk_error *add_weighted_input(pk_sources *sources, const char *value)
{
    struct pk_ratio weight;
    const char *path;
    PK_TRY(pk_parse_weighted_input(value, &weight, &path));
    pk_sources_add(sources, path, weight);
    return NULL;
}

static struct pk_error *set_field(struct pk_bound_option bound, const char *value,
                                  struct setting *setting)
{
    const char *expected;
    switch (bound.option->type) {
    case PK_OPTION_FLAG:
    case PK_OPTION_SWITCH:
    case PK_OPTION_CONSTANT:
        set_switch(bound, value, setting);
        break;
    case PK_OPTION_STRING:
        *(const char **)bound.field = value;
        break;
    case PK_OPTION_LIST:
        *pk_vector_add((pk_strings *)bound.field) = value;
        break;
    case PK_OPTION_OPERANDS:
        if (value)
            *pk_vector_add((pk_strings *)bound.field) = value;
        break;
    case PK_OPTION_INPUT:
        pk_sources_add(bound.field, value, PK_RATIO_ONE);
        break;
    case PK_OPTION_WEIGHTED_INPUT:
        return add_weighted_input(bound.field, value);
    case PK_OPTION_NUMBER:
        set_number(bound, value, setting);
        break;
    case PK_OPTION_OPTIONAL_NUMBER:
        set_optional_number(bound, value, setting);
        break;
    case PK_OPTION_PERCENT:
        set_percent(bound, value, setting);
        break;
    case PK_OPTION_CHOICE:
        set_choice(bound, value, setting);
        break;
    case PK_OPTION_CUSTOM:
        if ((expected = bound.option->parse(value, bound.field)))
            pk_put_string(&setting->expected, expected);
        break;
    case PK_OPTION_IGNORED_FLAG:
    case PK_OPTION_IGNORED_VALUE:
        break;
    case PK_OPTION_UNSUPPORTED:
        return pk_fail("--%s is not supported: %s", bound.option->name, bound.option->refusal);
    }
    return NULL;
}

/* An option that a later one overrides is no longer given, so that nothing warns of it. */
static void note_given(pk_given_options *given, struct pk_bound_option bound,
                       const struct setting *setting)
{
    const struct pk_option *option = bound.option;
    const void *field = option->size ? bound.field : (const void *)option;
    size_t kept = 0;
    for (size_t i = 0; i < given->count; i++) {
        struct pk_given_option earlier = given->items[i];
        if (earlier.field != field || (setting->is_off && earlier.name != option->name))
            given->items[kept++] = earlier;
    }
    given->count = kept;
    struct pk_given_option now = {option->name, option->applies_to, field};
    now.applies_to.needs |= setting->needs;
    if (!setting->is_off)
        *pk_vector_add(given) = now;
}

struct pk_error *pk_option_set(struct pk_bound_option bound, const char *value,
                               pk_given_options *given)
{
    const struct pk_option *option = bound.option;
    struct setting setting = {0};
    struct pk_error *error;
    if (!value && pk_option_needs_value(option)) {
        pk_put_option_value(&setting.expected, option);
        error = pk_usage_error("--%s needs a value: %s", option->name,
                               pk_buffer_string(&setting.expected));
    } else if (!(error = set_field(bound, value, &setting)) && setting.expected.size) {
        error = pk_usage_error("--%s takes %s, not '%s'", option->name,
                               pk_buffer_string(&setting.expected), value);
    }
    if (!error)
        note_given(given, bound, &setting);
    pk_buffer_fini(&setting.expected);
    return error;
}
