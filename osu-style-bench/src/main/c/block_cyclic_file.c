/*
 * block_cyclic_file FILE ROUNDS BLOCK_BYTES...: the C side of io.rondo.versus.program.BlockCyclicFile.
 *
 *   mpicc -O2 -o block_cyclic_file block_cyclic_file.c
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOTAL_BYTES (256 << 20)

static int rank, size;

static double timed(const char *name, int block_bytes, int64_t *data, int count, int writing)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    int mode = writing ? MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    int length = block_bytes / sizeof *data;
    MPI_Datatype cyclic;
    MPI_File file;
    MPI_Type_vector((count + length - 1) / length, length, length * size, MPI_INT64_T, &cyclic);
    MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    MPI_Type_commit(&cyclic);
    MPI_File_set_view(file, (MPI_Offset) rank * block_bytes, MPI_INT64_T, cyclic, "native", MPI_INFO_NULL);
    if (writing) {
        MPI_File_write_all(file, data, count, MPI_INT64_T, MPI_STATUS_IGNORE);
    } else {
        MPI_File_read_all(file, data, count, MPI_INT64_T, MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
    MPI_Type_free(&cyclic);
    double millis = (MPI_Wtime() - start) * 1000;
    MPI_Allreduce(MPI_IN_PLACE, &millis, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return millis;
}

static int ascending(const void *one, const void *other)
{
    return (*(const double *) one > *(const double *) other) - (*(const double *) one < *(const double *) other);
}

static double median(double *values, int count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    int rounds = atoi(argv[2]);
    int count = TOTAL_BYTES / sizeof(int64_t) / size;
    int64_t *data = malloc(count * sizeof *data);
    if (rank == 0) {
        puts("   block  first write ms   first read ms median write ms  median read ms");
    }
    for (int argument = 3; argument < argc; argument++) {
        int block = atoi(argv[argument]);
        double writes[rounds], reads[rounds];
        for (int round = 0; round < rounds; round++) {
            int64_t first = (int64_t) rank << 32 | round;
            for (int i = 0; i < count; i++) {
                data[i] = first + i;
            }
            writes[round] = timed(argv[1], block, data, count, 1);
            memset(data, 0, count * sizeof *data);
            reads[round] = timed(argv[1], block, data, count, 0);
            for (int i = 0; i < count; i++) {
                if (data[i] != first + i) {
                    fprintf(stderr, "element %d is wrong\n", i);
                    MPI_Abort(MPI_COMM_WORLD, 1);
                }
            }
            if (rank == 0) {
                MPI_File_delete(argv[1], MPI_INFO_NULL);
            }
        }
        if (rank == 0) {
            printf("%8d%16.1f%16.1f", block, writes[0], reads[0]);
            printf("%16.1f%16.1f\n", median(writes, rounds), median(reads, rounds));
            fflush(stdout);
        }
    }
    free(data);
    MPI_Finalize();
}
