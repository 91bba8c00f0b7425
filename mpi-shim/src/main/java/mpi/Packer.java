package mpi;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;

/** The arithmetic of {@code pack} and {@code unpack}. The packed form is the bare data, as it travels. */
final class Packer {
    private Packer() {}

    /** The bytes that so many elements take when packed. */
    static int size(int count, Datatype type) {
        long size = type.map().layout().size();
        if (Datatype.checkCount(count) > 0 && size > Integer.MAX_VALUE / count) {
            throw ErrorClass.COUNT.error("%d elements of %d bytes are more than a byte[] holds", count, size);
        }
        return (int) (size * count);
    }

    /** The part of {@code packed} that the data takes from {@code position} on; copying either way packs or unpacks. */
    static Payload place(Payload data, byte[] packed, int position) {
        if (position < 0) {
            throw ErrorClass.ARG.error("the position %d is negative", position);
        }
        if (data.bytes() > packed.length - (long) position) {
            throw ErrorClass.TRUNCATE.error(
                    "%d bytes at position %d run past the end of a byte[%d]", data.bytes(), position, packed.length);
        }
        return Payload.of(Memory.of(packed).slice(position, data.bytes()));
    }
}
