package mpi;

/** The names that a program gives to communicators and datatypes. */
final class Names {
    private Names() {}

    /** What MPI keeps of a name: as much as fits, without trailing spaces. */
    static String fit(String name) {
        return name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1))
                .stripTrailing();
    }
}
