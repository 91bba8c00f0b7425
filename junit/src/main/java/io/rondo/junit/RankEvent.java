package io.rondo.junit;

import java.io.Serializable;

/** What the test JVM hears of its ranks. */
sealed interface RankEvent extends Serializable {
    /** Ends a line on both of a rank's streams before each {@link Done}, so that no output is taken for the next test's. */
    String END_OF_OUTPUT = "\0end of output\0";

    /** The test method is about to run. */
    record Started() implements RankEvent {}

    /** A failure, or else an assumption that does not hold. */
    record Threw(int rank, PortableThrowable thrown, boolean fails) implements RankEvent {}

    /** Sent about twice a second while the test's thread waits for others, and has long seen nothing happen. */
    record Stalled(int rank, String report, long quietNanos) implements RankEvent {}

    /** The rank can serve no further test. A reason that is not empty is news to the user. */
    record Spoiled(int rank, String reason) implements RankEvent {}

    /** The rank has carried out the command. */
    record Done(int rank) implements RankEvent {}

    /** A line from the launcher, not over a {@link RankConnection}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Output(byte[] line, boolean onStderr) implements RankEvent {}
}
