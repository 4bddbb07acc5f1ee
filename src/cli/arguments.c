#include "cli/arguments.h"
#include "base/text.h"
#include <ctype.h>
#include <getopt.h>
#include <string.h>

enum {
    OPERAND = 1, /* What getopt_long gives for a word that is no option. */
    FIRST_OPTION = 256,
};

typedef struct given_value {
    const char *option;
    const ts_node *value;
} given_value;

struct ts_given_options {
    TS_LIST(given_value) values;
};

typedef struct parser {
    ts_invocation *call;
    const ts_command *command;
    const ts_option *options;
    int option_count;
    int word_count;
    char **words;
    TS_LIST(const char *) operands;
} parser;

const ts_option *ts_all_options(ts_arena *arena, const ts_command *command)
{
    static const ts_option common[] = {
        {"set", "KEY.PATH=VALUE", "change one value of the job or topology; may be repeated"},
        {"json", NULL, "print the report as one JSON object"},
        {"help", NULL, "print this help"},
        {NULL, NULL, NULL},
    };
    TS_LIST(ts_option) all = {0};
    for (const ts_option *option = command->options; option && option->name; option++)
        TS_PUSH(arena, all) = *option;
    for (size_t i = 0; i < sizeof common / sizeof *common; i++)
        TS_PUSH(arena, all) = common[i];
    return all.items;
}

static int count_words(const char *text)
{
    int count = text && *text;
    for (; text && *text; text++)
        count += *text == ' ';
    return count;
}

static void give(const parser *parse, const ts_option *option, const char *text)
{
    ts_arena *arena = parse->call->arena;
    const ts_where where = {.file = ts_format(arena, "--%s", option->name)};
    const given_value given = {option->name, ts_node_scalar(arena, text, where)};
    TS_PUSH(arena, parse->call->given->values) = given;
}

static ts_status lacks_argument(const ts_option *option, ts_error *err)
{
    return ts_bad_input(err, TS_NOWHERE, "--%s must be followed by %s", option->name,
                        option->argument);
}

static ts_status take_option(const parser *parse, const ts_option *option, ts_error *err)
{
    if (!option->argument) {
        give(parse, option, "true");
        return TS_OK;
    }
    for (int i = 0; i < count_words(option->argument); i++) {
        const char *text = i == 0                       ? optarg
                           : optind < parse->word_count ? parse->words[optind++]
                                                        : "";
        /* `--html --json` is a forgotten file name, not a file named --json. */
        if (!text[0] || strncmp(text, "--", 2) == 0)
            return lacks_argument(option, err);
        give(parse, option, text);
    }
    return TS_OK;
}

static ts_status refuse_option(const parser *parse, const char *word, ts_error *err)
{
    ts_arena *arena = parse->call->arena;
    if (optopt >= FIRST_OPTION)
        return ts_bad_input(err, TS_NOWHERE, "--%s takes no value",
                            parse->options[optopt - FIRST_OPTION].name);
    if (isdigit((unsigned char)word[1]))
        return ts_bad_input(err, TS_NOWHERE, "%s takes no negative number such as %.40s",
                            parse->command->name, word);
    const char **names = TS_NEW_ARRAY(arena, const char *, parse->option_count);
    for (int i = 0; i < parse->option_count; i++)
        names[i] = ts_format(arena, "--%s", parse->options[i].name);
    word = ts_substring(arena, word, strcspn(word, "="));
    return ts_bad_input(err, TS_NOWHERE, "%s has no option '%.40s'; %s", parse->command->name, word,
                        ts_suggest(arena, word, names, parse->option_count));
}

