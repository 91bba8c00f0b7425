package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What an operation holds of a buffer for as long as it runs: a {@link StagedBuffer staged copy}, or device memory that
 * must not be freed under it. Arrays and ordinary direct buffers need none, since a reference keeps them valid.
 *
 * <p>The leases of one operation form a chain, which ends as a whole, under the rank's lock.
 */
abstract class Lease {
    /** The size of the message that a point-to-point receive has brought. */
    long arrived;

    private @Nullable Lease next;

    /** Puts this lease at the head of a chain. */
    final Lease before(@Nullable Lease chain) {
        next = chain;
        return this;
    }

    /** Notes how much a receive has brought. The operation must be done, and not yet released. */
    final void noteArrival(Operation operation) {
        RondoException failure = operation.error();
        if (failure == null || failure.errorClass() == ErrorClass.TRUNCATE) {
            for (Lease lease = this; lease != null; lease = lease.next) {
                lease.arrived = Math.max(lease.arrived, operation.bytes());
            }
        }
    }

    /** Gives the buffers back to the program, with what was received in them. The operation must be done. */
    final void end() {
        try {
            release();
        } finally {
            if (next != null) {
                next.end();
            }
        }
    }

    /** Called once. It throws a RondoException if what was received cannot be delivered. */
    abstract void release();
}
