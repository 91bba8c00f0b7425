package mpi;

import org.jspecify.annotations.Nullable;

/**
 * What an operation holds of a buffer for as long as it runs: a {@link StagedBuffer staged copy}, or device memory that
 * must not be freed under it. Arrays and ordinary direct buffers need none, since a reference keeps them valid.
 *
 * <p>The leases of one operation form a chain, which ends as a whole, under the rank's lock.
 */
abstract class Lease {
    private @Nullable Lease next;

    /** Puts this lease at the head of a chain. */
    final Lease before(@Nullable Lease chain) {
        next = chain;
        return this;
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
