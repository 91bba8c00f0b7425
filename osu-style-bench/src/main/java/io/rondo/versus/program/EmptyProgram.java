package io.rondo.versus.program;

/** Takes as long as a JVM needs to start and end. */
public final class EmptyProgram {
    private EmptyProgram() {}

    public static void main(String[] args) {}
}
