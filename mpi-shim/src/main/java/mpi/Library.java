package mpi;

import io.rondo.diagnostics.RondoException;
import io.rondo.runtime.Rank;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of the library in this process. */
final class Library {
    /** Null before {@code Init} and after {@code Finalize}. */
    static volatile @Nullable Session session;

    static volatile boolean finalized;

    private Library() {}

    static synchronized void start(int threadLevel) {
        if (session != null || finalized) {
            throw new MPIException(finalized ? "MPI is finalized." : "MPI is already initialized.");
        }
        Session started = new Session(Rank.start(), threadLevel);
        session = started;
        String port = started.rank.parentPort();
        if (port != null) {
            Intercomm parent = DynamicCalls.connect(MPI.COMM_WORLD, "Init", port, null, 0);
            parent.setName("MPI_COMM_PARENT");
            started.parent = parent;
        }
    }

    /** Other threads' calls fail from here on, those that are waiting included. */
    static void finish() {
        Session ending = enter();
        finalized = true;
        try {
            if (ending.files != null) {
                ending.files.drain("Finalize");
            }
            ending.rank.finish();
        } catch (RondoException e) {
            throw raise("Finalize", e);
        } finally {
            try {
                if (ending.files != null) {
                    ending.files.close();
                }
            } finally {
                session = null;
                ending.progress.exit();
            }
        }
    }

    /** Throws unless the library is between {@code Init} and {@code Finalize}. */
    static Session session() {
        Session current = session;
        if (current == null) {
            throw new MPIException(finalized ? "MPI is finalized." : "MPI is not initialized.");
        }
        return current;
    }

    /** Begins a call that uses the layers below. It must end with {@link Session#exit}. */
    static Session enter() {
        Session current = session();
        current.progress.lock.lock();
        if (finalized) {
            current.progress.lock.unlock();
            throw new MPIException("MPI is finalized.");
        }
        return current;
    }

    /** Runs a call that involves no communicator and needs no lock. Its failures go to COMM_WORLD's handler. */
    static <T extends @Nullable Object> T call(String call, Supplier<T> body) {
        session();
        try {
            return body.get();
        } catch (RondoException failure) {
            throw raise(call, failure);
        }
    }

    static void run(String call, Runnable body) {
        call(call, () -> {
            body.run();
            return true;
        });
    }

    /** Gives a failure that belongs to no communicator to COMM_WORLD's handler; the caller throws what comes back. */
    static MPIException raise(String call, RondoException failure) {
        return MPI.COMM_WORLD.errhandler.handle(call, failure);
    }
}
