package io.rondo.collective.schedule;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Where a schedule's places are during one run. A run on host buffers borrows its scratch memory at the start. One on
 * device buffers waits until a step needs some, since most of it is for branches that are seldom taken.
 */
final class Binding {
    private final Engine engine;
    private final long scratchBytes;
    private final long hostScratchBytes;
    private final boolean borrowsAtStart;
    private final Memory send = new Memory();
    private final Memory receive = new Memory();
    private long sendOffset;
    private long receiveOffset;
    private @Nullable Memory scratch;
    private @Nullable Memory hostScratch;

    Binding(Script script) {
        this.engine = script.engine;
        this.scratchBytes = script.scratch.peak();
        this.hostScratchBytes = script.hostScratch.peak();
        this.borrowsAtStart = !script.onDevice && scratchBytes > 0;
    }

    void set(@Nullable Payload sendBuffer, @Nullable Payload receiveBuffer) {
        if (borrowsAtStart) {
            scratch = engine.hostWorkspace.take(scratchBytes, receive);
        }
        if (sendBuffer != null) {
            send.wrap(sendBuffer.memory());
            sendOffset = sendBuffer.offset();
        }
        if (receiveBuffer != null) {
            receive.wrap(receiveBuffer.memory());
            receiveOffset = receiveBuffer.offset();
        }
    }

    Payload bind(Region region, Payload into) {
        Place place = region.place();
        if (place == Place.SEND) {
            return into.set(send, sendOffset + region.offset(), region.layout(), region.count());
        }
        if (place == Place.RECEIVE) {
            return into.set(receive, receiveOffset + region.offset(), region.layout(), region.count());
        }
        Memory memory = place == Place.SCRATCH ? scratch() : hostScratch();
        return into.set(memory, region.offset(), region.layout(), region.count());
    }

    void clear() {
        send.clear();
        receive.clear();
        if (scratch != null) {
            engine.workspace.give(scratch);
            scratch = null;
        }
        if (hostScratch != null) {
            engine.hostWorkspace.give(hostScratch);
            hostScratch = null;
        }
    }

    private Memory scratch() {
        if (scratch == null) {
            scratch = engine.workspace.take(scratchBytes, send.onDevice() ? send : receive);
        }
        return scratch;
    }

    private Memory hostScratch() {
        if (hostScratch == null) {
            hostScratch = engine.hostWorkspace.take(hostScratchBytes, receive);
        }
        return hostScratch;
    }
}
