package io.rondo.transport.cudaipc;

/** Whether another rank can copy from and to this one's GPU memory. If not, this rank must launch those copies itself. */
public enum PeerAccess {
    MAPS,
    /** It has not tried yet, and its GPU is hidden from this rank or has no peer access. */
    UNKNOWN,
    /** It has calls pending that must not, as {@link ControlSegment} explains. */
    BLIND,
    /** It has used no GPU so far. */
    NO_GPU,
    /** It is on another node, CUDA IPC is not allowed, mapping has failed, or the GPU had no room for staging memory. */
    CANNOT_MAP
}
