/*
 * The loops of Rondo's benchmarks in C, to run on any MPI. rondo versus builds it and compares the two.
 *
 *   mpicc -O2 -o baseline baseline.c -ldl
 *   mpirun -np 2 baseline osu_bibw -W 10 D D
 *
 * With --serve it takes the turns that the lines on its standard input ask for, as io.rondo.bench.BenchmarkServer does.
 */
#define _GNU_SOURCE
#include <getopt.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu.h"
#include "hop.h"
#include "one_sided.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { LARGE = 8192, MOST_SIZES = 64, PAGE = 4096, REFUSED = 2, CACHE_LINE = 64, POLL_MICROS = 5000 };
enum memory { HOST, PINNED, DEVICE };
enum family { LATENCY, BANDWIDTH, COLLECTIVE };

static const char usage[] =
    "Usage: baseline BENCHMARK [-m [MIN:]MAX] [--sizes LIST] [-i N] [-x N] [-W N] [-b single|multiple] [-d cuda]\n"
    "                          [--memory direct|pinned|device] [--csv] [--serve FILE] [H|D H|D]\n"
    "                          [-w create|allocate|dynamic] [-s flush|flush_local|lock|lock_all|pscw|fence]\n"
    "Benchmarks: osu_latency osu_bw osu_bibw osu_barrier osu_bcast osu_allreduce osu_alltoall\n"
    "            osu_iallreduce osu_ialltoall, fresh (latency of data just written), solver (first steps, in ms)\n"
    "            osu_put_latency osu_get_latency osu_acc_latency osu_put_bw osu_get_bw osu_put_bibw\n"
    "Limits, without MPI: bare_copy (for osu_bw with a GPU) and bare_sum (for osu_allreduce -d cuda)\n"
    "Example: mpirun -np 2 baseline osu_bw -m 8:1M\n";

static int rank, ranks;
static int sizes[MOST_SIZES], size_count;
static int iterations = -1, skipped = -1, window = 64;
static bool buffer_per_message, csv;
static const char *hop_file; /* given with --serve */
static double compute_seconds; /* between a nonblocking collective's start and its wait */
static enum memory memories[2]; /* of the first rank, and of the others */
static void **out, **in, *acknowledgement;
static MPI_Request *sends, *receives;

/* Ends the job if any rank has a problem; the first of them prints it. Every rank must call it. */
static void refuse_if(bool problem, const char *message, const char *detail) {
    int own = problem ? rank : ranks, first;
    MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == ranks) {
        return;
    }
    if (first == rank) {
        fprintf(stderr, "baseline: %s%s\n", message, detail);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    exit(REFUSED);
}

