package io.rondo.file;

import io.rondo.collective.Agreement;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The position in a file that its ranks share: one word in the shared memory of rank 0, so there is no side file. Ranks on
 * that node add to it directly. The others ask by an active message, which rank 0 answers even while its program computes.
 */
final class SharedPointer {
    private static final int ANSWER_TAG = 1;

    private final PointToPoint p2p;
    private final Context context;
    private @Nullable SharedSegment word;
    private boolean listening;

    SharedPointer(PointToPoint p2p, Context context) {
        this.p2p = p2p;
        this.context = context;
    }

    /** All ranks call this. Those that share memory with rank 0 map the word. */
    void create(Agreement all, boolean nearRoot) {
        word = all.share(nearRoot || context.rank == 0 ? 0 : -1, Long.BYTES, "the memory of the shared file pointer");
    }

    /** On rank 0: has questions answered from now on. It needs the lock. */
    void listen() {
        listening = true;
        p2p.progress.beginService();
    }

    /** On rank 0. */
    long getAndAdd(long bytes) {
        return memory().getAndAddLong(0, bytes);
    }

    /** On rank 0, while no other rank uses it. */
    long getAndSet(long position) {
        long was = memory().getLong(0);
        memory().putLong(0, position);
        return was;
    }

    /** Moves it on, and returns where it was. It needs the lock, and may wait. */
    long advance(long bytes, String call) {
        if (word != null) {
            return getAndAdd(bytes);
        }
        long[] answer = new long[1];
        // Answers come in the order of the questions, so several threads need no tags of their own.
        Operation receive = p2p.receive(context, 0, ANSWER_TAG, Payload.of(Memory.of(answer)));
        new FileMessage(FileMessage.Kind.ADVANCE, context.rank, bytes).send(p2p, context, 0);
        p2p.progress.await(receive, call);
        receive.releaseOrThrow();
        return answer[0];
    }

    /** On rank 0: does the {@link #advance} of a rank on another node. */
    void answer(int asker, long bytes) {
        long[] answer = {getAndAdd(bytes)};
        p2p.send(context, asker, ANSWER_TAG, Payload.of(Memory.of(answer)), SendMode.STANDARD)
                .release();
    }

    void close() {
        if (listening) {
            p2p.progress.endService();
        }
        if (word != null) {
            word.close();
        }
    }

    private Memory memory() {
        return Objects.requireNonNull(word).memory;
    }
}
