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

    public boolean fromDevice() {
        return this == DH || this == DD;
    }

    public boolean toDevice() {
        return this == HD || this == DD;
    }

    /** Such as {@code host to device}. */
    public String description() {
        return (fromDevice() ? "device" : "host") + " to " + (toDevice() ? "device" : "host");
    }
}
