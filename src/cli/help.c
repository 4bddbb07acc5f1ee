/* --help, made from the table of commands. */
#include "base/text.h"
#include "cli/arguments.h"
#include "report/table.h"

void ts_print_command_help(ts_arena *arena, const ts_command *command, FILE *out)
{
    fprintf(out, "Usage: tpuslice %s %s [OPTION...]\n\n", command->name, command->operands);
    ts_print_line(out, TS_STYLE_PLAIN, command->summary);
    fputc('\n', out);
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "Options:||");
    for (const ts_option *option = ts_all_options(arena, command); option->name; option++) {
        ts_table_cell(table, "  --%s%s%s", option->name, option->argument ? " " : "",
                      option->argument ? option->argument : "");
        ts_table_cell(table, "%s", option->help);
    }
    ts_table_print(table, out);
    fputc('\n', out);
    ts_print_line(out, TS_STYLE_HEADING, "Examples:");
    for (const char *const *example = command->examples; example && *example; example++)
        fprintf(out, "  %s\n", *example);
}

void ts_print_overview(ts_arena *arena, const ts_command *const *commands, int count, FILE *out)
{
    fputs("Usage: tpuslice COMMAND [OPTION...]\n\n"
          "Emulates a TPU slice: real sharded values, modelled time, and explained hangs.\n\n",
          out);
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "Commands:||");
    for (int i = 0; i < count; i++) {
        ts_table_cell(table, "  %s %s", commands[i]->name, commands[i]->operands);
        ts_table_cell(table, "%s", commands[i]->summary);
    }
    ts_table_print(table, out);
    fputc('\n', out);
    ts_print_line(out, TS_STYLE_HEADING, "Examples:");
    for (int i = 0; i < count; i++)
        if (commands[i]->examples && commands[i]->examples[0])
            fprintf(out, "  %s\n", commands[i]->examples[0]);
    fputs(
        "\n`tpuslice COMMAND --help` lists a command's options, and --version gives the version.\n"
        "Exit status: 0 done, 1 the host failed, 2 bad input, 3 deadlock or race, 4 out of HBM,\n"
        "5 wrong values.\n",
        out);
}
