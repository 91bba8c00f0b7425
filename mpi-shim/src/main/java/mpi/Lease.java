package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What an operation holds of a buffer for as long as it runs: a {@link StagedBuffer staged copy}, or device memory or an
 * arena that must not be freed under it. Arrays and ordinary direct buffers need none, since a reference keeps them valid.
 *
 * <p>The leases of one operation form a chain, which ends as a whole, under the rank's lock.
 */
abstract class Lease {
    private @Nullable Lease next;

    /**
     * Gives the buffers back to the program, with what was received in them.
     *
     * @param done an operation that is not yet released
     * @return its failure, or else why what it received cannot be delivered; null if all is well
     */
    static @Nullable RondoException end(@Nullable Lease chain, Operation done) {
        RondoException failure = done.error();
        long arrived = failure == null || failure.errorClass == ErrorClass.TRUNCATE ? done.bytes() : 0;
        for (Lease lease = chain; lease != null; lease = lease.next) {
            try {
                lease.release(arrived);
            } catch (RondoException undelivered) {
                failure = failure == null ? undelivered : failure;
            }
        }
        return failure;
    }

    /** Called when the program has freed the request of an operation that holds this. */
    void onFree(Operation running) {}

    /** Puts this lease at the head of a chain, and returns the longer chain. */
    final Lease before(@Nullable Lease chain) {
        next = chain;
        return this;
    }

    /** Called once, with the size of the message if the operation is a receive. */
    abstract void release(long arrived);
}
