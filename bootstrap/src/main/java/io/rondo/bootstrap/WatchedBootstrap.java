package io.rondo.bootstrap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a {@link LocalRankWatch} to a launcher that may overlook the end of a rank. */
final class WatchedBootstrap implements Bootstrap {
    private final Bootstrap launcher;
    private final LocalRankWatch rollCall;

    WatchedBootstrap(Bootstrap launcher) {
        this.launcher = launcher;
        rollCall = new LocalRankWatch(launcher.rank(), launcher.size());
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        List<byte[]> all = launcher.exchange(own);
        rollCall.allJoined();
        return all;
    }

    @Override
    public @Nullable String trouble() {
        String trouble = launcher.trouble();
        return trouble != null ? trouble : rollCall.absentee();
    }

    @Override
    public String name() {
        return launcher.name();
    }

    @Override
    public int rank() {
        return launcher.rank();
    }

    @Override
    public int size() {
        return launcher.size();
    }

    @Override
    public int applicationNumber() {
        return launcher.applicationNumber();
    }

    @Override
    public void barrier(Runnable progress) {
        launcher.barrier(progress);
    }

    @Override
    public void abort(int status, String reason) {
        launcher.abort(status, reason);
    }

    @Override
    public void close() {
        launcher.close();
    }
}
