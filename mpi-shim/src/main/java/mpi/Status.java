package mpi;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.ImmediatePath;

/** What a receive or a probe found, or how another operation ended. */
public final class Status {
    long bytes;

    /** The message's {@link Datatype#stamp}; 0 on the immediate path, which takes only the stamp that is asked for. */
    int stamp;

    private int source = MPI.ANY_SOURCE;
    private int tag = MPI.ANY_TAG;
    private int error;
    private int index;
    private boolean cancelled;

    /** The empty status, for {@link Comm#recvObject(Class, int, int, Status)} to fill. */
    public Status() {}

    /** The outcome of an operation that is done. */
    Status(Operation operation) {
        RondoException failure = operation.error();
        if (failure != null) {
            error = failure.errorClass.code;
        }
        cancelled = operation.isCancelled();
        if (!cancelled) {
            source = operation.source();
            tag = operation.tag();
            bytes = operation.bytes();
            stamp = operation.stamp();
        }
    }

    /** A message that the immediate path has received, as {@link ImmediatePath#receive} describes it. */
    Status(int source, long found) {
        this.source = source == MPI.ANY_SOURCE ? (int) found >>> 24 : source;
        this.tag = (int) (found >>> Integer.SIZE);
        this.bytes = found & ImmediatePath.BYTE_COUNT;
    }

    /** The sender's rank. */
    public int getSource() {
        return source;
    }

    /** The message's tag. */
    public int getTag() {
        return tag;
    }

    /** {@link MPI#SUCCESS}, or the error class of an operation that {@link Request#getStatus} found to have failed. */
    public int getError() {
        return error;
    }

    /** The request's position in the array given to one of the any and some calls of {@link Request}; otherwise 0. */
    public int getIndex() {
        return index;
    }

    /** How many whole elements of a type the message holds; {@link MPI#UNDEFINED} if not a whole number or no int. */
    public int getCount(Datatype type) throws MPIException {
        Library.session();
        try {
            // A type map would be worked out just for this.
            long size = Buffers.present(type).plainSize > 0
                    ? type.plainSize
                    : type.map().size();
            if (size == 0) {
                return 0;
            }
            return bytes % size == 0 ? narrow(bytes / size) : MPI.UNDEFINED;
        } catch (RondoException e) {
            throw Library.raise("Status.getCount", e);
        }
    }

    /** How many basic elements the message holds, read as this type; {@link MPI#UNDEFINED} if that is no int. */
    public int getElements(Datatype type) throws MPIException {
        return narrow(getElementsX(type).getCount());
    }

    /** {@link #getElements} without its limit. */
    public Count getElementsX(Datatype type) throws MPIException {
        long elements =
                Library.call("Status.getElements", () -> Datatype.mapOf(type).elementsIn(bytes));
        return new Count(elements < 0 ? MPI.UNDEFINED : elements);
    }

    /** Makes the status report this many basic elements of a type. */
    public void setElements(Datatype type, int count) throws MPIException {
        setElementsX(type, new Count(count));
    }

    /** {@link #setElements} without its limit. */
    public void setElementsX(Datatype type, Count count) throws MPIException {
        bytes = Library.call(
                "Status.setElements", () -> Datatype.mapOf(type).bytesOf(Datatype.checkCount(count.getCount())));
    }

    /** Whether {@link Request#cancel} stopped the operation. */
    public boolean isCancelled() throws MPIException {
        Library.session();
        return cancelled;
    }

    /** Sets what {@link #isCancelled} reports. */
    public void setCancelled(boolean flag) throws MPIException {
        Library.session();
        cancelled = flag;
    }

    /** Such as {@code Status[source 1, tag 7, 16 bytes]}. */
    @Override
    public String toString() {
        return "Status[source " + nameOf(source) + ", tag " + (tag == MPI.ANY_TAG ? "ANY_TAG" : tag) + ", " + bytes
                + " bytes" + (error == MPI.SUCCESS ? "" : ", error " + error) + (cancelled ? ", cancelled]" : "]");
    }

    /** A rank, or the constant that stands in for one. */
    static String nameOf(int rank) {
        return rank == MPI.ANY_SOURCE ? "ANY_SOURCE" : rank == MPI.PROC_NULL ? "PROC_NULL" : Integer.toString(rank);
    }

    void copy(Status received) {
        source = received.source;
        tag = received.tag;
        bytes = received.bytes;
    }

    Status at(int position) {
        index = position;
        return this;
    }

    private static int narrow(long count) {
        return count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
    }
}
