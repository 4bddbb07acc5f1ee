/* Seeded random programs. TPUSLICE_TEST_SCALE=10 makes it 20,000 of them. */
#include "program/cost.h"
#include "support/jobs.h"
#include <string.h>

enum {
    MOST_OPS = 12,
    CHIPS = 6,
    COLUMNS = 2
};

typedef enum op_kind {
    SEND,
    RENDEZVOUS,
    RECEIVE,
    SIGNAL,
    WAIT,
    REDUCE_ROWS,
    REDUCE_COLUMNS,
    BARRIER,
    KIND_COUNT
} op_kind;

typedef struct op {
    op_kind kind;
    int offset;     /* Along the rows. */
    unsigned chips; /* A bit for each that executes it. */
} op;

typedef struct script {
    int count;
    op ops[MOST_OPS];
} script;

/* The simple checker: it moves any chip that can move, and knows nothing of time. */
typedef struct checker {
    const script *program;
    int next[CHIPS], sent[CHIPS][CHIPS], received[CHIPS][CHIPS], semaphore[CHIPS];
    bool offered[CHIPS];
} checker;

static const op *current(checker *state, int chip)
{
    const script *program = state->program;
    while (state->next[chip] < program->count &&
           !(program->ops[state->next[chip]].chips >> chip & 1))
        state->next[chip]++;
    return state->next[chip] < program->count ? &program->ops[state->next[chip]] : NULL;
}

static bool in_group(op_kind kind, int a, int b)
{
    return kind == BARRIER ||
           (kind == REDUCE_ROWS ? a % COLUMNS == b % COLUMNS : a / COLUMNS == b / COLUMNS);
}

static bool try_collective(checker *state, int chip, op_kind kind)
{
    for (int other = 0; other < CHIPS; other++)
        if (in_group(kind, chip, other) &&
            (!current(state, other) || current(state, other)->kind != kind))
            return false;
    for (int other = 0; other < CHIPS; other++)
        state->next[other] += in_group(kind, chip, other);
    return true;
}

static bool try_move(checker *state, int chip)
{
    const op *now = current(state, chip);
    if (!now || now->kind >= REDUCE_ROWS)
        return now && try_collective(state, chip, now->kind);
    const int peer = ts_wrap(chip + COLUMNS * now->offset, CHIPS);
    if (now->kind == RENDEZVOUS && !state->offered[chip]) {
        state->sent[chip][peer]++;
        return state->offered[chip] = true;
    }
    if ((now->kind == RENDEZVOUS && state->received[chip][peer] < state->sent[chip][peer]) ||
        (now->kind == RECEIVE && state->received[peer][chip] == state->sent[peer][chip]) ||
        (now->kind == WAIT && state->semaphore[chip] == 0))
        return false;
    state->sent[chip][peer] += now->kind == SEND;
    state->received[peer][chip] += now->kind == RECEIVE;
    state->semaphore[peer] += now->kind == SIGNAL;
    state->semaphore[chip] -= now->kind == WAIT;
    state->offered[chip] = false;
    state->next[chip]++;
    return true;
}

typedef enum fate {
    ENDS,
    STICKS,
    LEAVES_A_SEMAPHORE
} fate;

static fate simple_verdict(const script *program)
{
    checker state = {.program = program};
    for (bool moved = true; moved;) {
        moved = false;
        for (int chip = 0; chip < CHIPS; chip++)
            moved |= try_move(&state, chip);
    }
    bool left = false;
    for (int chip = 0; chip < CHIPS; chip++) {
        if (current(&state, chip))
            return STICKS;
        left |= state.semaphore[chip] != 0;
    }
    return left ? LEAVES_A_SEMAPHORE : ENDS;
}

/* Matching pairs, then a few slips, so that both fates are common. */
static script random_script(uint64_t *seed)
{
    script program = {0};
    const unsigned all = (1U << CHIPS) - 1;
    for (int pairs = 1 + test_random(seed, 4); pairs > 0; pairs--) {
        const op_kind kind = (op_kind)test_random(seed, KIND_COUNT);
        const int offset = 1 + test_random(seed, 2);
        const unsigned some = (unsigned)test_random(seed, (int32_t)all);
        op *next = &program.ops[program.count];
        next[0] = (op){kind == RECEIVE ? SEND
                       : kind == WAIT  ? SIGNAL
                                       : kind,
                       offset, kind == RENDEZVOUS || kind > WAIT ? some : all};
        next[1] = kind > WAIT ? (op){kind, 0, all & ~some}
                              : (op){kind >= SIGNAL ? WAIT : RECEIVE, -offset, all};
        next[2] = (op){kind, offset, all & ~some};
        program.count += kind == RENDEZVOUS ? 3 : 2;
    }
    for (int slips = test_random(seed, 3); slips > 0; slips--) {
        op *a = &program.ops[test_random(seed, program.count)],
           *b = &program.ops[test_random(seed, program.count)];
        const op held = *a;
        *a = *b;
        *b = held;
        a->chips ^= test_random(seed, 4) == 0 ? 1U << test_random(seed, CHIPS) : 0;
    }
    return program;
}

