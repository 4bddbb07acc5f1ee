/* A collective algorithm of your own: everyone sends to member 0, which adds and sends back. */
#include <tpuslice/schedule.h>

static void star(ts_schedule *schedule)
{
    const int32_t size = ts_schedule_size(schedule);
    const ts_range all = ts_schedule_pieces(schedule, TS_BUFFER_DATA, 0, size);
    if (ts_schedule_member(schedule) != 0) {
        ts_schedule_send(schedule, 0, all);
        ts_schedule_next_step(schedule);
        ts_schedule_receive(schedule, 0, all);
        return;
    }
    for (int32_t peer = 1; peer < size; peer++)
        ts_schedule_receive_combine(schedule, peer, all);
    ts_schedule_next_step(schedule);
    for (int32_t peer = 1; peer < size; peer++)
        ts_schedule_send(schedule, peer, all);
}

int main(int count, char **words)
{
    const ts_trial_options options = {.kind = "all_reduce",
                                      .topology = count > 1 ? words[1] : "torus:4x4",
                                      .bytes = "1K:1M",
                                      .factor = "32",
                                      .algorithm = "ring,auto"};
    ts_error err;
    const int status = ts_schedule_try("star", star, &options, stdout, &err);
    if (status == TS_ERR_INPUT || status == TS_ERR_HOST)
        fprintf(stderr, "%s\n", err.message);
    return status;
}
