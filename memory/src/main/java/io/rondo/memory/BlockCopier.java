package io.rondo.memory;

/** Something that copies equally spaced blocks between spans: the processor at once, or a device in its own time. */
@FunctionalInterface
public interface BlockCopier {
    BlockCopier HOST = HostCopy::copyStrided;

    /** Copies as {@link HostCopy#copyStrided} does. */
    void move(
            Memory from,
            long fromOffset,
            long fromStride,
            Memory to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks);
}
