/* Traffic patterns for SimGrid SMPI, which tests/bench/compare.py sets beside the clock.
 *     smpi_patterns dimension_ring|shift|all_to_all SIDE BYTES WITH_DATA
 * It prints the simulated microseconds. */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SMPI_SHARED_MALLOC /* So that it also compiles, and is linted, against plain MPI. */
#define SMPI_SHARED_MALLOC malloc
#define SMPI_SHARED_FREE(block) free(block)
#endif

typedef struct torus {
    int rank, size, side, with_data;
    float *data, *arrived;
} torus;

/* Reduce-scatter and all-gather round one axis, with the later axes in between. */
static void dimension_ring(const torus *self, int stride, float *data, int count)
{
    if (stride == self->size)
        return;
    const int side = self->side, here = self->rank / stride % side;
    const ptrdiff_t chunk = count / side;
    const int next = self->rank + ((here + 1) % side - here) * stride;
    const int before = self->rank + ((here + side - 1) % side - here) * stride;
    for (int step = 0; step < 2 * (side - 1); step++) {
        if (step == side - 1)
            dimension_ring(self, stride * side, data + (here + 1) % side * chunk, (int)chunk);
        const int turn = step < side - 1 ? step : step - side;
        float *into = data + (here - turn - 1 + 2 * side) % side * chunk;
        MPI_Sendrecv(data + (here - turn + side) % side * chunk, (int)chunk, MPI_FLOAT, next, 0,
                     step < side - 1 ? self->arrived : into, (int)chunk, MPI_FLOAT, before, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < chunk && step < side - 1 && self->with_data; i++)
            into[i] += self->arrived[i];
    }
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    torus self = {.side = (int)strtol(words[2], NULL, 10), .with_data = words[4][0] == '1'};
    const size_t bytes = strtoul(words[3], NULL, 10);
    const int elements = (int)(bytes / sizeof(float));
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.size);
    self.data = self.with_data ? calloc(1, 2 * bytes) : SMPI_SHARED_MALLOC(2 * bytes);
    self.arrived = self.data + elements;
    for (int i = 0; i < elements && self.with_data; i++)
        self.data[i] = (float)(i % 256 + self.rank % 2);
    const double start_s = MPI_Wtime();
    if (strcmp(words[1], "dimension_ring") == 0)
        dimension_ring(&self, 1, self.data, elements);
    else if (strcmp(words[1], "shift") == 0)
        MPI_Sendrecv(self.data, elements, MPI_FLOAT, (self.rank + 3) % self.size, 0, self.arrived,
                     elements, MPI_FLOAT, (self.rank + self.size - 3) % self.size, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Alltoall(self.data, elements / self.size, MPI_FLOAT, self.arrived, elements / self.size,
                     MPI_FLOAT, MPI_COMM_WORLD);
    double own_s = MPI_Wtime() - start_s, longest_s;
    MPI_Reduce(&own_s, &longest_s, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    /* Only the all-reduce is run with data. */
    const int odd_ranks = self.size / 2;
    for (int i = 0; i < elements && self.with_data; i++)
        if (self.data[i] != (float)(i % 256 * self.size + odd_ranks))
            MPI_Abort(MPI_COMM_WORLD, 1);
    SMPI_SHARED_FREE(self.data); /* It takes plain blocks too. */
    if (self.rank == 0)
        printf("%f\n", 1e6 * longest_s);
    return MPI_Finalize();
}
