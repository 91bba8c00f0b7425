package io.rondo.cuda;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives a real process two fake GPUs to itself. Other processes cannot map them, so its messages are staged. */
public final class FakeDriverProvider implements Driver.Provider {
    private static final Driver DRIVER = new FakeGpus(2, 64 << 20, 1).start().process(0);

    /** Prepares a folder that, on a JVM's class path, makes {@link Driver#load} return the fake. */
    public static Path installIn(Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(Driver.Provider.class.getName()), FakeDriverProvider.class.getName());
        return folder;
    }

    @Override
    public Driver driver() {
        return DRIVER;
    }
}
