package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.Revocable;
import io.rondo.progress.Operation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import mpi.StagedBuffer.Access;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@code MemorySegment} of Java 22 a buffer. Native code must never touch one whose arena has been closed, so what
 * happens depends on who can close that. Used under the rank's lock.
 *
 * <ul>
 *   <li>An array's segment, or one of the global arena: nobody. It is used in place.
 *   <li>A confined arena: only the calling thread. A blocking call works in place, and a nonblocking one on a copy.
 *       A window has a {@link CloseAlarm}.
 *   <li>Any other arena: any thread. It is {@linkplain OpenArena held open}, unless a copy costs less.
 * </ul>
 */
final class Segments {
    /** Holding an arena open takes four switches between threads, in which about this much can be copied. */
    private static final long LEAST_BYTES_TO_HOLD = 512 << 10;

    private static final @Nullable Class<?> SEGMENT = Runtime.version().feature() >= 22 ? type("MemorySegment") : null;

    /** For how long the library uses a buffer. */
    enum Use {
        /** Until the call returns. */
        BLOCKING,
        /** Until a later call completes the operation. */
        NONBLOCKING,
        /** Indefinitely, while the program works on it too, so that a copy will not do. */
        EXPOSED
    }

    private final BlockPool pool;

    /** By scope. */
    private final Map<Object, OpenArena> held = new HashMap<>();

    Segments(BlockPool pool) {
        this.pool = pool;
    }

    static boolean isSegment(@Nullable Object buffer) {
        return SEGMENT != null && SEGMENT.isInstance(buffer);
    }

    static long sizeOf(Object segment) {
        return (Long) Api.call(Api.BYTE_SIZE, segment);
    }

    /**
     * Points the memory at a segment, or at a copy that has room for its bytes up to {@code end}.
     *
     * @return what the operation must hold, which for a copy is a {@link StagedBuffer} to fill; null for nothing
     */
    @Nullable
    Lease open(Object segment, long end, Access access, Use use, Memory memory) {
        Object scope = Api.call(Api.SCOPE, segment);
        if (!(Boolean) Api.call(Api.IS_ACCESSIBLE_BY, segment, Thread.currentThread())) {
            throw ErrorClass.BUFFER.error("the segment's Arena is confined to another thread");
        } else if (!(Boolean) Api.call(Api.IS_ALIVE, scope)) {
            throw ErrorClass.BUFFER.error("the segment's Arena is closed");
        } else if (access != Access.READ && (Boolean) Api.call(Api.IS_READ_ONLY, segment)) {
            throw ErrorClass.BUFFER.error("the segment to receive into is read-only");
        }
        long address = (Long) Api.call(Api.ADDRESS, segment);
        if (!(Boolean) Api.call(Api.IS_NATIVE, segment)) {
            Optional<?> array = (Optional<?>) Api.call(Api.HEAP_BASE, segment);
            if (array.isEmpty()) {
                return stage(segment, end, access, memory); // A read-only segment hides its array.
            }
            memory.wrapAddress(MemoryKind.HEAP, address, sizeOf(segment), array.get());
            return null;
        }
        // Only memory that may be written can stay registered with an adapter.
        Object owner = access == Access.READ && (Boolean) Api.call(Api.IS_READ_ONLY, segment)
                ? segment
                : new Revocable(segment, address, sizeOf(segment), Segments::isAlive);
        memory.wrapAddress(MemoryKind.NATIVE, address, sizeOf(segment), owner);
        if (scope.equals(Api.GLOBAL_SCOPE)) {
            return null;
        } else if ((Boolean) Api.call(Api.IS_ACCESSIBLE_BY, segment, Api.STRANGER)) {
            boolean worthHolding = end >= LEAST_BYTES_TO_HOLD || use == Use.EXPOSED || held.containsKey(scope);
            return worthHolding ? new Hold(segment, scope) : stage(segment, end, access, memory);
        } else if (use == Use.EXPOSED) {
            return new CloseAlarm(segment, scope);
        }
        return use == Use.BLOCKING ? null : stage(segment, end, access, memory);
    }

    private static boolean isAlive(Object segment) {
        return (Boolean) Api.call(Api.IS_ALIVE, Api.call(Api.SCOPE, segment));
    }

    private StagedBuffer stage(Object segment, long end, Access access, Memory memory) {
        Memory block = pool.take(end);
        memory.wrap(block);
        Object copy = Api.call(Api.REINTERPRET, Api.call(Api.OF_ADDRESS, null, block.address()), end);
        return new StagedBuffer(pool, block, 1, access) {
            @Override
            void copy(long offset, long bytes, boolean back) {
                Api.call(Api.COPY, null, back ? copy : segment, offset, back ? segment : copy, offset, bytes);
            }
        };
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName("java.lang.foreign." + name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError("java.lang.foreign is not as in Java 22", e);
        }
    }

    /** Ends the job if a confined arena is closed while other ranks may use its memory. Nothing can keep it open. */
    private static final class CloseAlarm extends Lease {
        private volatile boolean armed = true;

        CloseAlarm(Object segment, Object scope) {
            // Java attaches an action to an arena, of which it asks only the scope.
            Object arena =
                    Proxy.newProxyInstance(null, new Class<?>[] {Api.ARENA}, (proxy, method, arguments) -> scope);
            Api.call(Api.REINTERPRET_WITH_CLEANUP, segment, arena, (Consumer<?>) unused -> onClose());
        }

        @Override
        void release(long arrived) {
            armed = false;
        }

        private void onClose() {
            Session running = Library.session;
            if (armed && running != null) {
                running.rank.abort(
                        ErrorClass.BUFFER.code,
                        "a confined Arena was closed before the window on its memory was freed");
            }
        }
    }

