/* From a command line to an invocation, and the help that describes it. */
#pragma once
#include "cli/command.h"

/** `words[0]` is the command's name. With --help among them, operands may be missing. */
ts_status ts_arguments_parse(const ts_command *command, int count, char **words,
                             ts_invocation *call, ts_error *err);

void ts_print_command_help(ts_arena *arena, const ts_command *command, FILE *out);
void ts_print_overview(ts_arena *arena, const ts_command *const *commands, int count, FILE *out);

/** A command's own options, then those that all have; ends with a null name. */
const ts_option *ts_all_options(ts_arena *arena, const ts_command *command);
