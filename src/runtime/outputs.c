#include "runtime/outputs.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "runtime/host_traffic.h"
#include "tensor/fill.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct output_work {
    ts_arena *arena;
    ts_engine *engine;
    const ts_tensor *tensor;
    atomic_uint_fast64_t checksum;
    const char *path;
    ts_draft *draft; /* Only on rank 0. */
    char draft_path[PATH_MAX];
} output_work;

/* False for a replica, since each shard counts once. */
static bool shard_of(const output_work *work, int32_t local, ts_array *shard, int64_t *start)
{
    const ts_mesh *mesh = &work->engine->program->machine->mesh;
    const int32_t position = work->engine->tiling.positions[local];
    const ts_axes replicas = ts_sharding_replica_axes(mesh, &work->tensor->sharding);
    if (ts_axes_index(mesh, &replicas, position) != 0)
        return false;
    ts_shard_start(mesh, &work->tensor->shape, &work->tensor->sharding, position, start);
    *shard = ts_engine_array(work->engine, work->tensor->value, local);
    return true;
}

static void add_checksum(void *context, int64_t local, int thread)
{
    (void)thread;
    output_work *work = context;
    ts_array shard;
    int64_t start[TS_MAX_RANK];
    if (shard_of(work, (int32_t)local, &shard, start))
        work->checksum += ts_checksum(&shard, &work->tensor->shape, start);
}

const uint64_t *ts_outputs_checksums(ts_arena *arena, ts_engine *engine)
{
    const int32_t count = engine->program->outputs.count;
    uint64_t *checksums = TS_NEW_ARRAY(arena, uint64_t, count);
    for (int32_t i = 0; i < count; i++) {
        output_work work = {.engine = engine, .tensor = &engine->program->outputs.items[i]};
        const size_t elements = (size_t)ts_shape_elements(&work.tensor->shape);
        ts_parallel_for(ts_engine_threads_for(engine, elements), engine->tiling.local_count,
                        add_checksum, &work);
        checksums[i] = work.checksum;
    }
    ts_world_sum_u64(engine->world, checksums, count);
    return checksums;
}

/* A name never leads out of the folder, and no two names give one file. */
static const char *path_for(ts_arena *arena, const char *folder, const char *name)
{
    ts_text path = ts_text_in(arena);
    ts_append(&path, "%s/", folder);
    for (const char *c = name; *c; c++)
        ts_append(&path, *c == '/' || *c == '%' ? "%%%02X" : "%c", *c);
    ts_append(&path, ".npy");
    return path.chars;
}

static ts_status begin_file(void *context, ts_error *err)
{
    output_work *work = context;
    if (work->engine->world->rank != 0)
        return TS_OK;
    TS_TRY(ts_draft_begin(work->arena, work->path, &work->draft, err));
    snprintf(work->draft_path, sizeof work->draft_path, "%s", work->draft->draft_path);
    const ts_dtype dtype = work->engine->program->values.items[work->tensor->value].dtype;
    return ts_npy_write_header(work->draft->descriptor, work->path, dtype, &work->tensor->shape,
                               err);
}

static ts_status try_folder(void *context, ts_error *err)
{
    ts_engine *engine = context;
    if (engine->world->rank != 0)
        return TS_OK;
    TS_TRY(ts_folder_create(engine->arena, engine->options->output_dir, err));
    for (int32_t i = 0; i < engine->program->outputs.count; i++) {
        ts_arena *trial = ts_arena_create(engine->arena);
        const char *name = engine->program->outputs.items[i].name;
        ts_draft *draft;
        TS_TRY(
            ts_draft_begin(trial, path_for(trial, engine->options->output_dir, name), &draft, err));
        ts_arena_destroy(trial);
    }
    return TS_OK;
}

ts_status ts_outputs_prepare(ts_engine *engine, ts_error *err)
{
    return ts_world_attempt(engine->world, try_folder, engine, err);
}

static ts_status write_shards(void *context, ts_error *err)
{
    const output_work *work = context;
    const int descriptor = open(work->draft_path, O_WRONLY);
    if (descriptor < 0)
        return ts_host_failed(err, "rank %d cannot write %s: %s; use a folder that all hosts share",
                              work->engine->world->rank, work->path, strerror(errno));
    ts_status status = TS_OK;
    for (int32_t local = 0; status == TS_OK && local < work->engine->tiling.local_count; local++) {
        ts_array shard;
        int64_t start[TS_MAX_RANK];
        if (shard_of(work, local, &shard, start))
            status = ts_npy_write(work->arena, descriptor, work->path, &work->tensor->shape, start,
                                  &shard, err);
    }
    if (close(descriptor) != 0 && status == TS_OK)
        return ts_host_failed(err, "cannot write %s: %s", work->path, strerror(errno));
    return status;
}

ts_status ts_outputs_write(ts_arena *arena, ts_engine *engine, const char *const **files,
                           ts_error *err)
{
    const int32_t count = engine->program->outputs.count;
    const char **paths = TS_NEW_ARRAY(arena, const char *, count);
    ts_draft **drafts = TS_NEW_ARRAY(engine->arena, ts_draft *, count);
    for (int32_t i = 0; i < count; i++) {
        const ts_tensor *tensor = &engine->program->outputs.items[i];
        paths[i] = path_for(arena, engine->options->output_dir, tensor->name);
        output_work work = {
            .arena = engine->arena, .engine = engine, .tensor = tensor, .path = paths[i]};
        TS_TRY(ts_world_attempt(engine->world, begin_file, &work, err));
        ts_world_broadcast(engine->world, work.draft_path, sizeof work.draft_path);
        TS_TRY(ts_world_attempt(engine->world, write_shards, &work, err));
        drafts[i] = work.draft;
    }
    ts_status status = TS_OK;
    for (int32_t i = 0; status == TS_OK && i < count && engine->world->rank == 0; i++)
        status = ts_draft_commit(drafts[i], err);
    *files = paths;
    return ts_world_agree(engine->world, status, err);
}
