package io.rondo.bootstrap;

import java.util.List;

/** The world of a process that no launcher started. */
final class Singleton implements Bootstrap {
    @Override
    public String name() {
        return "none";
    }

    @Override
    public int rank() {
        return 0;
    }

    @Override
    public int size() {
        return 1;
    }

    @Override
    public int applicationNumber() {
        return 0;
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        return List.of(own);
    }

    @Override
    public void barrier(Runnable progress) {}

    @Override
    public void abort(int status, String reason) {}

    @Override
    public void close() {}
}