static const char *script_job(ts_arena *arena, const script *program, int placement)
{
    static const char *const forms[KIND_COUNT] = {"send, inputs: a, to: {r: %d}",
                                                  "send, inputs: a, rendezvous: true, to: {r: %d}",
                                                  "recv, like: a, output: b, from: {r: %d}",
                                                  "signal, semaphore: s, to: {r: %d}",
                                                  "wait, semaphore: s",
                                                  "all_reduce, inputs: a, output: c, axes: r",
                                                  "all_reduce, inputs: a, output: d, axes: c",
                                                  "barrier"};
    ts_text job = ts_text_in(arena);
    ts_append(&job,
              "topology: torus:3x2\nmesh: {r: 3, c: 2}\nplacement: {random: %d}\ntensors: {a: "
              "{shape: [6, 64], sharding: [[r, c]]}}\n"
              "steps:\n- op: shard_map\n  inputs: a\n  steps:\n",
              placement);
    for (const op *each = program->ops; each < program->ops + program->count; each++) {
        ts_append(&job, "  - {only: {position: [");
        for (int chip = 0; chip < CHIPS; chip++)
            if (each->chips >> chip & 1)
                ts_append(&job, "%d,", chip);
        ts_append(&job, "]}, op: %s}\n", ts_format(arena, forms[each->kind], each->offset));
    }
    return job.chars;
}

static void verdicts_agree_with_a_simple_checker(void **state)
{
    (void)state;
    uint64_t seed = 4;
    int counts[3] = {0};
    for (int round = 0; round < test_rounds(2000); round++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const script program = random_script(&seed);
        const char *job = script_job(arena, &program, round);
        const ts_program *planned;
        ts_timing timing;
        assert_ok(test_compile(arena, job, &planned));
        assert_ok(ts_clock_run(arena, planned, NULL, &timing, test_error()));
        const fate want = simple_verdict(&program);
        const bool sticks = timing.hang && timing.hang->kind < TS_HANG_SEMAPHORE_LEFT;
        expect_that(want == ENDS     ? !timing.hang
                    : want == STICKS ? sticks
                                     : timing.hang != NULL,
                    "fate %d, but %s in\n%s", want, timing.hang ? timing.hang->cause : "it ends",
                    job);
        if (round % 20 == 0)
            assert_int_equal(ts_get_flag(test_run("%s", job), "verified"), want == ENDS);
        counts[want]++;
        ts_arena_destroy(arena);
    }
    print_message("%d end, %d stick, %d leave a semaphore up\n", counts[ENDS], counts[STICKS],
                  counts[LEAVES_A_SEMAPHORE]);
    assert_true(counts[ENDS] > test_rounds(400) && counts[STICKS] > test_rounds(400));
}

static const char *random_model(uint64_t *seed)
{
    static const char *const slices[] = {
        "torus:4x4\nmesh: {p: 4, q: 4}",         "mesh:4x4\nmesh: {p: 2, q: 8}",
        "v4-128\nmesh: {p: 16, q: 4}",           "v5p:4x4x8\nmesh: {p: 8, q: 16}",
        "v4:4x4x8:twisted\nmesh: {p: 4, q: 32}", "{base: v5e-16, slices: 2}\nmesh: {p: 2, q: 16}",
        "tpu7x-32\nmesh: {p: 4, q: 8}",          "h100-32\nmesh: {p: 4, q: 8}",
        "v5e-128\nmesh: {p: 8, q: 16}"};
    static const char *const specs[] = {"[]",     "[p]",       "[q]",      "[p, q]",
                                        "[q, p]", "[null, q]", "[[p, q]]", "[null, [q, p]]"};
    static const char *const settings[] = {"",
                                           "",
                                           "placement: row_major",
                                           "planner: best",
                                           "prefetch: 2",
                                           "placement: {random: 1}",
                                           "faults: [{chip: 3, slowdown: 2}]"};
    const char *parts[] = {TEST_PICK(seed, slices), NULL, NULL, NULL, NULL, NULL};
    parts[1] = TEST_PICK(seed, settings);
    for (int i = 2; i < TS_COUNT_OF(parts); i++)
        parts[i] = TEST_PICK(seed, specs);
    return TEXT("topology: %s\n%s\nsizes: {n: %d}\ntensors:\n  x: {shape: [n, n], dtype: bf16, "
                "sharding: %s}\n"
                "  w: {shape: [n, n], dtype: bf16, sharding: %s, layers: 4}\nsteps:\n- op: "
                "repeat\n  times: 4\n  steps:\n"
                "  - {op: matmul, inputs: [x, w], output: h, sharding: %s}\n  - {op: matmul, "
                "inputs: [h, w], output: x, sharding: %s}\n",
                parts[0], parts[1], 128 << test_random(seed, 7), parts[2], parts[3], parts[4],
                parts[5]);
}

static void shortcuts_give_the_time_of_the_full_simulation(void **state)
{
    (void)state;
    uint64_t seed = 5;
    int shortened = 0;
    for (int round = 0; round < test_rounds(60); round++) {
        ts_arena *arena = ts_arena_create(test_arena());
        const char *job = random_model(&seed);
        const ts_program *program;
        ts_timing quick, full;
        assert_ok(test_compile(arena, job, &program));
        assert_ok(ts_clock_run(arena, program, NULL, &quick, test_error()));
        assert_ok(ts_clock_run(arena, program, &(ts_clock_options){.no_shortcuts = true}, &full,
                               test_error()));
        expect_that(
            quick.time_ps == full.time_ps && quick.max_received_bytes == full.max_received_bytes &&
                memcmp(quick.link_bytes, full.link_bytes,
                       (size_t)program->machine->slice->link_count * sizeof(int64_t)) == 0,
            "%lld ps, not %lld, in\n%s", (long long)quick.time_ps, (long long)full.time_ps, job);
        expect_that(full.time_ps >= ts_program_bound_ps(program), "under its bound:\n%s", job);
        shortened += quick.simulated_events < full.simulated_events / 2;
        ts_arena_destroy(arena);
    }
    assert_true(shortened > test_rounds(20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_agree_with_a_simple_checker),
        cmocka_unit_test(shortcuts_give_the_time_of_the_full_simulation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
