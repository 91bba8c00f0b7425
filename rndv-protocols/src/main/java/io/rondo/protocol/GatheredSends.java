package io.rondo.protocol;

import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.List;

/** Short sends whose frames a link keeps until it is next polled. They end with that poll, so waiting sends them off. */
final class GatheredSends {
    private final Pool<Gathered> pool = new Pool<>(Gathered::new);
    private final List<Gathered> pending = new ArrayList<>();

    Operation add() {
        Gathered send = pool.take().start();
        pending.add(send);
        return send;
    }

    boolean any() {
        return !pending.isEmpty();
    }

    /** To be called just before the network is polled. Returns whether there were any. */
    boolean completeAll() {
        if (pending.isEmpty()) {
            return false;
        }
        for (int i = 0; i < pending.size(); i++) {
            pending.get(i).end();
        }
        pending.clear();
        return true;
    }

    private final class Gathered extends Operation {
        Gathered start() {
            restart();
            return this;
        }

        void end() {
            complete();
        }

        @Override
        public String describe() {
            return "a short send to leave";
        }

        @Override
        protected void recycle() {
            pool.give(this);
        }
    }
}
