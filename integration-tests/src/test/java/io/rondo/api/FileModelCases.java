package io.rondo.api;

import io.rondo.file.DataAccess;
import io.rondo.file.FileTrial;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** The random trials of files, through every reading and writing method of {@link File}. */
final class FileModelCases extends Cases {
    public void randomCallsDoWhatASerialModelDoes() throws IOException {
        for (int seed = 0; seed < 15; seed++) {
            new PublicTrial(1000L * size + seed).run(Path.of("trial" + seed));
        }
    }

    private final class PublicTrial extends FileTrial<Datatype> {
        private File file;

        PublicTrial(long seed) {
            super(seed, me, size);
        }

        @Override
        protected Datatype number(int bytes) {
            return List.of(MPI.BYTE, MPI.SHORT, MPI.FLOAT, MPI.LONG).get(Integer.numberOfTrailingZeros(bytes));
        }

        @Override
        protected Datatype struct(int[] lengths, int[] displacements, List<Datatype> types) {
            return Datatype.createStruct(lengths, displacements, types.toArray(Datatype[]::new));
        }

        @Override
        protected Datatype repeat(Datatype type, int count, int stride) {
            return committed(Datatype.createResized(Datatype.createHVector(count, 1, stride, type), 0, count * stride));
        }

        @Override
        protected void open(String name, Map<String, String> hints) {
            Info info = new Info();
            hints.forEach(info::set);
            file = new File(world, name, CREATE_RDWR, info);
        }

        @Override
        protected void close() {
            file.close();
        }

        @Override
        protected void barrier() {
            world.barrier();
        }

        @Override
        protected void setView(long disp, int etypeBytes, Datatype filetype, String representation) {
            file.setView(disp, number(etypeBytes), filetype, representation);
        }

        @Override
        protected void setSize(long bytes) {
            file.setSize(bytes);
        }

        @Override
        protected void setAtomicity(boolean atomic) {
            file.setAtomicity(atomic);
        }

        @Override
        protected void seek(boolean shared, long offset, int whence) {
            if (shared) {
                file.seekShared(offset, whence);
            } else {
                file.seek(offset, whence);
            }
        }

        @Override
        protected long position(boolean shared) {
            return shared ? file.getPositionShared() : file.getPosition();
        }

        @Override
        protected long access(DataAccess how, Style style, long offset, Object buffer, int count, Datatype type) {
            StringBuilder name = new StringBuilder();
            for (String word : how.name().split("_")) {
                name.append(word.charAt(0)).append(word.substring(1).toLowerCase());
            }
            List<Object> arguments = new ArrayList<>(List.of(buffer, count, type));
            if (name.indexOf("At") > 0) {
                arguments.add(0, offset);
            }
            String blocking = Character.toLowerCase(name.charAt(0)) + name.substring(1);
            Status status;
            if (style == Style.BLOCKING) {
                status = (Status) invoke(blocking, arguments);
            } else if (style == Style.NONBLOCKING && !blocking.endsWith("Ordered")) {
                status = ((Request) invoke("i" + name, arguments)).waitStatus();
            } else {
                invoke(blocking + "Begin", arguments);
                status = (Status) invoke(blocking + "End", List.of(buffer));
            }
            return status.getCount(MPI.BYTE);
        }

        /** Where a method has a twin for {@code java.nio} buffers, a buffer goes to that. */
        private Object invoke(String name, List<Object> arguments) {
            boolean nio = name.startsWith("i") && !(arguments.get(arguments.size() - 3) instanceof byte[]);
            try {
                return List.of(File.class.getMethods()).stream()
                        .filter(method -> method.getName().equals(name))
                        .filter(method -> List.of(method.getParameterTypes()).contains(Object.class) != nio)
                        .findFirst()
                        .orElseThrow()
                        .invoke(file, arguments.toArray());
            } catch (IllegalAccessException | InvocationTargetException e) {
                throw new AssertionError(name, e);
            }
        }
    }
}
