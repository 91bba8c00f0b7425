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
    UCX;

    /** The options that select it, given the {@code UCX_TLS} that both libraries are held to, if any. */
    List<String> mpirunOptions(Subject subject, Optional<String> ucxTls) {
        String onNode = subject.usesCuda() ? "self,sm,cuda_copy,cuda_ipc" : "self,sm";
        String tls = "UCX_TLS=" + ucxTls.orElse(onNode);
        return switch (this) {
            case RONDO -> ucxTls.isEmpty() ? List.of() : List.of("-x", "RONDO_TRANSPORTS=ucx", "-x", tls);
            case SM -> List.of("--mca", "pml", "ob1", "--mca", "btl", "^tcp,openib,uct,ofi");
            // Unless told otherwise, Open MPI takes UCX only where it finds a fabric.
            case UCX ->
                List.of(
                        "--mca",
                        "pml",
                        "ucx",
                        "--mca",
                        "pml_ucx_tls",
                        "any",
                        "--mca",
                        "pml_ucx_devices",
                        "any",
                        "-x",
                        tls);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