    /** One operation's share in an {@link OpenArena}. */
    private final class Hold extends Lease {
        private final Object scope;
        private @Nullable OpenArena arena;

        Hold(Object segment, Object scope) {
            this.scope = scope;
            arena = held.computeIfAbsent(scope, unused -> new OpenArena(segment));
            arena.holds++;
        }

        /** A program that learns from its peer that the operation is over may close the arena without another call. */
        @Override
        void onFree(Operation running) {
            running.reportTo(index -> release(0), 0);
        }

        @Override
        void release(long arrived) {
            if (arena != null && --arena.holds == 0) {
                held.remove(scope);
                arena.letGo();
            }
            arena = null;
        }
    }

    /**
     * An arena that refuses to be closed. Java promises that only while one of its segments is an argument of a native call,
     * so a thread makes such a call, to a function that is {@link #waitInCall}.
     */
    private static final class OpenArena {
        private static final ThreadLocal<OpenArena> OF_THREAD = new ThreadLocal<>();
        private static final Executor THREADS = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "rondo-arena");
            thread.setDaemon(true);
            return thread;
        });
        private static final MethodHandle NATIVE_CALL = link();

        private final CompletableFuture<Boolean> entered = new CompletableFuture<>();
        private final CompletableFuture<Boolean> released = new CompletableFuture<>();
        private final CompletableFuture<Boolean> left = new CompletableFuture<>();
        private int holds;

        OpenArena(Object segment) {
            THREADS.execute(() -> {
                OF_THREAD.set(this);
                try {
                    NATIVE_CALL.invoke(segment);
                } catch (Throwable closed) {
                    entered.completeExceptionally(closed);
                }
                left.complete(true);
            });
            try {
                entered.join();
            } catch (CompletionException e) {
                throw ErrorClass.BUFFER.error("the segment's Arena is closed: %s", e.getCause());
            }
        }

        /** Returns once the arena can be closed. */
        void letGo() {
            released.complete(true);
            left.join();
        }

        @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Native code calls it, with the segment's address.
        private static void waitInCall(Object address) {
            OpenArena arena = Objects.requireNonNull(OF_THREAD.get());
            arena.entered.complete(true);
            arena.released.join();
        }

        private static MethodHandle link() {
            try {
                Class<?> linkerType = type("Linker");
                Class<?> descriptor = type("FunctionDescriptor");
                Object linker = linkerType.getMethod("nativeLinker").invoke(null);
                Object options = Array.newInstance(type("Linker$Option"), 0);
                Object arguments = Array.newInstance(type("MemoryLayout"), 1);
                Array.set(arguments, 0, type("ValueLayout").getField("ADDRESS").get(null));
                Object signature =
                        descriptor.getMethod("ofVoid", arguments.getClass()).invoke(null, arguments);
                MethodHandle body = MethodHandles.lookup()
                        .findStatic(OpenArena.class, "waitInCall", MethodType.methodType(void.class, Object.class))
                        .asType(MethodType.methodType(void.class, Api.SEGMENT));
                Object forEver = Api.ARENA.getMethod("global").invoke(null);
                Object function = linkerType
                        .getMethod("upcallStub", MethodHandle.class, descriptor, Api.ARENA, options.getClass())
                        .invoke(linker, body, signature, forEver, options);
                return (MethodHandle) linkerType
                        .getMethod("downcallHandle", Api.SEGMENT, descriptor, options.getClass())
                        .invoke(linker, function, signature, options);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot link a native call", e);
            }
        }
    }

    /** By reflection, because the library is compiled for Java 17. It is looked up when the first segment is seen. */
    private static final class Api {
        static final Class<?> SEGMENT = type("MemorySegment");
        static final Class<?> ARENA = type("Arena");
        static final Method ADDRESS = method(SEGMENT, "address");
        static final Method BYTE_SIZE = method(SEGMENT, "byteSize");
        static final Method COPY = method(SEGMENT, "copy", SEGMENT, long.class, SEGMENT, long.class, long.class);
        static final Method HEAP_BASE = method(SEGMENT, "heapBase");
        static final Method IS_ACCESSIBLE_BY = method(SEGMENT, "isAccessibleBy", Thread.class);
        static final Method IS_NATIVE = method(SEGMENT, "isNative");
        static final Method IS_READ_ONLY = method(SEGMENT, "isReadOnly");
        static final Method OF_ADDRESS = method(SEGMENT, "ofAddress", long.class);
        static final Method REINTERPRET = method(SEGMENT, "reinterpret", long.class);
        static final Method REINTERPRET_WITH_CLEANUP = method(SEGMENT, "reinterpret", ARENA, Consumer.class);
        static final Method SCOPE = method(SEGMENT, "scope");
        static final Method IS_ALIVE = method(SCOPE.getReturnType(), "isAlive");
        static final Object GLOBAL_SCOPE = call(SCOPE, call(OF_ADDRESS, null, 0L));

        /** A thread that owns no arena. */
        static final Thread STRANGER = new Thread("rondo-stranger");

        static Object call(Method method, @Nullable Object target, Object... arguments) {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw (RuntimeException) Objects.requireNonNull(e.getCause());
            } catch (IllegalAccessException e) {
                throw new LinkageError("java.lang.foreign is not as in Java 22", e);
            }
        }

        private static Method method(Class<?> owner, String name, Class<?>... parameters) {
            try {
                return owner.getMethod(name, parameters);
            } catch (NoSuchMethodException e) {
                throw new LinkageError("java.lang.foreign is not as in Java 22", e);
            }
        }
    }
}
