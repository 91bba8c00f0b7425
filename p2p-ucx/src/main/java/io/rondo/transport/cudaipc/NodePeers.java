package io.rondo.transport.cudaipc;

import io.rondo.transport.JobContext;
import org.jspecify.annotations.Nullable;

/** The ranks of this node, by their index on it. */
final class NodePeers {
    private final JobContext job;
    private final int ownIndex;
    private final @Nullable NodePeer[] members;
    private final NodePeer own;

    NodePeers(JobContext job) {
        this.job = job;
        this.ownIndex = job.processes().localIndex(job.processes().rank());
        this.members = new NodePeer[job.processes().localSize()];
        this.own = new NodePeer(job.doorbells().of(job.processes().rank()));
    }

    int size() {
        return members.length;
    }

    int ownIndex() {
        return ownIndex;
    }

    int ownRank() {
        return job.processes().rank();
    }

    NodePeer own() {
        return own;
    }

    int indexOf(int rank) {
        return job.processes().localIndex(rank);
    }

    NodePeer get(int index) {
        NodePeer member = members[index];
        if (member == null) {
            member = new NodePeer(job.doorbells().of(job.processes().localRank(index)));
            members[index] = member;
        }
        return member;
    }
}
