package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds package {@code mpi} to the list in {@code signatures.txt}. Programs link against every line of it, so none may
 * ever change or go. After a deliberate addition, replace the list with the file that the failure names.
 */
class SignaturesTest {
    @Test
    void thePublicSurfaceIsExactlyWhatWasPromised() throws Exception {
        List<String> actual = surface();
        List<String> promised = Files.readAllLines(locate("signatures.txt"));
        Path fresh = Files.write(locate("signatures.txt").resolveSibling("signatures.actual.txt"), actual);

        assertThat(without(promised, actual)).as("broken promises").isEmpty();
        assertThat(without(actual, promised)).as("additions; see %s", fresh).isEmpty();
    }

    @Test
    void noSignatureShowsAnInternalClass() throws Exception {
        assertThat(surface()).noneMatch(line -> line.contains("io.rondo"));
    }

    private static List<String> without(List<String> lines, List<String> others) {
        return lines.stream().filter(line -> !others.contains(line)).toList();
    }

    static List<String> surface() throws IOException, ReflectiveOperationException, URISyntaxException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(locate("MPI.class").getParent())) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(".class") && !name.equals("Internal.class")) {
                    String type = "mpi." + name.replace(".class", "");
                    describe(Class.forName(type, false, MPI.class.getClassLoader()), lines);
                }
            }
        }
        return lines.stream()
                .map(line -> line.replaceAll("java\\.lang\\.|mpi\\.", ""))
                .sorted()
                .toList();
    }

    private static void describe(Class<?> type, List<String> lines) throws IllegalAccessException {
        if (!isVisible(type.getModifiers())
                || (type.isMemberClass() && !isVisible(type.getDeclaringClass().getModifiers()))) {
            return;
        }
        String owner = type.getName() + ": ";
        lines.add(owner + type.toGenericString() + " extends " + type.getSuperclass() + " "
                + Arrays.toString(type.getInterfaces()));
        for (Field field : type.getDeclaredFields()) {
            if (isVisible(field.getModifiers())) {
                boolean number = field.getType() == int.class && Modifier.isStatic(field.getModifiers());
                lines.add(owner + unqualified(field.toString(), type) + (number ? " = " + field.getInt(null) : ""));
            }
        }
        Stream.<Executable>concat(
                        Arrays.stream(type.getDeclaredConstructors()), Arrays.stream(type.getDeclaredMethods()))
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .forEach(member -> lines.add(owner + unqualified(member.toString(), type)));
    }

    private static String unqualified(String member, Class<?> type) {
        return member.replace(type.getName() + ".", "");
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static Path locate(String name) throws URISyntaxException {
        return Path.of(Objects.requireNonNull(MPI.class.getResource(name), name).toURI());
    }
}
