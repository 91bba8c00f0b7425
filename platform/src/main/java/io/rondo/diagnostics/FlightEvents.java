package io.rondo.diagnostics;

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
        @Label("Call")
        String call = "";

        /** Runs the wait as one event. */
        public static void record(String call, Runnable wait) {
            Call event = new Call();
            event.begin();
            wait.run();
            event.end();
            if (event.shouldCommit()) {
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
        @Label("Peer's World Rank")
        int peer;

        @Label("Sent")
        boolean sent;

        @Label("Transport")
        String transport = "";

        @Label("Protocol")
        String protocol = "";

        @Label("Size")
        @DataAmount
        long bytes;

        public static void record(int peer, boolean sent, Object transport, Object protocol, long bytes) {
            Message event = new Message();
            if (event.shouldCommit()) {
                event.peer = peer;
                event.sent = sent;
                event.transport = transport.toString();
                event.protocol = protocol.toString();
                event.bytes = bytes;
                event.commit();
            }
        }
    }
}
