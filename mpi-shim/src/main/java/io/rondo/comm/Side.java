package io.rondo.comm;

/** A group of a communicator, with the context id that each member chose for it. */
@SuppressWarnings("ArrayRecordComponent") // Contexts share the array, and sides are never compared.
record Side(Members members, int[] ids) {
    /** Some of these members, with their ids. */
    Side part(Members chosen) {
        return new Side(chosen, Tables.pick(ids, members.ranksOf(chosen)));
    }
}
