package io.rondo.collective.device;

import io.rondo.cuda.GpuContext;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.PeerBuffers;
import java.util.UUID;

/** One rank's post about its GPU and its two buffers, as another has read it. An empty buffer has no key. */
final class Offer {
    private static final int UUID_HIGH = 0;
    private static final int UUID_LOW = 8;
    private static final int DELEGATES = 16;
    private static final int INPUT_BYTES = 24;
    private static final int OUTPUT_BYTES = 32;
    private static final int INPUT_KEY = 40;
    private static final int OUTPUT_KEY = INPUT_KEY + PeerBuffers.KEY_BYTES;
    static final int BYTES = OUTPUT_KEY + PeerBuffers.KEY_BYTES;

    long inputBytes;
    long outputBytes;

    /** The rank that launches kernels on this one's behalf, which may be itself. */
    int worker;

    /** The addresses of the buffers in the reader's context, once it has opened them. */
    long input;

    long output;

    private long at;
    private long uuidHigh;
    private long uuidLow;
    private boolean delegates;

    /** Writes this rank's post, and returns whether others can map its buffers. */
    static boolean write(PeerBuffers windows, GpuContext gpu, Memory input, Memory output, Memory board, long at) {
        UUID device = gpu.device().uuid();
        board.putLong(at + UUID_HIGH, device.getMostSignificantBits());
        board.putLong(at + UUID_LOW, device.getLeastSignificantBits());
        board.putLong(at + DELEGATES, windows.delegates() ? 1 : 0);
        board.putLong(at + INPUT_BYTES, input.size());
        board.putLong(at + OUTPUT_BYTES, output.size());
        return (input.size() == 0 || windows.publish(input, board, at + INPUT_KEY))
                && (output.size() == 0 || windows.publish(output, board, at + OUTPUT_KEY));
    }

    void read(Memory board, long offset) {
        at = offset;
        uuidHigh = board.getLong(at + UUID_HIGH);
        uuidLow = board.getLong(at + UUID_LOW);
        delegates = board.getLong(at + DELEGATES) != 0;
        inputBytes = board.getLong(at + INPUT_BYTES);
        outputBytes = board.getLong(at + OUTPUT_BYTES);
    }

    /** Whether one kernel may serve both ranks. */
    boolean sharesKernelWith(Offer other) {
        return delegates && other.delegates && uuidHigh == other.uuidHigh && uuidLow == other.uuidLow;
    }

    /** Returns whether it could. */
    boolean openInput(PeerBuffers windows, GpuContext gpu, Memory board) {
        input = inputBytes == 0 ? 0 : windows.open(gpu, board, at + INPUT_KEY);
        return inputBytes == 0 || input != 0;
    }

    boolean openOutput(PeerBuffers windows, GpuContext gpu, Memory board) {
        output = outputBytes == 0 ? 0 : windows.open(gpu, board, at + OUTPUT_KEY);
        return outputBytes == 0 || output != 0;
    }
}
