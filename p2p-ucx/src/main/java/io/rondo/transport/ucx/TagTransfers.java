package io.rondo.transport.ucx;

import io.rondo.memory.Completion;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath.Registration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The tagged sends and receives that UCX is working on. */
final class TagTransfers {
    private final UcxTransport transport;

    /** A transfer's token gives its place here. */
    private final List<TagTransfer> all = new ArrayList<>();

    private final ArrayDeque<TagTransfer> idle = new ArrayDeque<>();
    private int activeOnDevice;

    TagTransfers(UcxTransport transport) {
        this.transport = transport;
    }

    /** Starts to receive into a span if {@code inbound}, and else to send it. */
    TagTransfer start(UcxEndpoint endpoint, long tag, Memory span, boolean inbound) {
        if (span.onDevice()) {
            activeOnDevice++;
            transport.device = DeviceContext.of(span);
        }
        if (idle.isEmpty()) {
            all.add(new TagTransfer(UcxTransport.FIRST_TRANSFER + all.size()));
            idle.addLast(all.get(all.size() - 1));
        }
        return idle.removeLast().begin(endpoint, tag, span, inbound);
    }

    void ended(long token, int status) {
        all.get((int) (token - UcxTransport.FIRST_TRANSFER)).end(status);
    }

    /** Withdraws the receives that no send has matched: those from one peer, or else from all. */
    void cancelAll(@Nullable UcxEndpoint from) {
        all.stream()
                .filter(transfer -> transfer.result > 0 && (from == null || from.equals(transfer.endpoint)))
                .toList()
                .forEach(TagTransfer::cancel);
    }

    /** One send or receive. It keeps its span's owner reachable, and is reused once it has reported its end. */
    final class TagTransfer implements Registration {
        private final long token;
        private final Memory span = new Memory();
        private final byte[] key = new byte[TagPath.KEY_BYTES];
        private final LongSupplier postCall = this::post;
        private long tag;
        private boolean inbound;
        private @Nullable UcxEndpoint endpoint;
        private RegistrationCache.@Nullable Entry pinned;

        /** UCX's request, and afterwards its status. */
        private long result;

        private @Nullable Completion done;
        private boolean wanted;

        private TagTransfer(long token) {
            this.token = token;
        }

        /** For one that exposes a span to fill in. */
        @Override
        public byte[] key() {
            return key;
        }

        @Override
        public void close(boolean used, Completion completion) {
            if (!used) {
                cancel();
            }
            whenEnded(completion);
        }

        /** Lets it run to an end that nobody waits for, and that need not move the bytes. */
        void abandon() {
            wanted = false;
            whenEnded(() -> {});
        }

        /** Completes when UCX has finished with the span. */
        void whenEnded(Completion completion) {
            done = completion;
            report();
        }

        /** Says that the bytes will not be moved, so that it is no failure if they are not. */
        private void cancel() {
            wanted = false;
            if (result > 0) {
                Ucp.cancel(transport.worker, result);
            }
        }

        private TagTransfer begin(UcxEndpoint with, long newTag, Memory memory, boolean receives) {
            endpoint = with;
            tag = newTag;
            inbound = receives;
            span.wrap(memory);
            wanted = true;
            pinned = transport.registrations.acquire(span);
            result = transport.call(postCall);
            if (result <= 0) {
                end(result);
            }
            return this;
        }

        private long post() {
            long address = span.address();
            boolean onHost = !span.onDevice();
            long registration = pinned == null ? RegistrationCache.NONE : pinned.registration;
            if (inbound) {
                return Ucp.receiveTagged(transport.worker, tag, address, span.size(), onHost, registration, token);
            }
            long connection = Objects.requireNonNull(endpoint).bulkConnection();
            return Ucp.sendTagged(transport.worker, connection, tag, address, span.size(), onHost, registration, token);
        }

        private void end(long status) {
            if (span.onDevice() && --activeOnDevice == 0) {
                transport.device = null;
            }
            if (pinned != null) {
                pinned.release();
                pinned = null;
            }
            span.clear();
            result = status;
            report();
        }

        private void report() {
            if (result > 0) {
                return;
            }
            // A declined send may end as truncated before we learn that it was declined.
            boolean unmoved = result == Ucp.TRUNCATED || result == Ucp.CANCELLED;
            if (result != Ucp.OK && (!unmoved || (wanted && done != null))) {
                if (Objects.requireNonNull(endpoint).foreign) {
                    return; // The request fails with the link.
                }
                throw endpoint.failure(result);
            }
            Completion completion = done;
            if (completion != null) {
                done = null;
                idle.addLast(this);
                completion.complete();
            }
        }
    }
}
