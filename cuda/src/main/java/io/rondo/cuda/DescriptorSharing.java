package io.rondo.cuda;

import io.rondo.diagnostics.RondoException;
import io.rondo.os.Linux;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shares the memory that has no IPC handle, from pools and virtual memory, by a file descriptor. That works only if it was
 * created for it, and if the importer may take descriptors from the owner, which needs the same right as single copies do.
 */
final class DescriptorSharing {
    // A handle begins with a pool's description of the allocation, which is as long as an IPC handle.
    private static final int KIND = Driver.IPC_HANDLE_BYTES;
    private static final int PROCESS = KIND + 4;
    private static final int DESCRIPTOR = KIND + 8;
    private static final int BYTES = KIND + 16;

    private static final int POOL = 1;
    private static final int VIRTUAL = 2;

    // From cuda.h.
    static final int POSIX_DESCRIPTOR = 1;
    private static final int ON_DEVICE = 1;
    private static final int READ_WRITE = 3;

    /** By address. */
    private final Map<Long, Imported> imports = new HashMap<>();

    /** A pool gives the same address for the same allocation, but does not count how often. */
    private static final class Imported {
        final long pool;
        final long bytes;
        int opens;

        Imported(long pool, long bytes) {
            this.pool = pool;
            this.bytes = bytes;
        }
    }

    static boolean uses(byte[] handle) {
        return ByteBuffer.wrap(handle).getInt(KIND) != 0;
    }

    /** Returns a handle that holds a descriptor open until {@link #unexport}; null if CUDA refuses. */
    static byte @Nullable [] export(long context, Allocation allocation) {
        ByteBuffer handle = ByteBuffer.allocate(Driver.HANDLE_BYTES);
        long descriptor = -1;
        try {
            if (allocation.pool() != 0) {
                // The pool must have been exported before any of its allocations.
                descriptor = Cuda.ask("cuMemPoolExportToShareableHandle", context, allocation.pool(), POSIX_DESCRIPTOR);
                byte[] place = new byte[Driver.IPC_HANDLE_BYTES];
                Cuda.ask(
                        "cuMemPoolExportPointer",
                        context,
                        answer -> {
                            answer.getBytes(0, place);
                            return place;
                        },
                        allocation.base());
                handle.put(place);
            } else {
                long memory = Cuda.ask("cuMemRetainAllocationHandle", context, allocation.base());
                try {
                    descriptor = Cuda.ask("cuMemExportToShareableHandle", context, memory, POSIX_DESCRIPTOR);
                } finally {
                    Cuda.run("cuMemRelease", context, memory);
                }
            }
        } catch (RondoException refused) {
            Linux.close((int) descriptor);
            return null;
        }
        return handle.putInt(KIND, allocation.pool() != 0 ? POOL : VIRTUAL)
                .putInt(PROCESS, Linux.pid())
                .putInt(DESCRIPTOR, (int) descriptor)
                .putLong(BYTES, allocation.exportableBytes())
                .array();
    }

    static void unexport(byte[] handle) {
        Linux.close(ByteBuffer.wrap(handle).getInt(DESCRIPTOR));
    }

    /** Returns the address of the memory here, or {@link Driver#DESCRIPTOR_REFUSED}. */
    synchronized long open(long context, int ordinal, byte[] handle) {
        ByteBuffer fields = ByteBuffer.wrap(handle);
        int descriptor = Linux.takeDescriptor(fields.getInt(PROCESS), fields.getInt(DESCRIPTOR));
        if (descriptor < 0) {
            return Driver.DESCRIPTOR_REFUSED;
        }
        try {
            int[] access = {ON_DEVICE, ordinal, READ_WRITE};
            return Cuda.withCopy(
                    access,
                    where -> fields.getInt(KIND) == POOL
                            ? openPool(context, descriptor, handle, where.address())
                            : openVirtual(context, descriptor, fields.getLong(BYTES), where.address()));
        } catch (RondoException refused) {
            return Driver.DESCRIPTOR_REFUSED;
        } finally {
            Linux.close(descriptor);
        }
    }

    /** Undoes {@link #open}; false if the address is not from there. */
    synchronized boolean close(long context, long address) {
        Imported imported = imports.get(address);
        if (imported != null && --imported.opens == 0) {
            imports.remove(address);
            if (imported.pool != 0) {
                Cuda.run("cuMemFree_v2", context, address);
                destroyIfUnused(context, imported.pool);
            } else {
                Cuda.run("cuMemUnmap", context, address, imported.bytes);
                Cuda.run("cuMemAddressFree", context, address, imported.bytes);
            }
        }
        return imported != null;
    }

    private long openPool(long context, int descriptor, byte[] handle, long access) {
        long pool = Cuda.ask("cuMemPoolImportFromShareableHandle", context, descriptor, POSIX_DESCRIPTOR);
        try {
            Cuda.run("cuMemPoolSetAccess", context, pool, access, 1);
            long address =
                    Cuda.withCopy(handle, place -> Cuda.ask("cuMemPoolImportPointer", context, pool, place.address()));
            return remember(address, pool, 0);
        } finally {
            destroyIfUnused(context, pool);
        }
    }

    private long openVirtual(long context, int descriptor, long bytes, long access) {
        long memory = Cuda.ask("cuMemImportFromShareableHandle", context, descriptor, POSIX_DESCRIPTOR);
        long address = 0;
        try {
            address = Cuda.ask("cuMemAddressReserve", context, bytes);
            Cuda.run("cuMemMap", context, address, bytes, 0, memory);
            Cuda.run("cuMemSetAccess", context, address, bytes, access, 1);
            return remember(address, 0, bytes);
        } catch (RondoException e) {
            Cuda.attempt("cuMemUnmap", context, address, bytes);
            Cuda.attempt("cuMemAddressFree", context, address, bytes);
            throw e;
        } finally {
            Cuda.run("cuMemRelease", context, memory);
        }
    }

    private long remember(long address, long pool, long bytes) {
        imports.computeIfAbsent(address, absent -> new Imported(pool, bytes)).opens++;
        return address;
    }

    /** An imported pool keeps all its memory allocated, even after its owner has destroyed it. */
    private void destroyIfUnused(long context, long pool) {
        if (imports.values().stream().noneMatch(imported -> imported.pool == pool)) {
            Cuda.attempt("cuMemPoolDestroy", context, pool);
        }
    }
}
