package io.rondo.os;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What /proc tells of other processes. It tells little of another user's, which is no error. */
public final class ProcessTree {
    private ProcessTree() {}

    /** Those that have exited and await their parent included. */
    public static List<Integer> children(int parent) {
        return ProcessHandle.of(parent).stream()
                .flatMap(ProcessHandle::children)
                .map(child -> (int) child.pid())
                .toList();
    }

    /** Unlike {@link ProcessHandle#isAlive}, false for a process that has exited and awaits its parent. */
    public static boolean isAlive(int pid) {
        String state = status(pid, "State");
        return !state.isEmpty() && !state.startsWith("Z");
    }

    /** The value that a variable had when the process started. */
    public static @Nullable String variable(int pid, String name) {
        return valueAfter(name + "=", pid, "environ", '\0');
    }

    /** The path of a file whose name starts this way and that the process has mapped, or else the empty string. */
    public static String mappedFile(int pid, String name) {
        String line = Linux.findLine("/proc/" + pid + "/maps", '\n', "/" + name, false);
        return line.substring(Math.max(0, line.indexOf('/')));
    }

    /** Returns 0 above the first process. */
    public static int parentOf(int pid) {
        String parent = status(pid, "PPid");
        return parent.isEmpty() ? 0 : Integer.parseInt(parent);
    }

    /** The youngest process that each of two either is or descends from; 0 if there is none. */
    public static int commonAncestor(int one, int other) {
        Set<Integer> line = new HashSet<>();
        int ancestor = other;
        for (; ancestor > 0 && ancestor != one; ancestor = parentOf(ancestor)) {
            line.add(ancestor);
        }
        int candidate = one;
        while (ancestor == 0 && candidate > 0 && !line.contains(candidate)) {
            candidate = parentOf(candidate);
        }
        return candidate;
    }

    /** A field such as Name. */
    public static String status(int pid, String field) {
        return Objects.requireNonNullElse(valueAfter(field + ":\t", pid, "status", '\n'), "");
    }

    private static @Nullable String valueAfter(String label, int pid, String file, char separator) {
        String line = Linux.findLine("/proc/" + pid + "/" + file, separator, label, true);
        return line.isEmpty() ? null : line.substring(label.length());
    }
}
