package io.rondo.versus;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Who runs a benchmark. */
enum Side {
    RONDO,
    /** Open MPI on its own shared memory. */
    SM,
    /** Open MPI over UCX. */
    UCX,
    /** The hardware's limit: one process that copies or adds the same bytes on the GPU. */
    BARE,
    /** Rondo, with strided data packed by the program. */
    HAND;

    static final List<Side> PEERS = List.of(SM, UCX, BARE, HAND);

    boolean isJava() {
        return this == RONDO || this == HAND;
    }

    boolean runs(Subject subject) {
        return switch (this) {
            case RONDO -> true;
            case SM, UCX -> !subject.isStrided();
            case BARE ->
                List.of("osu_bw pinned-device", "osu_bw device-pinned", "osu_allreduce device")
                        .contains(subject.benchmark() + " " + subject.memory());
            case HAND -> subject.isStrided();
        };
    }

    /** What it runs to stand against Rondo on that subject. */
    Turn against(Subject subject) {
        return new Turn(this, isJava() ? subject : subject.inC());
    }

    /** The first argument of its program. */
    String loop(Subject subject) {
        return switch (this) {
            case RONDO, SM, UCX -> subject.benchmark();
            case BARE -> subject.isRate() ? "bare_copy" : "bare_sum";
            case HAND -> "hand";
        };
    }

    /** The options that select it, given the {@code UCX_TLS} that both libraries are held to, if any. */
    List<String> mpirunOptions(Subject subject, Optional<String> ucxTls) {
        String onNode = subject.usesCuda() ? "self,sm,cuda_copy,cuda_ipc" : "self,sm";
        String tls = "UCX_TLS=" + ucxTls.orElse(onNode);
        return switch (this) {
            case RONDO, HAND -> ucxTls.isEmpty() ? List.of() : List.of("-x", "RONDO_TRANSPORTS=ucx", "-x", tls);
            case SM, BARE -> List.of("--mca", "pml", "ob1", "--mca", "btl", "^tcp,openib,uct,ofi");
            // Unless told otherwise, Open MPI takes UCX only where it finds a fabric.
            case UCX -> List.of(("--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any -x " + tls).split(" "));
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
