package io.rondo.bench;

import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.List;
import mpi.MPI;

/** A command, other than a benchmark, that every rank of a job runs. */
public interface JobTool {
    /** Its options. It takes no operands. */
    Usage usage();

    /** Does this rank's part. Only rank 0 prints, and a {@link CommandException} must be thrown on all ranks. */
    void run(ParsedOptions arguments, ControlComm control);

    /** Joins the job that started this process, runs the tool and leaves again. Returns the exit status. */
    default int runInJob(String name, List<String> words) {
        MPI.Init(new String[0]);
        ControlComm control = new ControlComm(MPI.COMM_WORLD);
        int status = 0;
        try {
            run(control.allOrNone(() -> parse(words)), control);
        } catch (CommandException e) {
            status = BenchmarkMain.fail(control, "rondo: " + name + ": " + e.getMessage(), BenchmarkMain.REFUSED);
        }
        MPI.Finalize();
        return status;
    }

    default ParsedOptions parse(List<String> words) {
        ParsedOptions arguments = usage().parse(words);
        arguments.refuseOperands();
        return arguments;
    }
}
