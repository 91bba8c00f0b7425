package io.rondo.transport.ucx;

/** The numbers by which a poll says which operation has ended. Those below these are the numbers of send buffers. */
final class Tokens {
    static final long PARCEL = 1L << Integer.SIZE;
    static final long DISCONNECT = PARCEL + 1;
    static final long FIRST_TRANSFER = DISCONNECT + 1;

    private Tokens() {}
}
