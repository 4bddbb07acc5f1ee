/* Prints a job's modelled time under both planners. */
#include <tpuslice/tpuslice.h>

int main(int count, char **words)
{
    static const char *const planners[] = {"planner=xla_like", "planner=best"};
    if (count != 2) {
        fputs("usage: estimate JOB\n", stderr);
        return TS_ERR_INPUT;
    }
    for (int i = 0; i < 2; i++) {
        const ts_job_options options = {.settings = (const char *[]){planners[i], NULL}};
        ts_result *result;
        ts_error err;
        if (ts_estimate_file(words[1], &options, &result, &err) != TS_OK) {
            fprintf(stderr, "%s\n", err.message);
            return (int)err.status;
        }
        printf("%s: %s, %.3f us modelled\n", planners[i], ts_result_text(result, "status"),
               ts_result_number(result, "time_us"));
        ts_result_free(result);
    }
    return 0;
}