static ts_status scan(parser *parse, ts_error *err)
{
    ts_arena *arena = parse->call->arena;
    struct option *table = TS_NEW_ARRAY(arena, struct option, parse->option_count + 1);
    for (int i = 0; i < parse->option_count; i++)
        table[i] = (struct option){parse->options[i].name,
                                   parse->options[i].argument ? required_argument : no_argument,
                                   NULL, FIRST_OPTION + i};
    for (int at = optind, found;
         (found = getopt_long(parse->word_count, parse->words, "-:h", table, NULL)) != -1;
         at = optind) {
        if (found == OPERAND)
            TS_PUSH(arena, parse->operands) = optarg;
        else if (found == ':')
            return lacks_argument(&parse->options[optopt - FIRST_OPTION], err);
        else if (found == '?')
            return refuse_option(parse, parse->words[at], err);
        else /* --help comes last. */
            TS_TRY(take_option(
                parse,
                &parse->options[found == 'h' ? parse->option_count - 1 : found - FIRST_OPTION],
                err));
    }
    for (; optind < parse->word_count; optind++)
        TS_PUSH(arena, parse->operands) = parse->words[optind];
    return TS_OK;
}

ts_status ts_arguments_parse(const ts_command *command, int count, char **words,
                             ts_invocation *call, ts_error *err)
{
    parser parse = {.call = call, .command = command, .word_count = count, .words = words};
    parse.options = ts_all_options(call->arena, command);
    while (parse.options[parse.option_count].name)
        parse.option_count++;
    call->given = TS_NEW(call->arena, struct ts_given_options);
    TS_TRY(scan(&parse, err));
    TS_PUSH(call->arena, parse.operands) = NULL;
    call->operands = parse.operands.items;
    const int given = parse.operands.count - 1, needed = count_words(command->operands);
    if (given == needed || ts_option_value(call, "help"))
        return TS_OK;
    if (given > needed)
        return ts_bad_input(err, TS_NOWHERE, "%s takes only %s, so '%.40s' is one too many",
                            command->name, command->operands, call->operands[needed]);
    return ts_bad_input(err, TS_NOWHERE, "%s needs %s; see tpuslice %s --help", command->name,
                        command->operands, command->name);
}

const ts_node *ts_option_values(const ts_invocation *call, const char *name)
{
    TS_LIST(const ts_node *) found = {0};
    for (int32_t i = 0; i < call->given->values.count; i++)
        if (strcmp(call->given->values.items[i].option, name) == 0)
            TS_PUSH(call->arena, found) = call->given->values.items[i].value;
    const ts_where where = {.file = ts_format(call->arena, "--%s", name)};
    return ts_node_list(call->arena, found.items, found.count, where);
}

const ts_node *ts_option_value(const ts_invocation *call, const char *name)
{
    const ts_node *values = ts_option_values(call, name);
    return values->count > 0 ? values->items[values->count - 1] : NULL;
}

const char *ts_option_text(const ts_invocation *call, const char *name)
{
    const ts_node *value = ts_option_value(call, name);
    return value ? value->text : NULL;
}

ts_overrides ts_option_overrides(const ts_invocation *call)
{
    const ts_node *given = ts_option_values(call, "set");
    const char **settings = TS_NEW_ARRAY(call->arena, const char *, given->count);
    for (int32_t i = 0; i < given->count; i++)
        settings[i] = given->items[i]->text;
    return (ts_overrides){ts_option_text(call, "topology"), given->count, settings};
}

ts_views ts_option_views(const ts_invocation *call)
{
    return (ts_views){ts_option_value(call, "html") != NULL, ts_option_text(call, "trace"),
                      ts_option_value(call, "trace-chips")};
}

ts_status ts_option_slice(const ts_invocation *call, const char *topology, const ts_slice **slice,
                          ts_error *err)
{
    static const char prefix[] = "topology.";
    const ts_overrides overrides = ts_option_overrides(call);
    const ts_node *document = ts_node_scalar(call->arena, topology, TS_NOWHERE);
    if (overrides.setting_count > 0)
        TS_TRY(ts_topology_expand(call->arena, document, &document, err));
    for (int32_t i = 0; i < overrides.setting_count; i++) {
        const char *path;
        const ts_node *value;
        TS_TRY(ts_setting_parse(call->arena, "--set", overrides.settings[i], &path, &value, err));
        path += strncmp(path, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
        TS_TRY(ts_node_set(call->arena, document, path, value, &document, err));
    }
    return ts_slice_load(call->arena, document, slice, err);
}
