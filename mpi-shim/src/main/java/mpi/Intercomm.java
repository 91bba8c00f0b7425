package mpi;

import io.rondo.comm.Creation;
import java.util.Objects;

/** A communicator between two groups: ranks in its calls are those of the other group. See {@link #createIntercomm}. */
public final class Intercomm extends Comm {
    Intercomm() {}

    static Intercomm create(Comm localComm, int localLeader, Comm peerComm, int remoteLeader, int tag) {
        return localComm.derive(
                new Intercomm(),
                "createIntercomm",
                local -> Creation.join(local, localLeader, peerComm::communicator, remoteLeader, tag));
    }

    /** A communicator with the same members, topology, attributes and hints, whose messages are separate. */
    @Override
    public Intercomm dup() throws MPIException {
        return duplicate(new Intercomm(), "dup", null, true);
    }

    /** {@link #dup} with other hints. */
    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return duplicate(new Intercomm(), "dupWithInfo", Objects.requireNonNull(info), true);
    }

    /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} has been completed. */
    @Override
    public Intercomm iDup() throws MPIException {
        return duplicate(new Intercomm(), "iDup", null, false);
    }

    /** The same as {@link #dup}. */
    @Override
    public Intercomm clone() {
        return dup();
    }

    /** The number of ranks in the other group. */
    public int getRemoteSize() throws MPIException {
        return valid("getRemoteSize").remote().size();
    }

    /** The other group. */
    public Group getRemoteGroup() throws MPIException {
        return new Group(valid("getRemoteGroup").remote());
    }

    /** Makes one communicator of both groups. A group that passes true comes after one that passes false. */
    public Intracomm merge(boolean high) throws MPIException {
        return derive(new Intracomm(), "merge", both -> Creation.merge(both, high));
    }

    /** The communicator to the ranks that spawned this job. It is null if none did, and once it has been freed. */
    public static Intercomm getParent() throws MPIException {
        Intercomm parent = Library.session().parent;
        return parent != null ? parent : new Intercomm();
    }
}
