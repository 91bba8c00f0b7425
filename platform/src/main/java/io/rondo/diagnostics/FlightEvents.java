package io.rondo.diagnostics;

import java.util.function.Supplier;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/**
 * The library's events for Java Flight Recorder. Callers ask {@link #isOn} first, so that until a recording starts no
 * event class is loaded and none is allocated.
 */
public final class FlightEvents {
    private static final boolean AVAILABLE =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private FlightEvents() {}

    /** Whether this JVM has ever been asked to record. */
    public static boolean isOn() {
        return AVAILABLE && FlightRecorder.isInitialized();
    }

    /** A blocking call or a wait. */
    @Name("rondo.Call")
    @Label("MPI Call")
    @Category("Rondo")
    @Description("A blocking call or a wait, for as long as it waited")
    public static final class Call extends Event {
        @Label("World Rank")
        int rank;

        @Label("Call")
        String call = "";

        @Label("Waited For")
        @Description("The operation, with its peer, tag and communicator; empty if it was done at once")
        String operation = "";

        /** Runs the wait as one event. */
        public static void record(int rank, String call, Supplier<String> operation, Runnable wait) {
            Call event = new Call();
            event.operation = event.isEnabled() ? operation.get() : "";
            event.begin();
            wait.run();
            event.end();
            if (event.shouldCommit()) {
                event.rank = rank;
                event.call = call;
                event.commit();
            }
        }
    }

    /** One message, of the user's or of a collective. */
    @Name("rondo.Message")
    @Label("MPI Message")
    @Category("Rondo")
    @Description("A message sent or received, and the way it took")
    @StackTrace(false)
    public static final class Message extends Event {
        @Label("World Rank")
        int rank;

        @Label("Peer's World Rank")
        int peer;

        @Label("Tag")
        @Description("For a message of a collective, a number of the library's own")
        int tag;

        @Label("Sent")
        boolean sent;

        @Label("Transport")
        String transport = "";

        @Label("Protocol")
        String protocol = "";

        @Label("Size")
        @DataAmount
        long bytes;

        public static void record(
                int rank, int peer, int tag, boolean sent, Object transport, Object protocol, long bytes) {
            Message event = new Message();
            if (event.shouldCommit()) {
                event.rank = rank;
                event.peer = peer;
                event.tag = tag;
                event.sent = sent;
                event.transport = transport.toString();
                event.protocol = protocol.toString();
                event.bytes = bytes;
                event.commit();
            }
        }
    }
}
