package io.rondo.transport.cudaipc;

/** Whether another rank can copy from and to this one's GPU memory. If not, this rank must launch those copies itself. */
public enum PeerAccess {
    MAPS,
    /** It has not tried yet, and its GPU is hidden from this rank or has no peer access; or compute-sanitizer may stop it. */
    UNKNOWN,
    /** It has used no GPU so far. */
    NO_GPU,
    /** It is on another node, CUDA IPC is not allowed, or mapping has failed. */
    CANNOT_MAP
}
