package io.rondo.transport.shm;

import io.rondo.os.Linux;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries frames between the ranks of a node: each reads its own {@link Mailbox} and writes into the others'. */
public final class ShmTransport implements Transport {
    private final JobContext job;
    private final ProcessTable processes;
    private final boolean singleCopy;
    private final HugePages hugePages;
    private final Mailbox own;
    private final List<byte[]> addresses;
    private final @Nullable Mailbox[] mailboxes;
    private final List<ShmEndpoint> links = new ArrayList<>();
    private RingFromPeer[] senders = {};

    /** Opens the transport. All ranks of the job do so together. */
    public ShmTransport(JobContext job) {
        this.job = job;
        this.processes = job.processes();
        this.singleCopy = job.settings().get(ShmSettings.SINGLE_COPY);
        this.hugePages = HugePages.of(job.settings());
        if (singleCopy) {
            // Our siblings descend from the launcher. Without Yama this fails, and is not needed.
            Linux.allowTracer(Linux.parentPid());
        }
        own = Mailbox.create(ShmSettings.ringShape(job.settings(), processes.localSize()), processes.localSize());
        mailboxes = new Mailbox[processes.localSize()];
        mailboxes[processes.localIndex(processes.rank())] = own;
        addresses = job.exchange().apply(own.address());
    }

    @Override
    public TransportKind kind() {
        return TransportKind.SHM;
    }

    @Override
    public Endpoint connect(int peer) {
        Mailbox mailbox = mailboxOf(peer);
        ShmEndpoint link = new ShmEndpoint(
                mailbox.beginWriting(processes.localIndex(processes.rank())),
                mailbox.shape().maxFrameBytes(),
                job.doorbells().of(peer),
                singleCopy
                        ? new SingleCopyPath(
                                mailbox.ownerPid(), hugePages, new Pace(processes.localSize()), this::reportRefusal)
                        : null);
        links.add(link);
        return link;
    }

    @Override
    public boolean poll(FrameHandler handler) {
        boolean worked = senders.length < mailboxes.length - 1 && admitSender();
        for (RingFromPeer sender : senders) {
            worked |= sender.poll(handler);
        }
        return worked;
    }

    @Override
    public int prepareToSleep() {
        for (int i = 0; i < links.size(); i++) {
            if (!links.get(i).prepareToSleep()) {
                return Pollable.STAY_AWAKE;
            }
        }
        return Pollable.NO_DESCRIPTOR;
    }

    @Override
    public void close() {
        for (Mailbox mailbox : mailboxes) {
            if (mailbox != null) {
                mailbox.close();
            }
        }
    }

    private boolean admitSender() {
        int localIndex = own.writerAt(senders.length);
        if (localIndex < 0) {
            return false;
        }
        senders = Arrays.copyOf(senders, senders.length + 1);
        senders[senders.length - 1] =
                new RingFromPeer(processes.localRank(localIndex), own.reader(localIndex), job.doorbells());
        return true;
    }

    private Mailbox mailboxOf(int peer) {
        Mailbox mailbox = mailboxes[processes.localIndex(peer)];
        if (mailbox == null) {
            mailbox = Mailbox.open(addresses.get(peer), processes.localSize());
            mailboxes[processes.localIndex(peer)] = mailbox;
        }
        return mailbox;
    }

    private void reportRefusal(int error) {
        if (mailboxOf(processes.localRank(0)).claimNotice()) {
            job.notices()
                    .say("this host refuses single-copy transfers (" + Linux.describe(error)
                            + "), so large messages go through shared memory; "
                            + ShmSettings.SINGLE_COPY.variable() + "=0 silences this");
        }
    }
}
