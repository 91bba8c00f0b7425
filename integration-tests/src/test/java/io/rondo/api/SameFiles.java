package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/** {@code SameFiles write|read FOLDER}: writes or checks the files that {@code same_files.c} does. */
final class SameFiles {
    private static final int COUNT = 12;
    private static final int SECTION_BYTES = 2000;

    private SameFiles() {}

    public static void main(String[] args) {
        MPI.Init(args);
        boolean writing = args[0].equals("write");
        int rank = MPI.COMM_WORLD.getRank();
        int size = MPI.COMM_WORLD.getSize();
        Datatype record = Datatype.createStruct(new int[] {1, 2, 1, 2}, new int[] {0, 8, 16, 18}, new Datatype[] {
            MPI.DOUBLE, MPI.INT, MPI.SHORT, MPI.BYTE
        });
        List<Datatype> types = List.of(
                MPI.BYTE,
                MPI.CHAR,
                MPI.SHORT,
                MPI.INT,
                MPI.LONG,
                MPI.FLOAT,
                MPI.DOUBLE,
                MPI.FLOAT_COMPLEX,
                MPI.DOUBLE_COMPLEX,
                MPI.INT2,
                Cases.committed(Datatype.createResized(record, 0, 20)));
        for (String representation : List.of("native", "external32")) {
            int mode = writing ? MPI.MODE_CREATE | MPI.MODE_WRONLY : MPI.MODE_RDONLY;
            try (File file = new File(MPI.COMM_WORLD, args[1] + "/" + representation, mode)) {
                for (int section = 0; section < types.size(); section++) {
                    Datatype type = types.get(section);
                    int bytes = (int) type.getSizeInBytes();
                    byte[] data = new byte[COUNT * bytes];
                    for (int i = 0; i < data.length; i++) {
                        data[i] = (byte) ((7 * i + rank + section) % 100 + 1);
                    }
                    Datatype cyclic =
                            Datatype.createResized(Datatype.createContiguous(2, type), 0, (2 * size + 1) * bytes);
                    file.setView(
                            section * SECTION_BYTES + 2L * rank * bytes, type, Cases.committed(cyclic), representation);
                    if (writing) {
                        file.writeAll(data, COUNT, type);
                    } else {
                        byte[] found = new byte[data.length];
                        file.readAll(found, COUNT, type);
                        assertThat(found).as("%s in %s", type, representation).isEqualTo(data);
                    }
                }
            }
        }
        MPI.Finalize();
    }
}
