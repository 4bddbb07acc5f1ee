/* A subcommand, and what it is given. Each is one file here, listed in cli/main.c. */
#pragma once
#include "plan/job.h"
#include "report/views.h"
#include "runtime/world.h"
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct ts_option {
    const char *name;
    const char *argument; /* As shown in the help; null for a flag. One word for each it takes. */
    const char *help;
} ts_option;

typedef struct ts_invocation ts_invocation;

typedef struct ts_command {
    const char *name;
    const char *operands; /* "M K N": one word for each that is required. */
    const char *summary;
    const ts_option *options;    /* Beyond --json, --set and --help; ends with a null name. */
    const char *const *examples; /* Ends with a null. */
    /** The report, as JSON, is the only source for the text and the page. */
    ts_status (*run)(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err);
    void (*print)(ts_arena *arena, const json_t *report, FILE *out);
    bool uses_ranks; /* Otherwise, under a launcher, rank 0 does it all and no MPI starts. */
} ts_command;

extern const ts_command ts_run_command, ts_estimate_command, ts_collective_command,
    ts_topology_command, ts_search_command, ts_sweep_command, ts_mxu_command;

struct ts_invocation {
    ts_arena *arena;
    ts_world *world; /* Null unless the command uses ranks. */
    const char *const *operands;
    struct ts_given_options *given;
};

/** An option's last value as a scalar that config/read.h can read, or null if it was not given. */
const ts_node *ts_option_value(const ts_invocation *call, const char *name);

/** The same as text. */
const char *ts_option_text(const ts_invocation *call, const char *name);

/** All its values, as a list that may be empty. */
const ts_node *ts_option_values(const ts_invocation *call, const char *name);

/** --html, --trace and --trace-chips. */
ts_views ts_option_views(const ts_invocation *call);
/** From here on, the first Ctrl-C only sets the flag. */
const atomic_bool *ts_catch_interrupt(void);
/** --topology and --set. */
ts_overrides ts_option_overrides(const ts_invocation *call);

/** A topology by name or path, with --set applied; the `topology.` prefix is optional there. */
ts_status ts_option_slice(const ts_invocation *call, const char *topology, const ts_slice **slice,
                          ts_error *err);
