/* same_files OWN OTHER: writes in one folder the files that SameFiles.java does, and checks those in another. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define COUNT 12
#define SECTION_BYTES 2000

static void access_file(const char *folder, const char *representation, int writing)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Datatype fields, record;
    MPI_Type_create_struct(4, (int[]) {1, 2, 1, 2}, (MPI_Aint[]) {0, 8, 16, 18},
                           (MPI_Datatype[]) {MPI_DOUBLE, MPI_INT32_T, MPI_INT16_T, MPI_UINT8_T}, &fields);
    MPI_Type_create_resized(fields, 0, 20, &record);
    MPI_Type_commit(&record);
    MPI_Datatype types[] = {MPI_UINT8_T, MPI_UINT16_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_FLOAT, MPI_DOUBLE,
                            MPI_C_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_2INT, record};

    char name[4096];
    snprintf(name, sizeof name, "%s/%s", folder, representation);
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, name, writing ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    for (int section = 0; section < (int) (sizeof types / sizeof *types); section++) {
        MPI_Datatype type = types[section], pair, cyclic;
        int bytes;
        MPI_Type_size(type, &bytes);
        _Alignas(16) char data[COUNT * 20], found[COUNT * 20];
        for (int i = 0; i < COUNT * bytes; i++) {
            data[i] = (7 * i + rank + section) % 100 + 1;
        }
        MPI_Type_contiguous(2, type, &pair);
        MPI_Type_create_resized(pair, 0, (2 * size + 1) * bytes, &cyclic);
        MPI_Type_commit(&cyclic);
        MPI_File_set_view(file, section * SECTION_BYTES + 2 * rank * bytes, type, cyclic, representation, MPI_INFO_NULL);
        if (writing) {
            MPI_File_write_all(file, data, COUNT, type, MPI_STATUS_IGNORE);
        } else {
            MPI_File_read_all(file, found, COUNT, type, MPI_STATUS_IGNORE);
            if (memcmp(found, data, COUNT * bytes) != 0) {
                fprintf(stderr, "section %d of %s is wrong\n", section, name);
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
        }
    }
    MPI_File_close(&file);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    for (int writing = 1; writing >= 0; writing--) {
        access_file(arguments[writing ? 1 : 2], "native", writing);
        access_file(arguments[writing ? 1 : 2], "external32", writing);
    }
    MPI_Finalize();
}
