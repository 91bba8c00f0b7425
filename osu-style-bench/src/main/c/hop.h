/* Times a cache line's way between the cores of two ranks, as io.rondo.bench.CacheLineHop does. */
#include <fcntl.h>
#include <mpi.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { HOP_ANSWERED, HOP_PING, HOP_STOP, HOP_TRIPS = 1000, HOP_TRIPS_PER_CLOCK_READ = 20 };

static atomic_int *hop_word;

/* Collective. Only two ranks on one node that both can map the file can measure. */
static void open_hop(const char *file, MPI_Comm node) {
    int ranks, neighbours, descriptor = file ? open(file, O_RDWR) : -1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_size(node, &neighbours);
    void *word = mmap(NULL, sizeof *hop_word, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    int usable = ranks == 2 && neighbours == 2 && word != MAP_FAILED;
    MPI_Allreduce(MPI_IN_PLACE, &usable, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    hop_word = usable ? word : NULL;
}

static void hop_call(int value) {
    atomic_store_explicit(hop_word, value, memory_order_release);
    while (atomic_load_explicit(hop_word, memory_order_acquire) != HOP_ANSWERED) {
    }
}

static int hop_answer(void) {
    int value;
    while ((value = atomic_load_explicit(hop_word, memory_order_acquire)) == HOP_ANSWERED) {
    }
    atomic_store_explicit(hop_word, HOP_ANSWERED, memory_order_release);
    return value;
}

/* Collective. The time of one way on rank 0, or zero if it cannot be measured. */
static double hop_nanos(int rank) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (!hop_word) {
        return 0;
    }
    if (rank == 1) {
        while (hop_answer() != HOP_STOP) {
        }
        return 0;
    }
    hop_call(HOP_PING);
    double start = MPI_Wtime(), elapsed = 0;
    int trips = 0;
    /* Two ranks on one core would take a time slice for each trip. */
    for (; trips < HOP_TRIPS && elapsed < 2e-3; trips += HOP_TRIPS_PER_CLOCK_READ) {
        for (int i = 0; i < HOP_TRIPS_PER_CLOCK_READ; i++) {
            hop_call(HOP_PING);
        }
        elapsed = MPI_Wtime() - start;
    }
    hop_call(HOP_STOP);
    return 1e9 * elapsed / (2 * trips);
}
