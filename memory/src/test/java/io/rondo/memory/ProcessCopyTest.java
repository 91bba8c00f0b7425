package io.rondo.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.os.Linux;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** The kernel treats a process's own id like any other. */
class ProcessCopyTest {
    private final byte[] place = new byte[ProcessCopy.PLACE_BYTES];
    private final long[] copy = new long[2];

    @Test
    void anArrayCanBeReadUntilTheCollectorRuns() {
        long[] original = {1, 2, 3, 4};
        int result;
        do { // Any collection may come in between.
            assertThat(ProcessCopy.describe(Memory.of(original).slice(8, 24), place))
                    .isTrue();
            result = ProcessCopy.read(Linux.pid(), place, 8, Memory.of(copy));
        } while (result == ProcessCopy.MOVED);
        assertThat(result).isZero();
        assertThat(copy).containsExactly(original[2], original[3]);

        System.gc();
        assertThat(ProcessCopy.read(Linux.pid(), place, 8, Memory.of(copy))).isEqualTo(ProcessCopy.MOVED);
    }

    @Test
    void theCollectionForAClassHistogramCountsToo() throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object[] noOptions = {new String[0]};
        String[] signature = {String[].class.getName()};
        server.invoke(commands, "gcClassHistogram", noOptions, signature); // Leaves no reason for another collection.
        ProcessCopy.describe(Memory.of(new long[2]), place);
        server.invoke(commands, "gcClassHistogram", noOptions, signature);
        assertThat(ProcessCopy.read(Linux.pid(), place, 0, Memory.of(copy))).isEqualTo(ProcessCopy.MOVED);
    }

    @Test
    void nativeMemoryOutlastsACollection() {
        Memory memory = Memory.allocate(24);
        ProcessCopy.describe(memory, place);
        System.gc();
        assertThat(ProcessCopy.write(Linux.pid(), place, 8, Memory.of(new long[] {5, 6})))
                .isZero();
        assertThat(memory.getLong(16)).isEqualTo(6);
        assertThat(ProcessCopy.read(Linux.pid(), place, 8, Memory.of(copy))).isZero();
        assertThat(copy).containsExactly(5, 6);
        memory.free();
    }

    @Test
    void anArrayIsNeverWrittenTo() {
        ProcessCopy.describe(Memory.of(new long[2]), place);
        assertThatThrownBy(() -> ProcessCopy.write(Linux.pid(), place, 0, Memory.of(copy)))
                .hasMessageContaining("into an array");
    }

    @Test
    void missingMemoryIsAFailure() {
        assertThat(ProcessCopy.read(Linux.pid(), place, 0, Memory.of(copy))).isNegative();
    }
}
