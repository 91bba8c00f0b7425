package mpi;

import io.rondo.memory.Memory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What class {@link Buffer} does not tell: the element type, the byte order, whether the memory can be freed while the
 * buffer is in use, and how much of it lies before a slice. Thread-safe.
 */
final class NioBuffers {
    private static final boolean HAS_ARENAS = Runtime.version().feature() >= 21;
    private static final int LEAST_SWEEP = 64;

    /** A slice of fewer elements is hardly ever registered with an adapter. */
    private static final int LEAST_CUT = 8 << 10;

    private static int nextCut;
    private static int sweepAt = LEAST_SWEEP;

    /** In a class of its own, since many programs never need any of it. */
    private static final class Noted {
        /** Direct buffers that are known to be of no arena. Asking Java takes reflection and allocates. */
        static final Cache ORDINARY = new Cache();

        /** Those from {@code MPI.newXxxBuffer}, whose slices need no entry in {@link #EXTENTS}. */
        static final Cache OWN = new Cache();

        /** Searched only for a negative displacement. Guarded by its own lock. */
        static final List<Extent> EXTENTS = new ArrayList<>();

        /** The latest slices of direct buffers. Races lose some, so it needs no lock. */
        static final @Nullable Cut[] CUTS = new Cut[4];
    }

    private NioBuffers() {}

