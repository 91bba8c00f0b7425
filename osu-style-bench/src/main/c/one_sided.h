/* The baseline's one-sided loops, as io.rondo.bench.loop.OneSidedLoop. */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>

enum access { PUT, GET, ACCUMULATE };

static enum { CREATE, ALLOCATE, DYNAMIC } flavor = ALLOCATE;
static enum { FLUSH, FLUSH_LOCAL, LOCK, LOCK_ALL, PSCW, FENCE } epoch;
static MPI_Win win;
static MPI_Aint partner_base;
static MPI_Group partner_group;
static int partner;

/* Whether the target takes part in an epoch. */
static bool is_active(void) {
    return epoch == PSCW || epoch == FENCE;
}

static void open_window(void *memory, size_t bytes) {
    MPI_Group world;
    MPI_Aint base = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &partner);
    partner = 1 - partner;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &partner_group);
    if (flavor == CREATE) {
        MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    } else if (flavor == ALLOCATE) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
        memset(memory, 0, bytes);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_attach(win, memory, bytes ? bytes : 1);
        MPI_Get_address(memory, &base);
    }
    MPI_Sendrecv(&base, 1, MPI_AINT, partner, 0, &partner_base, 1, MPI_AINT, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void begin_iterations(void) {
    if (partner == 1 && (epoch == FLUSH || epoch == FLUSH_LOCAL)) {
        MPI_Win_lock(MPI_LOCK_SHARED, partner, 0, win);
    }
}

static void end_iterations(void) {
    if (partner == 1 && (epoch == FLUSH || epoch == FLUSH_LOCAL)) {
        MPI_Win_unlock(partner, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void issue(enum access access, void **buffers, int size, int count) {
    for (int i = 0; i < count; i++) {
        MPI_Aint at = partner_base + (MPI_Aint)i * size;
        if (access == PUT) {
            MPI_Put(buffers[i], size, MPI_BYTE, partner, at, size, MPI_BYTE, win);
        } else if (access == GET) {
            MPI_Get(buffers[i], size, MPI_BYTE, partner, at, size, MPI_BYTE, win);
        } else {
            MPI_Accumulate(buffers[i], size, MPI_UINT8_T, partner, at, size, MPI_UINT8_T, MPI_SUM, win);
        }
    }
}

/* One epoch, as origin, as target or as both. */
static void run_epoch(enum access access, void **buffers, int size, int count, bool origin, bool target) {
    if (target && epoch == PSCW) {
        MPI_Win_post(partner_group, 0, win);
    }
    if (origin) {
        switch (epoch) {
        case LOCK: MPI_Win_lock(MPI_LOCK_SHARED, partner, 0, win); break;
        case LOCK_ALL: MPI_Win_lock_all(0, win); break;
        case PSCW: MPI_Win_start(partner_group, 0, win); break;
        default: break;
        }
        issue(access, buffers, size, count);
        switch (epoch) {
        case FLUSH: MPI_Win_flush(partner, win); break;
        case FLUSH_LOCAL: MPI_Win_flush_local(partner, win); break;
        case LOCK: MPI_Win_unlock(partner, win); break;
        case LOCK_ALL: MPI_Win_unlock_all(win); break;
        case PSCW: MPI_Win_complete(win); break;
        default: break;
        }
    }
    if (epoch == FENCE) {
        MPI_Win_fence(0, win);
    } else if (target && epoch == PSCW) {
        MPI_Win_wait(win);
    }
}

static double one_sided_stream(enum access access, void **buffers, int size, int count, bool two_way) {
    double start = MPI_Wtime();
    if (epoch == FENCE) {
        MPI_Win_fence(0, win);
    }
    run_epoch(access, buffers, size, count, two_way || partner == 1, two_way || partner == 0);
    return MPI_Wtime() - start;
}

/* With an active target the ranks take turns, and half of the round trip counts. */
static double one_sided_latency(enum access access, void **buffers, int size) {
    double start = MPI_Wtime();
    if (epoch == FENCE) {
        MPI_Win_fence(0, win);
    }
    run_epoch(access, buffers, size, 1, partner == 1, partner == 0);
    if (is_active()) {
        run_epoch(access, buffers, size, 1, partner == 0, partner == 1);
    }
    return (MPI_Wtime() - start) / (is_active() ? 2 : 1);
}
