package io.rondo.versus;

/** One job of a comparison. */
record Turn(Side side, Subject subject) {}
