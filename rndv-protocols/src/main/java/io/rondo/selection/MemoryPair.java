package io.rondo.selection;

/** Whether the sender's buffer, and then the receiver's, is on the host or on a device. */
public enum MemoryPair {
    HH,
    HD,
    DH,
    DD;

    public static MemoryPair of(boolean fromDevice, boolean toDevice) {
        if (fromDevice) {
            return toDevice ? DD : DH;
        }
        return toDevice ? HD : HH;
    }

    boolean fromDevice() {
        return this == DH || this == DD;
    }
}
