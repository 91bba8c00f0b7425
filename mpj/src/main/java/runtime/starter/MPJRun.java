package runtime.starter;

import io.rondo.diagnostics.RondoException;
import io.rondo.launch.LocalJob;
import io.rondo.mpj.MPIException;
import java.util.List;

/** {@code mpjrun.sh}: runs a program as several ranks on this host, each a process. */
public final class MPJRun {
    private static final int USAGE_ERROR = 2;

    /** Runs a job to its end, and throws if it fails. It is declared to throw anything, as callers expect. */
    public MPJRun(String[] arguments) throws Exception {
        int status = run(arguments);
        if (status != 0) {
            throw new MPIException("the job failed with status " + status);
        }
    }

    /** Runs a job, and exits with its status. */
    public static void main(String[] arguments) throws InterruptedException {
        int status = run(arguments);
        if (status != 0) {
            System.exit(status);
        }
    }

    private static int run(String[] arguments) throws InterruptedException {
        if (arguments.length == 0 || List.of("-h", "-help", "--help").contains(arguments[0])) {
            (arguments.length == 0 ? System.err : System.out).print(MPJOptions.HELP);
            return arguments.length == 0 ? USAGE_ERROR : 0;
        }
        try {
            MPJOptions options = new MPJOptions(List.of(arguments));
            for (String notice : options.notices) {
                System.err.println("mpjrun: " + notice);
            }
            return new LocalJob(options.commands()).acceptEarlyExit().run();
        } catch (RondoException e) {
            System.err.println("mpjrun: " + e.getMessage());
            return USAGE_ERROR;
        }
    }
}
