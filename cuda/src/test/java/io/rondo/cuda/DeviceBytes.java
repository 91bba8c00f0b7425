package io.rondo.cuda;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;

/** Writes and reads a GPU's memory through the driver alone, so that tests do not check the library with itself. */
public final class DeviceBytes {
    private DeviceBytes() {}

    public static void write(Driver driver, long context, long address, byte[] bytes) {
        Memory host = Memory.allocate(bytes.length);
        HostCopy.copy(Memory.of(bytes), 0, host, 0, bytes.length);
        driver.copy(context, Driver.LEGACY_STREAM, host.address(), address, bytes.length);
        host.free();
    }

    public static byte[] read(Driver driver, long context, long address, int length) {
        byte[] bytes = new byte[length];
        Memory host = Memory.allocate(length);
        driver.copy(context, Driver.LEGACY_STREAM, address, host.address(), length);
        HostCopy.copy(host, 0, Memory.of(bytes), 0, length);
        host.free();
        return bytes;
    }
}
