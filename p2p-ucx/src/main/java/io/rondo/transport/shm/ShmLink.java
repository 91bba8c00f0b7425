package io.rondo.transport.shm;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Link;
import io.rondo.transport.TransportKind;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A link on one node. Each end is a mailbox with a single ring, so that it can be given back by itself. */
public final class ShmLink extends Link {
    private final JobContext job;
    private final ShmTransport transport;
    private final byte[] doorbellAddress;
    private final Memory frame = new Memory();

    private @Nullable SharedSegment mailbox;
    private @Nullable SharedSegment peerMailbox;
    private int bulkBytes;

    /** As in {@link Rings}; 0 while not connected. */
    private long node;

    public ShmLink(JobContext job, ShmTransport transport, int peer, byte[] doorbellAddress) {
        super(peer, TransportKind.SHM);
        this.job = job;
        this.transport = transport;
        this.doorbellAddress = doorbellAddress;
    }

    @Override
    public boolean hasPeerLeft() {
        return !Objects.requireNonNull(peerMailbox).handle.isHeld();
    }

    @Override
    public boolean poll(FrameHandler handler) {
        int handled = 0;
        for (long next; node != 0 && handled < ShmTransport.FRAMES_PER_POLL && (next = Rings.next(node)) != 0; ) {
            long offset = (next >>> Rings.LENGTH_BITS) * Long.BYTES;
            Memory own = Objects.requireNonNull(mailbox).memory;
            handler.onFrame(peer, frame.wrap(own, offset, next & ((1 << Rings.LENGTH_BITS) - 1)));
            handled++;
        }
        return handled > 0;
    }

    @Override
    public boolean prepareToSleep() {
        return node == 0 || Rings.prepareToSleep(node);
    }

    @Override
    protected void openEnd(ByteBuffer description, int siblings) {
        bulkBytes =
                ShmSettings.ringBytes(job.settings(), siblings + job.processes().localSize());
        mailbox = SharedSegment.create(mailboxBytes(bulkBytes));
        mailbox.handle.write(description).putInt(bulkBytes);
    }

    @Override
    protected Endpoint connectTo(ByteBuffer description, byte[] ucxAddress) {
        FileHandle handle = FileHandle.read(description);
        int peerBulkBytes = description.getInt();
        Doorbell doorbell = job.doorbells().open(peer, doorbellAddress);
        peerMailbox = SharedSegment.open(handle, mailboxBytes(peerBulkBytes));
        // The peer's previous end may have used our ring, of which all but the bulk area must start as zeros.
        Memory own = Objects.requireNonNull(mailbox).memory;
        own.putBytes(0, new byte[(int) own.size() - bulkBytes]);
        node = Rings.open(own.address(), 1, 0, bulkBytes);
        if (node == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate the state of a ring");
        }
        long theirs = peerMailbox.memory.address();
        long channel = Rings.connect(node, 0, theirs, peerBulkBytes, doorbell.wordAddress(), doorbell.pipe);
        boolean singleCopy = job.settings().get(ShmSettings.SINGLE_COPY);
        return new ShmEndpoint(channel, peerBulkBytes, singleCopy ? new CmaPath(transport, handle.pid()) : null);
    }

    @Override
    protected void disconnectFromPeer() {
        Rings.close(node);
        node = 0;
        closePeerMailbox();
    }

    @Override
    protected void closeEnd() {
        closePeerMailbox();
        Objects.requireNonNull(mailbox).close();
        mailbox = null;
        job.doorbells().close(peer);
    }

    private void closePeerMailbox() {
        if (peerMailbox != null) {
            peerMailbox.close();
            peerMailbox = null;
        }
    }

    private static long mailboxBytes(int bulkBytes) {
        return Rings.ringOffset(1, bulkBytes, 1);
    }
}
