package io.rondo.mpj;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code java mpi.MPJMain CLASS ARGUMENT...} runs a program as a rank under any launcher, with the rank, the size and a
 * device before its own arguments. Programs read those before they call Init.
 */
final class MPJMain {
    private MPJMain() {}

    public static void main(String[] words) throws Throwable {
        if (words.length == 0) {
            System.err.println("Usage: java mpi.MPJMain CLASS [ARGUMENT]...");
            System.exit(2);
        }
        Method main;
        try {
            main = Class.forName(words[0].replace('/', '.'), false, ClassLoader.getSystemClassLoader())
                    .getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers())) {
                throw new NoSuchMethodException("main is not static");
            }
        } catch (ClassNotFoundException | NoSuchMethodException | LinkageError e) {
            System.err.println("rondo: cannot run " + words[0] + " from the class path "
                    + System.getProperty("java.class.path") + ": " + e);
            System.exit(1);
            return;
        }
        Lifecycle.join();
        List<String> arguments = new ArrayList<>(
                List.of(Integer.toString(MPI.COMM_WORLD.Rank()), Integer.toString(MPI.COMM_WORLD.Size()), "smpdev"));
        arguments.addAll(List.of(words).subList(1, words.length));
        main.setAccessible(true); // The class need not be public.
        try {
            main.invoke(null, (Object) arguments.toArray(new String[0]));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