static void abort_if(bool problem, const char *message) {
    if (problem) {
        fprintf(stderr, "baseline: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* Memory */

static void *allocate(enum memory memory, size_t bytes) {
    void *buffer = NULL;
    bytes = bytes ? bytes : 1;
    bool failed;
    if (memory == DEVICE) {
        failed = cuda.allocate(&buffer, bytes) || cuda.fill(buffer, 0, bytes) || cuda.synchronize();
    } else {
        failed = memory == PINNED ? cuda.allocate_pinned(&buffer, bytes, 0) : posix_memalign(&buffer, PAGE, bytes);
        if (!failed) {
            memset(buffer, 0, bytes);
        }
    }
    refuse_if(failed, "out of memory; choose smaller sizes", "");
    return buffer;
}

static void **allocate_window(enum memory memory, size_t bytes, bool each) {
    void **buffers = calloc(window, sizeof *buffers);
    refuse_if(!buffers, "out of memory; choose a smaller window", "");
    for (int i = 0; i < window; i++) {
        buffers[i] = i == 0 || each ? allocate(memory, bytes) : buffers[0];
    }
    return buffers;
}

/* One iteration of each benchmark. It returns its seconds. */

static double ping_pong(int size) {
    if (rank == 1) {
        MPI_Recv(in[0], size, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(out[0], size, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
        return 0;
    }
    double start = MPI_Wtime();
    MPI_Send(out[0], size, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
    MPI_Recv(in[0], size, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return (MPI_Wtime() - start) / 2;
}

/* As io.rondo.bench.loop.FreshPingPong. */

static void write_and_send(int size, char stamp) {
    char *data = out[0];
    for (int i = 0; i < size; i += CACHE_LINE) {
        data[i] = stamp;
    }
    MPI_Send(data, size, MPI_BYTE, 1 - rank, 1, MPI_COMM_WORLD);
}

static void receive_and_read(int size, char stamp) {
    char *data = in[0];
    MPI_Recv(data, size, MPI_BYTE, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int wrong_bits = 0;
    for (int i = 0; i < size; i += CACHE_LINE) {
        wrong_bits |= data[i] ^ stamp;
    }
    abort_if(wrong_bits, "a message arrived with wrong data");
}

static double fresh_ping_pong(int size) {
    static unsigned char stamp;
    stamp++;
    if (rank == 1) {
        receive_and_read(size, stamp);
        write_and_send(size, stamp);
        return 0;
    }
    double start = MPI_Wtime();
    write_and_send(size, stamp);
    receive_and_read(size, stamp);
    return (MPI_Wtime() - start) / 2;
}

static void send_window(int size) {
    for (int i = 0; i < window; i++) {
        MPI_Isend(out[i], size, MPI_BYTE, 1 - rank, 100, MPI_COMM_WORLD, &sends[i]);
    }
}

static void receive_window(int size) {
    for (int i = 0; i < window; i++) {
        MPI_Irecv(in[i], size, MPI_BYTE, 1 - rank, 100, MPI_COMM_WORLD, &receives[i]);
    }
}

static void await_window(MPI_Request *requests) {
    /* MPICH's MPI_STATUSES_IGNORE is an address that gcc would warn about if it could see it. */
    MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;
    MPI_Waitall(window, requests, no_statuses);
}

static double one_way_stream(int size) {
    if (rank == 1) {
        receive_window(size);
        await_window(receives);
        MPI_Send(acknowledgement, 4, MPI_BYTE, 0, 101, MPI_COMM_WORLD);
        return 0;
    }
    double start = MPI_Wtime();
    send_window(size);
    await_window(sends);
    MPI_Recv(acknowledgement, 4, MPI_BYTE, 1, 101, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Wtime() - start;
}

static double two_way_stream(int size) {
    double start = MPI_Wtime();
    receive_window(size);
    send_window(size);
    await_window(sends);
    await_window(receives);
    return MPI_Wtime() - start;
}

static double barrier(int size) {
    (void)size;
    double start = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

static double stop_and_separate(double start) {
    double elapsed = MPI_Wtime() - start;
    MPI_Barrier(MPI_COMM_WORLD);
    return elapsed;
}

static double bcast(int size) {
    double start = MPI_Wtime();
    MPI_Bcast(out[0], size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return stop_and_separate(start);
}

static double allreduce(int size) {
    double start = MPI_Wtime();
    MPI_Allreduce(out[0], in[0], size / (int)sizeof(float), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    return stop_and_separate(start);
}

static double alltoall(int size) {
    double start = MPI_Wtime();
    MPI_Alltoall(out[0], size, MPI_BYTE, in[0], size, MPI_BYTE, MPI_COMM_WORLD);
    return stop_and_separate(start);
}

/* As io.rondo.bench.loop.Overlap: the time in the library, without that of the computation. */
static double compute_and_wait(double start, MPI_Request *request) {
    double from = MPI_Wtime(), now = from;
    while (now - from < compute_seconds) {
        now = MPI_Wtime();
    }
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return stop_and_separate(start) - (now - from);
}

static double iallreduce(int size) {
    MPI_Request request;
    double start = MPI_Wtime();
    MPI_Iallreduce(out[0], in[0], size / (int)sizeof(float), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, &request);
    return compute_and_wait(start, &request);
}

static double ialltoall(int size) {
    MPI_Request request;
    double start = MPI_Wtime();
    MPI_Ialltoall(out[0], size, MPI_BYTE, in[0], size, MPI_BYTE, MPI_COMM_WORLD, &request);
    return compute_and_wait(start, &request);
}

static double put_latency(int size) {
    return one_sided_latency(PUT, out, size);
}

static double get_latency(int size) {
    return one_sided_latency(GET, out, size);
}

static double acc_latency(int size) {
    return one_sided_latency(ACCUMULATE, out, size);
}

static double put_stream(int size) {
    return one_sided_stream(PUT, out, size, window, false);
}

static double get_stream(int size) {
    return one_sided_stream(GET, out, size, window, false);
}

static double two_way_puts(int size) {
    return one_sided_stream(PUT, out, size, window, true);
}

/* The limits: the first rank moves the same bytes by itself. */

static double stop_unless_failed(double start, bool failed) {
    abort_if(failed, "the CUDA driver reports an error");
    return MPI_Wtime() - start;
}

static double bare_copy(int size) {
    double start = MPI_Wtime();
    bool failed = false;
    for (int i = 0; rank == 0 && i < window; i++) {
        failed |= cuda.copy(in[i], out[i], size, NULL) != 0;
    }
    return stop_unless_failed(start, failed || (rank == 0 && cuda.synchronize()));
}

static double bare_sum(int size) {
    double start = MPI_Wtime();
    return stop_unless_failed(start, rank == 0 && !sum_blocks(out[0], in[0], size, ranks));
}

static const struct benchmark {
    const char *name, *title;
    double (*iterate)(int size);
    enum family family;
    int smallest;
    bool one_sided;
} benchmarks[] = {
    {"osu_latency", "Latency", ping_pong, LATENCY, 0, false},
    {"fresh", "Fresh Data Latency", fresh_ping_pong, LATENCY, 0, false},
    {"osu_bw", "Bandwidth", one_way_stream, BANDWIDTH, 1, false},
    {"osu_bibw", "Bi-Directional Bandwidth", two_way_stream, BANDWIDTH, 1, false},
    {"osu_barrier", "Barrier Latency", barrier, COLLECTIVE, 0, false},
    {"osu_bcast", "Broadcast Latency", bcast, COLLECTIVE, 1, false},
    {"osu_allreduce", "Allreduce Latency", allreduce, COLLECTIVE, sizeof(float), false},
    {"osu_alltoall", "All-to-All Personalized Exchange Latency", alltoall, COLLECTIVE, 1, false},
    {"osu_iallreduce", "Non-blocking Allreduce Latency", iallreduce, COLLECTIVE, sizeof(float), false},
    {"osu_ialltoall", "Non-blocking All-to-All Latency", ialltoall, COLLECTIVE, 1, false},
    {"osu_put_latency", "MPI_Put Latency", put_latency, LATENCY, 1, true},
    {"osu_get_latency", "MPI_Get Latency", get_latency, LATENCY, 1, true},
    {"osu_acc_latency", "MPI_Accumulate Latency", acc_latency, LATENCY, 1, true},
    {"osu_put_bw", "MPI_Put Bandwidth", put_stream, BANDWIDTH, 1, true},
    {"osu_get_bw", "MPI_Get Bandwidth", get_stream, BANDWIDTH, 1, true},
    {"osu_put_bibw", "MPI_Put Bi-Directional Bandwidth", two_way_puts, BANDWIDTH, 1, true},
    {"bare_copy", "Bare cuMemcpy Bandwidth", bare_copy, BANDWIDTH, 1, false},
    {"bare_sum", "Bare Kernel Latency", bare_sum, COLLECTIVE, sizeof(float), false},
}, *benchmark;

static const struct {
    const char *metric;
    int largest, small_iterations, large_iterations, iterations_per_skip;
} families[] = {
    [LATENCY] = {"Latency (us)", 4 << 20, 10000, 1000, 100},
    [BANDWIDTH] = {"Bandwidth (MB/s)", 4 << 20, 100, 20, 10},
    [COLLECTIVE] = {"Avg Latency(us)", 1 << 20, 1000, 100, 10},
};

/* Options */

static int number(const char *text, int least) {
    char *end;
    double value = (double)strtol(text, &end, 10);
    const char *units = "kKmMgG", *unit = *end ? strchr(units, *end) : NULL;
    bool has_digits = end != text;
    if (unit) {
        value *= 1 << 10 * (1 + (unit - units) / 2);
        end++;
    }
    refuse_if(!has_digits || *end || value < least || value > INT_MAX, "not an acceptable number: ", text);
    return (int)value;
}

static void double_sizes(long min, long max) {
    size_count = 0;
    for (long size = min; size <= max; size = size ? 2 * size : 1) {
        sizes[size_count++] = (int)size;
    }
}

static void read_range(char *text) {
    char *colon = strchr(text, ':'), *last = colon ? colon + 1 : text;
    if (colon) {
        *colon = '\0';
    }
    int min = colon && *text ? number(text, 0) : benchmark->smallest;
    double_sizes(min, *last ? number(last, 0) : families[benchmark->family].largest);
}

static void read_sizes(char *list) {
    size_count = 0;
    for (char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        refuse_if(size_count == MOST_SIZES, "too many sizes", "");
        sizes[size_count++] = number(word, 0);
    }
}

/* The position of the word among the choices. */
#define choice(word, ...) position_of(word, (const char *[]){__VA_ARGS__, NULL})

static int position_of(const char *word, const char *choices[]) {
    int found = -1;
    for (int i = 0; choices[i]; i++) {
        found = strcmp(word, choices[i]) == 0 ? i : found;
    }
    refuse_if(found < 0, "not a choice here: ", word);
    return found;
}

static void read_sides(char **words, int count) {
    refuse_if(count != 2 || benchmark->family == COLLECTIVE, "unexpected ", words[0]);
    bool first = choice(words[0], "H", "D"), second = choice(words[1], "H", "D");
    enum memory host = memories[0] == PINNED ? PINNED : HOST;
    memories[0] = first ? DEVICE : host;
    memories[1] = second ? DEVICE : host;
}

static void read_options(int argc, char **argv) {
    static const struct option long_forms[] = {
        {"message-size", 1, NULL, 'm'}, {"iterations", 1, NULL, 'i'}, {"warmup", 1, NULL, 'x'},
        {"window-size", 1, NULL, 'W'},  {"buffer-num", 1, NULL, 'b'}, {"accelerator", 1, NULL, 'd'},
        {"sizes", 1, NULL, 'S'},        {"memory", 1, NULL, 'K'},     {"csv", 0, NULL, 'C'},
        {"serve", 1, NULL, 'O'},        {"win-option", 1, NULL, 'w'}, {"sync-option", 1, NULL, 's'},
        {NULL, 0, NULL, 0}};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "m:i:x:W:b:d:w:s:", long_forms, NULL)) != -1;) {
        switch (option) {
        case 'm': read_range(optarg); break;
        case 'S': read_sizes(optarg); break;
        case 'i': iterations = number(optarg, 1); break;
        case 'x': skipped = number(optarg, 0); break;
        case 'W': window = number(optarg, 1); break;
        case 'b': buffer_per_message = choice(optarg, "single", "multiple"); break;
        case 'd': choice(optarg, "cuda"); memories[0] = memories[1] = DEVICE; break;
        case 'K': memories[0] = memories[1] = choice(optarg, "direct", "pinned", "device"); break;
        case 'w': flavor = choice(optarg, "create", "allocate", "dynamic"); break;
        case 's': epoch = choice(optarg, "flush", "flush_local", "lock", "lock_all", "pscw", "fence"); break;
        case 'C': csv = true; break;
        case 'O': hop_file = optarg; break;
        default: refuse_if(true, "unknown option, or one without its value: ", argv[optind - 1]);
        }
    }
    if (optind < argc) {
        read_sides(argv + optind, argc - optind);
    }
}

/* Running */

/* As io.rondo.bench.loop.OneSidedLoop, a rank has only the memory that it uses. */
static void prepare_one_sided(enum memory memory, size_t largest) {
    bool two_way = benchmark->iterate == two_way_puts, streams = benchmark->family == BANDWIDTH;
    refuse_if(two_way && !is_active(), "osu_put_bibw takes -s pscw or fence", "");
    bool both = two_way || (!streams && is_active());
    size_t exposed = rank == 1 || both ? largest * (streams ? window : 1) : 0;
    out = allocate_window(memory, rank == 0 || both ? largest : 0, streams);
    flavor = flavor == ALLOCATE && (memories[0] != HOST || memories[1] != HOST) ? CREATE : flavor;
    open_window(flavor == ALLOCATE ? NULL : allocate(memory, exposed), exposed);
}

static void prepare(void) {
    MPI_Comm node;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    open_hop(hop_file, node);
    MPI_Comm_free(&node);
    enum memory memory = memories[rank > 0];
    bool copies = benchmark->iterate == bare_copy, sums = benchmark->iterate == bare_sum;
    bool reads = benchmark->iterate == fresh_ping_pong;
    bool exchanges = benchmark->iterate == alltoall || benchmark->iterate == ialltoall;
    refuse_if((copies && memory == HOST) || (sums && memory != DEVICE) || (reads && memory == DEVICE),
              "wrong memory for ", benchmark->name);
    refuse_if(memory != HOST && !open_gpu(local_rank), "device and pinned memory need an NVIDIA GPU", "");

    size_t largest = 0;
    for (int i = 0; i < size_count; i++) {
        largest = (size_t)sizes[i] > largest ? (size_t)sizes[i] : largest;
    }
    if (benchmark->one_sided) {
        prepare_one_sided(memory, largest);
        return;
    }
    largest = sums ? (largest + FOUR_FLOATS) * ranks : exchanges ? largest * ranks : largest;
    bool each = buffer_per_message && benchmark->family == BANDWIDTH;
    out = allocate_window(memory, largest, each);
    in = allocate_window(copies ? memories[1] : memory, largest, each);
    acknowledgement = allocate(memory, 4);
    sends = calloc(window, sizeof *sends);
    receives = calloc(window, sizeof *receives);
    refuse_if(!sends || !receives, "out of memory; choose a smaller window", "");
}

static int usual_iterations(int size) {
    return size > LARGE ? families[benchmark->family].large_iterations : families[benchmark->family].small_iterations;
}

static int usual_skipped(int size) {
    return usual_iterations(size) / families[benchmark->family].iterations_per_skip;
}

static double run(int size, int count) {
    double seconds = 0;
    if (benchmark->one_sided) {
        begin_iterations();
    }
    for (int i = 0; i < count; i++) {
        seconds += benchmark->iterate(size);
    }
    if (benchmark->one_sided) {
        end_iterations();
    }
    return seconds;
}

/* The mean microseconds of an iteration: for a collective over all ranks, and otherwise rank 0's. */
static double time_of(int size, int untimed, int timed) {
    run(size, untimed);
    double micros = run(size, timed) * 1e6 / timed, sum = 0;
    MPI_Allreduce(&micros, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return benchmark->family == COLLECTIVE && benchmark->iterate != bare_sum ? sum / ranks : micros;
}

/* The benchmark's metric, on rank 0. */
static double measure(int size) {
    MPI_Barrier(MPI_COMM_WORLD);
    double micros =
        time_of(size, skipped < 0 ? usual_skipped(size) : skipped, iterations < 0 ? usual_iterations(size) : iterations);
    int streams = benchmark->iterate == two_way_stream || benchmark->iterate == two_way_puts ? 2 : 1;
    return benchmark->family == BANDWIDTH ? (double)size * window * streams / micros : micros;
}

/* Sleeps until the next size and its untimed and timed iterations are known. False after the last. */
static bool next_turn(int turn[3]) {
    if (rank == 0) {
        turn[2] = scanf("%d %d %d", &turn[0], &turn[1], &turn[2]) == 3 ? turn[2] : 0;
        for (int other = 1; other < ranks; other++) {
            MPI_Send(turn, 3, MPI_INT, other, 0, MPI_COMM_WORLD);
        }
    } else {
        int arrived;
        while (MPI_Iprobe(0, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE) == MPI_SUCCESS && !arrived) {
            usleep(POLL_MICROS);
        }
        MPI_Recv(turn, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    /* Ranks leave this barrier as they wake, and the next one in step. */
    MPI_Barrier(MPI_COMM_WORLD);
    return turn[2] > 0;
}

static void serve(void) {
    for (int turn[3] = {0}; next_turn(turn);) {
        double hop_before = hop_nanos(rank);
        double micros = time_of(turn[0], turn[1], turn[2]), overlap = 0;
        if (benchmark->iterate == iallreduce || benchmark->iterate == ialltoall) {
            compute_seconds = micros / 1e6;
            overlap = 100 - 100 * time_of(turn[0], 0, turn[2]) / micros;
            compute_seconds = 0;
        }
        double hop_after = hop_nanos(rank);
        if (rank == 0) {
            printf("= %.5f %.1f %.1f %.1f 0\n", micros, hop_before, hop_after, overlap < 0 ? 0 : overlap);
            fflush(stdout);
        }
    }
}

static void report(void) {
    const char *metric = families[benchmark->family].metric;
    if (rank == 0 && csv) {
        printf("Size,%s\n", metric);
    } else if (rank == 0) {
        printf("# OSU MPI %s Test v7.0 (Rondo's C baseline)\n%-10s%18s\n", benchmark->title, "# Size", metric);
    }
    /* The Java side sweeps the sizes to warm its compiler, which also sets up connections and registers memory. */
    for (int i = 0; i < size_count; i++) {
        run(sizes[i], 2 * usual_skipped(sizes[i]));
    }
    for (int i = 0; i < size_count; i++) {
        double value = measure(sizes[i]);
        if (rank == 0) {
            printf(csv ? "%d,%.4f\n" : "%-10d%18.2f\n", sizes[i], value);
            fflush(stdout);
        }
    }
}

/* As io.rondo.versus.program.SolverSteps. */
static void solver(void) {
    enum { HALO_DOUBLES = 128 };
    static double edge[HALO_DOUBLES], halo[HALO_DOUBLES];
    double millis[3], sum, start = MPI_Wtime();
    MPI_Request requests[2];
    MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;
    for (int mark = 0, step = 0, until = 1000, flag = 0; mark < 3; mark++, until *= 10) {
        for (; step < until; step++) {
            edge[0] = step;
            MPI_Irecv(halo, HALO_DOUBLES, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
            MPI_Isend(edge, HALO_DOUBLES, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
            MPI_Waitall(2, requests, no_statuses);
            MPI_Allreduce(halo, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            abort_if(sum != 2.0 * step, "wrong sum");
            if (rank == 0) {
                MPI_Send(&flag, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
            } else {
                MPI_Recv(&flag, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }
        }
        millis[mark] = 1e3 * (MPI_Wtime() - start);
    }
    if (rank == 0) {
        printf("= %.4f %.4f %.4f\n", millis[0], millis[1], millis[2]);
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[argc - 1], "--help") == 0 || strcmp(argv[argc - 1], "-h") == 0) {
        fputs(usage, stdout);
        return argc < 2 ? REFUSED : 0;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (strcmp(argv[1], "solver") == 0) {
        abort_if(ranks != 2, "the solver needs exactly 2 ranks");
        solver();
        return MPI_Finalize();
    }
    for (size_t i = 0; i < LENGTH(benchmarks); i++) {
        benchmark = strcmp(argv[1], benchmarks[i].name) == 0 ? &benchmarks[i] : benchmark;
    }
    refuse_if(!benchmark, "no such benchmark: ", argv[1]);
    double_sizes(benchmark->smallest, families[benchmark->family].largest);
    epoch = benchmark->iterate == two_way_puts ? PSCW : FLUSH;
    read_options(argc - 1, argv + 1);
    if (benchmark->iterate == barrier) {
        double_sizes(0, 0);
    }
    refuse_if(size_count == 0, "the smallest size is above the largest", "");
    refuse_if(benchmark->family != COLLECTIVE && ranks != 2, "this benchmark needs exactly 2 ranks", "");
    prepare();
    hop_file ? serve() : report();
    if (benchmark->one_sided) {
        MPI_Win_free(&win);
    }
    MPI_Finalize();
    return 0;
}
