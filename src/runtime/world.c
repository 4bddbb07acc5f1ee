#include "runtime/world.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/units.h"
#include "runtime/host_traffic.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TAG_GAVE_UP = 1,
    LONGEST_PIECE = 1 << 26, /* MPI counts are ints. */
};

static const double spin_s = 30e-6;
static const double longest_sleep_s = 4e-3;

/* Slurm sets SLURM_PROCID in a batch script too, where nothing has been launched. */
static const char *launcher_rank_text(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (int i = 0; i < TS_COUNT_OF(names); i++)
        if (getenv(names[i]))
            return getenv(names[i]);
    return NULL;
}

int ts_launcher_rank(void)
{
    const char *text = launcher_rank_text();
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void find_host_mates(ts_arena *arena, ts_world *world)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(name, &length);
    uint64_t *hosts = TS_NEW_ARRAY(arena, uint64_t, world->size);
    hosts[world->rank] = ts_hash_bytes(name, (size_t)length, 0);
    ts_world_sum_u64(world, hosts, world->size);
    world->ranks_on_host = 0;
    for (int rank = world->size - 1; rank >= 0; rank--)
        if (hosts[rank] == hosts[world->rank]) {
            world->ranks_on_host++;
            world->first_on_host = rank;
        }
    ts_free(hosts);
}

ts_status ts_world_open(ts_arena *arena, ts_world **world, ts_error *err)
{
    ts_world *opened = *world = TS_NEW(arena, ts_world);
    *opened = (ts_world){.size = 1, .ranks_on_host = 1, .comm = MPI_COMM_NULL};
    int running, ended, provided;
    MPI_Initialized(&running);
    MPI_Finalized(&ended);
    if (ended)
        return ts_host_failed(err, "MPI has already ended; call MPI_Init and MPI_Finalize "
                                   "yourself, around all runs");
    if (!running && !launcher_rank_text()) {
        const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
        if (tasks && strtol(tasks, NULL, 10) > 1)
            return ts_bad_input(err, TS_NOWHERE,
                                "srun started %s tasks without MPI; add --mpi=pmix", tasks);
        return TS_OK;
    }
    if (!running && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return ts_host_failed(err, "MPI did not start");
    opened->started_mpi = !running;
    MPI_Comm_dup(MPI_COMM_WORLD, &opened->comm);
    MPI_Comm_rank(opened->comm, &opened->rank);
    MPI_Comm_size(opened->comm, &opened->size);
    find_host_mates(arena, opened);
    return TS_OK;
}

void ts_world_close(ts_world *world)
{
    if (world->comm == MPI_COMM_NULL)
        return;
    if (world->broken)
        MPI_Abort(world->comm, TS_ERR_HOST);
    /* Ranks sleep here while rank 0 reports, where MPI_Finalize might spin. */
    ts_world_barrier(world);
    MPI_Comm_free(&world->comm);
    if (world->started_mpi)
        MPI_Finalize();
}

int ts_world_rank(const ts_world *world)
{
    return world->rank;
}

bool ts_world_is_crowded(const ts_world *world)
{
    return world->ranks_on_host > sysconf(_SC_NPROCESSORS_ONLN);
}

int ts_world_threads(const ts_world *world)
{
    if (world->ranks_on_host == 1)
        return ts_host_threads();
    const int64_t share = sysconf(_SC_NPROCESSORS_ONLN) / world->ranks_on_host;
    return (int)ts_max(1, ts_min(share, ts_host_threads()));
}

void ts_world_idle(ts_world *world, double *idle_since_s)
{
    const double now_s = ts_host_seconds();
    if ((world->serve && world->serve(world->serve_context)) || *idle_since_s == 0) {
        *idle_since_s = now_s;
        return;
    }
    const double idle_s = now_s - *idle_since_s;
    if (idle_s < spin_s)
        return;
    int gave_up = 0;
    if (world->rank == 0 && world->size > 1)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_GAVE_UP, world->comm, &gave_up, MPI_STATUS_IGNORE);
    if (gave_up)
        ts_out_of_memory();
    ts_host_sleep(fmin(idle_s / 4, longest_sleep_s));
}

void ts_world_give_up(ts_world *world)
{
    world->broken = world->size > 1;
    world->serve = NULL;
    if (world->rank == 0)
        return;
    MPI_Send(NULL, 0, MPI_BYTE, 0, TAG_GAVE_UP, world->comm);
    for (;;)
        ts_host_sleep(1);
}

static void await(ts_world *world, MPI_Request *request)
{
    double idle_since_s = 0;
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        ts_world_idle(world, &idle_since_s);
}

static bool alone(const ts_world *world)
{
    return world->size == 1 || world->broken;
}

void ts_world_barrier(ts_world *world)
{
    if (alone(world))
        return;
    MPI_Request request;
    MPI_Ibarrier(world->comm, &request);
    await(world, &request);
}

static void reduce(ts_world *world, void *values, int64_t count, MPI_Datatype type, MPI_Op op)
{
    for (int64_t done = 0; done < count && !alone(world); done += LONGEST_PIECE) {
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, (uint64_t *)values + done,
                       (int)ts_min(count - done, LONGEST_PIECE), type, op, world->comm, &request);
        await(world, &request);
    }
}

void ts_world_sum_u64(ts_world *world, uint64_t *values, int64_t count)
{
    reduce(world, values, count, MPI_UINT64_T, MPI_SUM);
}

void ts_world_sum_f64(ts_world *world, double *values, int64_t count)
{
    reduce(world, values, count, MPI_DOUBLE, MPI_SUM);
}

void ts_world_max_f64(ts_world *world, double *values, int64_t count)
{
    reduce(world, values, count, MPI_DOUBLE, MPI_MAX);
}

static void broadcast_from(ts_world *world, int root, void *bytes, size_t length)
{
    for (int64_t done = 0; done < (int64_t)length && !alone(world); done += LONGEST_PIECE) {
        MPI_Request request;
        MPI_Ibcast((char *)bytes + done, (int)ts_min((int64_t)length - done, LONGEST_PIECE),
                   MPI_BYTE, root, world->comm, &request);
        await(world, &request);
    }
}

void ts_world_broadcast(ts_world *world, void *bytes, size_t length)
{
    broadcast_from(world, 0, bytes, length);
}

ts_status ts_world_agree(ts_world *world, ts_status status, ts_error *err)
{
    if (alone(world))
        return status;
    double from_the_end = status == TS_OK ? 0 : world->size - world->rank;
    ts_world_max_f64(world, &from_the_end, 1);
    if (from_the_end == 0)
        return TS_OK;
    broadcast_from(world, world->size - (int)from_the_end, err, sizeof *err);
    return err->status;
}

ts_status ts_world_attempt(ts_world *world, ts_status (*body)(void *context, ts_error *err),
                           void *context, ts_error *err)
{
    return ts_world_agree(world, ts_guarded(body, context, err), err);
}
