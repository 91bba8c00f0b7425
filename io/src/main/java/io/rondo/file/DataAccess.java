package io.rondo.file;

/** The calls that read or write, whether they block or not. */
public enum DataAccess {
    READ_AT(false, Positioning.EXPLICIT, false),
    READ_AT_ALL(false, Positioning.EXPLICIT, true),
    READ(false, Positioning.INDIVIDUAL, false),
    READ_ALL(false, Positioning.INDIVIDUAL, true),
    READ_SHARED(false, Positioning.SHARED, false),
    READ_ORDERED(false, Positioning.SHARED, true),
    WRITE_AT(true, Positioning.EXPLICIT, false),
    WRITE_AT_ALL(true, Positioning.EXPLICIT, true),
    WRITE(true, Positioning.INDIVIDUAL, false),
    WRITE_ALL(true, Positioning.INDIVIDUAL, true),
    WRITE_SHARED(true, Positioning.SHARED, false),
    WRITE_ORDERED(true, Positioning.SHARED, true);

    public final boolean writes;
    public final boolean collective;
    final Positioning positioning;

    DataAccess(boolean writes, Positioning positioning, boolean collective) {
        this.writes = writes;
        this.positioning = positioning;
        this.collective = collective;
    }

    /** Where an access begins: at an offset that the call gives, or at one of the two file pointers. */
    enum Positioning {
        EXPLICIT,
        INDIVIDUAL,
        SHARED
    }
}
