package io.rondo.mpj;

/**
 * What a program may give up by hand, although the collector would do. If this class were not public, javac would give each
 * subclass a {@code finalize} that is not empty.
 */
public abstract class Handle {
    Handle() {}

    /** The destructor of mpiJava, which programs call. While it is empty, the JVM does not track objects for it. */
    @Override
    @SuppressWarnings({"deprecation", "removal", "Finalize"})
    public void finalize() {}
}
