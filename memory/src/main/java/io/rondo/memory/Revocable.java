package io.rondo.memory;

import java.util.function.Predicate;

/**
 * The {@link Memory#owner} of native memory that the program can free while it still holds the object that stands for it,
 * such as a segment of an arena.
 *
 * @param handle that object, which never comes to stand for other memory
 * @param isAlive tells from a handle whether its memory is still there; it holds no reference to one
 */
public record Revocable(Object handle, long address, long size, Predicate<Object> isAlive) {}
