package io.rondo.transport.shm;

import io.rondo.os.Linux;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Link;
import io.rondo.transport.Pollable;
import io.rondo.transport.Roster;
import io.rondo.transport.Site;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries frames between the ranks of a node: each reads its own {@link Mailbox} and writes into the others'. */
public final class ShmTransport implements Transport {
    private final Site site;
    private final Roster roster;
    private final boolean singleCopy;
    private final HugePages hugePages;
    private final Mailbox own;
    private final List<byte[]> addresses;
    private final @Nullable Mailbox[] mailboxes;
    private final List<ShmLink> links = new ArrayList<>();
    private RingFromPeer[] senders = {};

    /** Opens the transport. All ranks of the job do so together. */
    public ShmTransport(Site site) {
        this.site = site;
        this.roster = site.roster();
        this.singleCopy = site.settings().get(ShmSettings.SINGLE_COPY);
        this.hugePages = HugePages.of(site.settings());
        if (singleCopy) {
            // Our siblings descend from the launcher. Without Yama this fails, and is not needed.
            Linux.allowTracer(Linux.parentPid());
        }
        own = Mailbox.create(ShmSettings.ringShape(site.settings(), roster.localSize()), roster.localSize());
        mailboxes = new Mailbox[roster.localSize()];
        mailboxes[roster.localIndex(roster.rank())] = own;
        addresses = site.exchange().apply(own.address());
    }

    @Override
    public TransportKind kind() {
        return TransportKind.SHM;
    }

    @Override
    public Link connect(int peer) {
        Mailbox mailbox = mailboxOf(peer);
        ShmLink link = new ShmLink(
                mailbox.beginWriting(roster.localIndex(roster.rank())),
                mailbox.shape().maxFrameBytes(),
                site.doorbells().of(peer),
                singleCopy
                        ? new SingleCopyPath(
                                mailbox.ownerPid(), hugePages, new Pace(roster.localSize()), this::reportRefusal)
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
                new RingFromPeer(roster.localRank(localIndex), own.reader(localIndex), site.doorbells());
        return true;
    }

    private Mailbox mailboxOf(int peer) {
        Mailbox mailbox = mailboxes[roster.localIndex(peer)];
        if (mailbox == null) {
            mailbox = Mailbox.open(addresses.get(peer), roster.localSize());
            mailboxes[roster.localIndex(peer)] = mailbox;
        }
        return mailbox;
    }

    private void reportRefusal(int error) {
        if (mailboxOf(roster.localRank(0)).claimNotice()) {
            site.notices()
                    .say("this host refuses single-copy transfers (" + Linux.describe(error)
                            + "), so large messages go through shared memory; "
                            + ShmSettings.SINGLE_COPY.variable() + "=0 silences this");
        }
    }
}
