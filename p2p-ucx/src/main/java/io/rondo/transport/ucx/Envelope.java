package io.rondo.transport.ucx;

/**
 * What precedes a frame in its active message. UCX tells neither who sent a message nor in which order: with several
 * rails a short one overtakes a long one.
 *
 * <pre>
 * int sender's rank | int how many frames it sent us before, wrapping round | the frame
 * </pre>
 */
final class Envelope {
    static final int SENDER = 0;
    static final int SEQUENCE = 4;
    static final int BYTES = 8;

    private Envelope() {}
}
