package io.rondo.network;

import java.nio.ByteBuffer;

/** What all jobs call a process. The number under which a rank knows a process of another job is its own affair. */
public record ProcessId(long job, int rank) {
    public static final int BYTES = Long.BYTES + Integer.BYTES;

    public static ProcessId read(ByteBuffer from) {
        return new ProcessId(from.getLong(), from.getInt());
    }

    public ByteBuffer write(ByteBuffer to) {
        return to.putLong(job).putInt(rank);
    }

    public boolean precedes(ProcessId other) {
        return job != other.job ? job < other.job : rank < other.rank;
    }

    // The generated methods take tens of milliseconds to link, which every spawned process would pay.

    @Override
    public boolean equals(Object other) {
        return other instanceof ProcessId id && job == id.job && rank == id.rank;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(job) + rank;
    }
}
