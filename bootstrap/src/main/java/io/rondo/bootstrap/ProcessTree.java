package io.rondo.bootstrap;

import io.rondo.os.ProcFile;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What /proc tells of other processes. It tells little of another user's, which is no error. */
final class ProcessTree {
    private ProcessTree() {}

    static List<Integer> liveChildren(int parent) {
        return ProcessHandle.of(parent).stream()
                .flatMap(ProcessHandle::children)
                .map(child -> (int) child.pid())
                .filter(ProcessTree::isAlive)
                .toList();
    }

    /** Unlike {@link ProcessHandle#isAlive}, false for a process that has exited and awaits its parent. */
    static boolean isAlive(int pid) {
        String state = status(pid, "State");
        return !state.isEmpty() && !state.startsWith("Z");
    }

    static String name(int pid) {
        return status(pid, "Name");
    }

    /** The value that a variable had when the process started. */
    static @Nullable String variable(int pid, String name) {
        return between("\0" + read(pid, "environ"), "\0" + name + "=", '\0');
    }

    /** The path of a file whose name starts this way and that the process has mapped, or else the empty string. */
    static String mappedFile(int pid, String name) {
        String maps = read(pid, "maps");
        int found = maps.indexOf("/" + name);
        if (found < 0) {
            return "";
        }
        int line = maps.lastIndexOf('\n', found) + 1;
        return maps.substring(maps.indexOf('/', line), maps.indexOf('\n', found));
    }

    /** Returns 0 above the first process. */
    static int parentOf(int pid) {
        String parent = status(pid, "PPid");
        return parent.isEmpty() ? 0 : Integer.parseInt(parent);
    }

    private static String status(int pid, String field) {
        return Objects.requireNonNullElse(between("\n" + read(pid, "status"), "\n" + field + ":\t", '\n'), "");
    }

    private static @Nullable String between(String text, String before, char after) {
        int found = text.indexOf(before);
        int end = found < 0 ? -1 : text.indexOf(after, found + before.length());
        return end < 0 ? null : text.substring(found + before.length(), end);
    }

    private static String read(int pid, String file) {
        return ProcFile.read("/proc/" + pid + "/" + file);
    }
}
