package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.runtime.JCudaNatives;
import java.io.IOException;
import java.util.List;
import java.util.jar.JarFile;

/** {@code rondo classpath}. */
final class ClasspathCommand implements Command {
    @Override
    public String word() {
        return "classpath";
    }

    @Override
    public String summary() {
        return "print the class path of the library and JCuda";
    }

    @Override
    public String help() {
        return """
                Usage: rondo classpath

                Prints the class path of the library and JCuda, for javac, and for java under another launcher.

                Example:
                  mpirun -np 4 java -cp "$(rondo classpath):classes" org.example.Solver
                """;
    }

    @Override
    public int run(List<String> arguments) {
        if (!arguments.isEmpty()) {
            throw ErrorClass.ARG.error("classpath takes no arguments, but got %s", arguments.get(0));
        }
        // Ranks on this host then find them whole, even if they use JCuda before Init.
        try (JarFile natives = new JarFile(Installation.file(Installation.JCUDA_NATIVES))) {
            JCudaNatives.unpack(natives, System.getProperty("java.io.tmpdir"));
        } catch (IOException e) {
            // Init tries again.
        }
        System.out.println(Installation.classPathAround(List.of(), true));
        return 0;
    }
}
