package io.rondo.transport.ucx;

import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.transport.Completion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The tagged sends and receives that UCX is working on. */
final class Transfers {
    private final Worker worker;
    private final Map<Long, Transfer> active = new HashMap<>();
    private long nextToken = Tokens.FIRST_TRANSFER;
    private int activeOnDevice;

    Transfers(Worker worker) {
        this.worker = worker;
    }

    /** Starts to receive into a span if {@code inbound}, and else to send it. */
    Transfer start(Endpoint endpoint, long tag, Memory span, boolean inbound) {
        if (span.onDevice()) {
            activeOnDevice++;
            worker.useDevice(DeviceContext.of(span));
        }
        long token = nextToken++;
        long result = inbound ? endpoint.receiveTagged(tag, span, token) : endpoint.sendTagged(tag, span, token);
        Transfer transfer = new Transfer(endpoint, new Memory().wrap(span), result);
        if (result > 0) {
            active.put(token, transfer);
        } else {
            end(transfer, result);
        }
        return transfer;
    }

    void ended(long token, int status) {
        end(Objects.requireNonNull(active.remove(token)), status);
    }

    /** Withdraws the receives that no send has matched. */
    void cancelAll() {
        List.copyOf(active.values()).forEach(Transfer::cancel);
    }

    private void end(Transfer transfer, long status) {
        if (transfer.span.onDevice() && --activeOnDevice == 0) {
            worker.useDevice(null);
        }
        transfer.result = status;
        transfer.report();
    }

    /** One send or receive. It keeps its span's owner reachable. */
    final class Transfer {
        private final Endpoint endpoint;
        private final Memory span;

        /** UCX's request, and afterwards its status. */
        private long result;

        private @Nullable Completion done;
        private boolean wanted = true;

        private Transfer(Endpoint endpoint, Memory span, long result) {
            this.endpoint = endpoint;
            this.span = span;
            this.result = result;
        }

        /** Completes when UCX has finished with the span. */
        void whenEnded(Completion completion) {
            done = completion;
            report();
        }

        /** Says that the bytes will not be moved, so that it is no failure if they are not. */
        void cancel() {
            wanted = false;
            if (result > 0) {
                worker.run(ucp -> Ucp.cancel(ucp, result));
            }
        }

        private void report() {
            if (result > 0) {
                return;
            }
            // A declined send may end as truncated before we learn that it was declined.
            boolean unmoved = result == Ucp.TRUNCATED || result == Ucp.CANCELLED;
            if (result != Ucp.OK && (!unmoved || (wanted && done != null))) {
                throw endpoint.failure(result);
            }
            if (done != null) {
                done.complete();
            }
        }
    }
}
