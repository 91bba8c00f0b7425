package io.rondo.mpj;

/** A communicator between two groups: ranks in its calls are those of the other group. */
public final class Intercomm extends Comm {
    private final mpi.Intercomm inter;

    Intercomm(mpi.Intercomm inter) {
        super(inter);
        this.inter = inter;
    }

    @Override
    public Object clone() throws MPIException {
        return new Intercomm(inter.dup());
    }

    public int Remote_size() throws MPIException {
        return inter.getRemoteSize();
    }

    public Group Remote_group() throws MPIException {
        return new Group(inter.getRemoteGroup());
    }

    /** Makes one communicator of both groups. A group that passes true comes after one that passes false. */
    public Intracomm Merge(boolean high) throws MPIException {
        return new Intracomm(inter.merge(high));
    }
}