    static BasicType elementOf(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return BasicType.BYTE;
        } else if (buffer instanceof DoubleBuffer) {
            return BasicType.DOUBLE;
        } else if (buffer instanceof IntBuffer) {
            return BasicType.INT;
        } else if (buffer instanceof LongBuffer) {
            return BasicType.LONG;
        } else if (buffer instanceof FloatBuffer) {
            return BasicType.FLOAT;
        }
        return buffer instanceof CharBuffer ? BasicType.CHAR : BasicType.SHORT;
    }

    static ByteOrder orderOf(Buffer buffer) {
        if (buffer instanceof ByteBuffer bytes) {
            return bytes.order();
        } else if (buffer instanceof DoubleBuffer doubles) {
            return doubles.order();
        } else if (buffer instanceof IntBuffer ints) {
            return ints.order();
        } else if (buffer instanceof LongBuffer longs) {
            return longs.order();
        } else if (buffer instanceof FloatBuffer floats) {
            return floats.order();
        }
        return buffer instanceof CharBuffer chars ? chars.order() : ((ShortBuffer) buffer).order();
    }

    /** Whether a direct buffer belongs to an {@code Arena}, which the program may close at any moment. */
    static boolean canBeClosed(Buffer direct) {
        if (!HAS_ARENAS || Noted.ORDINARY.contains(direct)) {
            return false;
        }
        boolean closeable = Arenas.owns(direct);
        if (!closeable) {
            Noted.ORDINARY.add(direct);
        }
        return closeable;
    }

    /** Notes a new direct buffer. Any view of {@code whole} keeps it, and so the note, alive. */
    static <B extends Buffer> B allocated(ByteBuffer whole, B view) {
        Noted.ORDINARY.add(view);
        Noted.OWN.add(view);
        record(new Extent(whole, 0));
        return view;
    }

    /** The rest of a buffer from an index on. It moves the buffer's position there, as Open MPI does. */
    static Buffer slice(Buffer buffer, int index) {
        Buffer slice = buffer.clear().position(index).slice();
        if (buffer.isDirect() && !Noted.OWN.contains(buffer)) {
            record(new Extent(slice, (long) index * elementOf(buffer).unit));
        }
        if (buffer.isDirect() && slice.capacity() >= LEAST_CUT) {
            Noted.CUTS[nextCut++ & (Noted.CUTS.length - 1)] = new Cut(slice, uncut(buffer));
        }
        return slice;
    }

    /**
     * The direct buffer that one was just {@linkplain #slice cut} from, or else that one itself. A program cuts a new slice
     * for each call, and a transport that keeps buffers registered is to know them again.
     */
    static Buffer uncut(Buffer direct) {
        for (Cut cut : Noted.CUTS) {
            Buffer whole = cut != null && cut.refersTo(direct) ? cut.whole.get() : null;
            if (whole != null) {
                return whole;
            }
        }
        return direct;
    }

    /** Whether so many bytes before a direct buffer's first are known to lie in the memory that it was cut from. */
    static boolean reachesBack(long address, long bytes) {
        long start = address;
        synchronized (Noted.EXTENTS) {
            // Newest first, since a slice is younger than the slice that it was cut from.
            for (int i = Noted.EXTENTS.size() - 1; i >= 0 && start > address - bytes; i--) {
                start = Noted.EXTENTS.get(i).startAround(start);
            }
        }
        return start <= address - bytes;
    }

    private static void record(Extent extent) {
        synchronized (Noted.EXTENTS) {
            if (Noted.EXTENTS.size() == sweepAt) {
                Noted.EXTENTS.removeIf(old -> old.refersTo(null));
                sweepAt = LEAST_SWEEP + 2 * Noted.EXTENTS.size();
            }
            Noted.EXTENTS.add(extent);
        }
    }

    /** A slice, and what it was cut from. */
    private static final class Cut extends WeakReference<Buffer> {
        final WeakReference<Buffer> whole;

        Cut(Buffer slice, Buffer whole) {
            super(slice);
            this.whole = new WeakReference<>(whole);
        }
    }

    /** Memory that is valid while a direct buffer lives: the buffer's own, and so many bytes before it. */
    private static final class Extent extends WeakReference<Buffer> {
        private final long bytesBefore;

        Extent(Buffer buffer, long bytesBefore) {
            super(buffer);
            this.bytesBefore = bytesBefore;
        }

        /** The start of this extent if the address lies in it; otherwise the address. */
        long startAround(long address) {
            Buffer buffer = get();
            if (buffer == null || canBeClosed(buffer)) {
                return address;
            }
            Memory memory = Memory.of(buffer);
            long start = memory.address() - bytesBefore;
            return start <= address && address <= memory.address() + memory.size() ? start : address;
        }
    }

    /** A weak set by identity that may forget any member. Races lose members too, so it needs no lock. */
    private static final class Cache {
        private static final int SLOTS = 4096;

        private final @Nullable WeakReference<?>[] slots = new WeakReference<?>[SLOTS];

        boolean contains(Buffer buffer) {
            int slot = System.identityHashCode(buffer) & (SLOTS - 1);
            return at(slot) == buffer || at(slot ^ 1) == buffer;
        }

        void add(Buffer buffer) {
            int slot = System.identityHashCode(buffer) & (SLOTS - 1);
            slots[at(slot) == null ? slot : slot ^ 1] = new WeakReference<>(buffer);
        }

        private @Nullable Object at(int slot) {
            WeakReference<?> member = slots[slot];
            return member == null ? null : member.get();
        }
    }

    /** Package {@code java.lang.foreign}, by reflection because the library is compiled for Java 17. */
    private static final class Arenas {
        private static final Method OF_BUFFER;
        private static final Method SCOPE;
        private static final Object GLOBAL_SCOPE;

        static {
            try {
                Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
                OF_BUFFER = segment.getMethod("ofBuffer", Buffer.class);
                SCOPE = segment.getMethod("scope");
                GLOBAL_SCOPE = SCOPE.invoke(segment.getField("NULL").get(null));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.lang.foreign is not as in Java 21", e);
            }
        }

        /** Java promises an arena's buffer the arena's scope every time, so one that gets two scopes has no arena. */
        static boolean owns(Buffer direct) {
            try {
                Object scope = SCOPE.invoke(OF_BUFFER.invoke(null, direct));
                return scope == SCOPE.invoke(OF_BUFFER.invoke(null, direct)) && !scope.equals(GLOBAL_SCOPE);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.lang.foreign is not as in Java 21", e);
            }
        }
    }
}
