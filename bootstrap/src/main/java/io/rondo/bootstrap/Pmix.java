package io.rondo.bootstrap;

import io.rondo.os.NativeLibrary;
import org.jspecify.annotations.Nullable;

/** The calls of libpmix that start-up needs. A negative result is a status, which {@link #describe} puts in words. */
final class Pmix {
    /** The rank under which facts about the whole job are filed. */
    static final int WHOLE_JOB = -2;

    static final int FENCE_PENDING = 1;

    static {
        NativeLibrary.require();
    }

    private Pmix() {}

    /** Returns null, or why the file cannot serve. */
    static native @Nullable String load(String file);

    static native String describe(int status);

    /** Connects to the server, and returns our rank. */
    static native int init();

    /** Returns -1 if there is no such value. */
    static native int getNumber(int rank, String key);

    static native byte @Nullable [] getBytes(int rank, String key);

    static native int publish(String key, byte[] bytes);

    /** Waits for all ranks, and fetches what they published. */
    static native int collect();

    static native void startFence();

    static native int fenceStatus();

    static native boolean serverLost();

    static native void abort(int status, String reason);

    static native void finish();
}
