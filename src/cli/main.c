/* Picks the command, delivers its report, and turns what happened into an exit status. */
#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "report/page.h"
#include "report/terminal.h"
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static const ts_command *const commands[] = {
    &ts_run_command,        &ts_estimate_command, &ts_search_command, &ts_sweep_command,
    &ts_collective_command, &ts_topology_command, &ts_mxu_command,
};

typedef struct process {
    int word_count;
    char **words;
    const ts_command *command;
    ts_invocation call;
    json_t *report;
    ts_verdict verdict;
    bool leads; /* Rank 0 alone prints, and alone exits with the outcome: a launcher ends every
                   rank as soon as one fails, which could cut the message short. */
} process;

static void end_by_signal(int number)
{
    ts_drafts_remove(); /* NOLINT(bugprone-signal-handler): it only calls unlink. */
    signal(number, SIG_DFL);
    raise(number);
}

static atomic_bool interrupted;

static void note_interrupt(int number)
{
    interrupted = true;
    signal(number, end_by_signal);
}

const atomic_bool *ts_catch_interrupt(void)
{
    if (signal(SIGINT, note_interrupt) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    return &interrupted;
}

static void handle_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < TS_COUNT_OF(endings); i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN) /* As under nohup. */
            signal(endings[i], SIG_IGN);
    /* The write then fails, and is reported as any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static ts_status flush_output(ts_error *err)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return ts_host_failed(err, "cannot write to standard output: %s", strerror(errno));
    return TS_OK;
}

static ts_status find_command(process *self, const char *name, ts_error *err)
{
    const char *names[TS_COUNT_OF(commands)];
    for (int i = 0; i < TS_COUNT_OF(commands); i++) {
        names[i] = commands[i]->name;
        self->command = commands[i];
        if (strcmp(name, names[i]) == 0)
            return TS_OK;
    }
    return ts_bad_input(err, TS_NOWHERE, "'%.40s' is no command%s; %s", name,
                        name[0] == '-' ? ", and options come after one" : "",
                        ts_suggest(self->call.arena, name, names, TS_COUNT_OF(commands)));
}

/* Leaves no command if printing help or the version is all that was asked. */
static ts_status read_command_line(process *self, ts_error *err)
{
    const char *first = self->word_count > 1 ? self->words[1] : "help";
    const bool general = !strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h");
    const bool version = !strcmp(first, "--version") || !strcmp(first, "version");
    if (general && self->word_count > 2) {
        TS_TRY(find_command(self, self->words[2], err));
    } else if (!general && !version) {
        TS_TRY(find_command(self, first, err));
        TS_TRY(ts_arguments_parse(self->command, self->word_count - 1, self->words + 1, &self->call,
                                  err));
        if (!ts_option_value(&self->call, "help"))
            return TS_OK;
    }
    if (self->leads && version)
        puts("tpuslice " TS_VERSION);
    else if (self->leads && self->command)
        ts_print_command_help(self->call.arena, self->command, stdout);
    else if (self->leads)
        ts_print_overview(self->call.arena, commands, TS_COUNT_OF(commands), stdout);
    self->command = NULL;
    return flush_output(err);
}

static ts_status deliver(const process *self, ts_error *err)
{
    ts_arena *arena = self->call.arena;
    const char *page = ts_option_text(&self->call, "html");
    if (page)
        TS_TRY(ts_page_write(arena, self->report, page, err));
    json_object_del(self->report, "scene");
    if (ts_option_value(&self->call, "json"))
        puts(ts_json_text(arena, self->report, JSON_INDENT(2)));
    else
        self->command->print(arena, self->report, stdout);
    return flush_output(err);
}

static ts_status perform(process *self, ts_error *err)
{
    TS_TRY(read_command_line(self, err));
    if (!self->command || (!self->leads && !self->command->uses_ranks))
        return TS_OK;
    if (self->command->uses_ranks) {
        TS_TRY(ts_world_open(self->call.arena, &self->call.world, err));
        self->leads = ts_world_rank(self->call.world) == 0;
    }
    self->report = ts_json_root(self->call.arena);
    ts_put_text(self->report, "command", self->command->name);
    ts_put_text(self->report, "version", TS_VERSION);
    ts_status status = self->command->run(&self->call, self->report, &self->verdict, err);
    if (self->call.world)
        status = ts_world_agree(self->call.world, status, err);
    return status == TS_OK && self->leads ? deliver(self, err) : status;
}

static void print_error(const ts_error *err)
{
    const char *message = err->message;
    ts_print_part(stderr, TS_STYLE_PLAIN, &message, INT_MAX);
    fputc('\n', stderr);
}

/* Fails only by running out of memory, which the other ranks know nothing of. */
static ts_status perform_and_leave(void *context, ts_error *err)
{
    process *self = context;
    err->status = perform(self, err);
    if (err->status != TS_OK && self->leads)
        print_error(err);
    if (self->call.world)
        ts_world_close(self->call.world);
    return TS_OK;
}

/* A page that goes back to the system costs a fault when it is next used. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

int main(int word_count, char **words)
{
    /* One write a message, so that a launcher's own lines cannot land inside it. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    handle_signals();
    keep_freed_memory();
    process self = {.word_count = word_count, .words = words, .leads = ts_launcher_rank() == 0};
    ts_error err = {TS_ERR_HOST, "error: the host is out of memory"};
    self.call.arena = ts_arena_create(NULL);
    const bool abandoned = !self.call.arena || ts_guarded(perform_and_leave, &self, &err) != TS_OK;
    if (abandoned)
        print_error(&err);
    ts_arena_destroy(self.call.arena);
    if (!abandoned && !self.leads)
        return 0;
    return err.status != TS_OK ? (int)err.status : (int)self.verdict;
}
