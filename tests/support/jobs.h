/* Jobs written as text in a test, and performed in this process. */
#pragma once
#include "base/numbers.h"
#include "base/text.h"
#include "estimate/estimate.h"
#include "report/json.h"
#include "support/testing.h"

/** Each gives the report, whatever the verdict. A run writes its outputs for test_output. */
json_t *test_estimate(const char *format, ...) TS_PRINTF(1);
json_t *test_run(const char *format, ...) TS_PRINTF(1);
/** The message of a job that must be refused as bad input. */
const char *test_refusal(const char *format, ...) TS_PRINTF(1);
/** Reads and plans a job, in `arena`. */
ts_status test_compile(ts_arena *arena, const char *text, const ts_program **program);

typedef struct test_values {
    int64_t count;
    double *at;
} test_values;

test_values test_read_npy(const char *path);
/** An output of the last run. */
test_values test_output(const char *name);
const char *test_checksum(const json_t *report, const char *name);
/** Each value is within `tolerance` times one more than the wanted one's magnitude. */
void test_expect_close(test_values got, test_values want, double tolerance, const char *what);

/** A torus of v5p chips whose links cost 1 us and their bytes over the rate, and nothing else. */
const char *test_ideal_torus(const char *shape, double gb_s);
/** A file under tests/data. */
const char *test_data(const char *name);
json_t *test_json_data(const char *name);
/** Splits off the next line of a CSV file. Quoted fields must come after those that are wanted. */
bool test_csv_row(char **rest, const char **fields, int count);
/** How many rounds a property test makes: `usual`, times TPUSLICE_TEST_SCALE if that is set. */
int test_rounds(int usual);

#define TEST_PICK(state, choices) (choices)[test_random(state, TS_COUNT_OF(choices))]
#define TEXT(...) ts_format(test_arena(), __VA_ARGS__)

/** A copy with a few changes: cut short, a digit or a byte changed, or a piece moved. */
char *test_garble(uint64_t *seed, const char *text);
/** Runs a job that may be wrong in any way, unless it is large. False if it was refused, which it
 *  must be as bad input. */
bool test_survives(const char *job);
