package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import io.rondo.os.ProcessTree;
import java.util.List;
import java.util.Optional;

/** Finds out whether the kernel lets one rank read another's memory, by trying. */
final class SingleCopyProbe {
    private SingleCopyProbe() {}

    /** Why this rank cannot read the memory of a rank of its node, which may be itself, while one reads its own. Collective. */
    static Optional<String> obstacle(ControlComm control, int neighbour, int reader) {
        Memory word = Memory.allocate(Long.BYTES);
        Memory copy = Memory.allocate(Long.BYTES);
        try {
            List<String> addresses = control.allGather(Linux.pid() + " " + word.address());
            if (reader != control.rank()) {
                // As the transport does before a peer's first copy.
                int pid = Integer.parseInt(addresses.get(reader).split(" ", 2)[0]);
                Linux.allowTracer(ProcessTree.commonAncestor(Linux.parentPid(), pid));
            }
            control.allGather(""); // all must have allowed it before any reads
            String[] theirs = addresses.get(neighbour).split(" ", 2);
            int result = HostCopy.copyAcross(copy, Integer.parseInt(theirs[0]), Long.parseLong(theirs[1]), false);
            control.allGather(""); // the word must last until the neighbour has read it
            return result < 0 ? Optional.of(Linux.describe(result)) : Optional.empty();
        } finally {
            word.free();
            copy.free();
        }
    }
}
