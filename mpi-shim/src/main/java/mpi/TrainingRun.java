package mpi;

/** Does what every program does, so that the JVM can archive the classes involved. {@code rondo run} starts it. */
final class TrainingRun {
    private TrainingRun() {}

    public static void main(String[] arguments) {
        MPI.Init(arguments);
        int[] sent = {1};
        int[] received = {0};
        Request receive = MPI.COMM_SELF.iRecv(received, 1, MPI.INT, 0, 0);
        MPI.COMM_SELF.send(sent, 1, MPI.INT, 0, 0);
        receive.waitFor();
        MPI.COMM_SELF.allReduce(sent, received, 1, MPI.INT, MPI.SUM);
        MPI.Finalize();
    }
}
