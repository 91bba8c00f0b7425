package io.rondo.selection;

import io.rondo.memory.MemoryKind;

/** Whether the sender's buffer, and then the receiver's, is on the host or on a device. */
public enum MemoryPair {
    /** From host memory that has an address, such as a direct buffer. */
    HH,
    /** From an array to any host memory. The collector may move an array, so fewer paths can read it. */
    AH,
    HD,
    DH,
    DD;

    public static MemoryPair of(MemoryKind from, boolean toDevice) {
        if (from == MemoryKind.DEVICE) {
            return toDevice ? DD : DH;
        } else if (toDevice) {
            return HD;
        }
        return from == MemoryKind.HEAP ? AH : HH;
    }

    public boolean involvesDevice() {
        return fromDevice() || toDevice();
    }

    public boolean fromDevice() {
        return this == DH || this == DD;
    }

    public boolean toDevice() {
        return this == HD || this == DD;
    }

    /** Such as {@code host to device}. */
    public String description() {
        String from = this == AH ? "array" : "host";
        return (fromDevice() ? "device" : from) + " to " + (toDevice() ? "device" : "host");
    }
}
