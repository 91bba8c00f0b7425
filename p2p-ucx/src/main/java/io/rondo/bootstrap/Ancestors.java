package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.os.Linux;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** What /proc tells of the processes above this one. It tells nothing of another user's, which is no error. */
final class Ancestors {
    private Ancestors() {}

    /** Their ids, the parent's first. */
    static List<Integer> pids() {
        List<Integer> pids = new ArrayList<>();
        for (int pid = Linux.parentPid(); pid > 0; pid = parentOf(pid)) {
            pids.add(pid);
        }
        return pids;
    }

    /** Whether this {@code NAME=value} was meant for a rank above us, from which we merely inherited it. */
    static boolean rankHas(String variable) {
        for (int pid = Linux.parentPid(); pid > 0; pid = parentOf(pid)) {
            if (!("\0" + read(pid, "environ")).contains("\0" + variable + "\0")) {
                return false;
            }
            if (!mappedFile(pid, "librondo.so").isEmpty()) {
                return true;
            }
        }
        return false;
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

    private static int parentOf(int pid) {
        String status = read(pid, "status");
        String label = "\nPPid:\t";
        int found = status.indexOf(label);
        return found < 0 ? 0 : Integer.parseInt(status, found + label.length(), status.indexOf('\n', found + 1), 10);
    }

    private static String read(int pid, String file) {
        try (InputStream in = new FileInputStream("/proc/" + pid + "/" + file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            return "";
        }
    }
}
