package io.rondo.progress;

import io.rondo.transport.Pollable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The things that a rank polls. They may come and go during a poll. */
final class Tasks {
    private final Alarms alarms;
    private @Nullable Pollable[] tasks = new Pollable[8];
    private int count;
    private boolean polling;
    private boolean gaps;

    Tasks(Alarms alarms) {
        this.alarms = alarms;
    }

    void add(Pollable task) {
        if (count == tasks.length) {
            tasks = Arrays.copyOf(tasks, 2 * count);
        }
        tasks[count++] = task;
    }

    @SuppressWarnings("ReferenceEquality")
    void remove(Pollable task) {
        for (int i = 0; i < count; i++) {
            if (tasks[i] == task) {
                tasks[i] = null;
                gaps = true;
                break;
            }
        }
        if (!polling) {
            closeGaps();
        }
    }

    /** Polls each once, in the order they were added. Inside a poll it does nothing. */
    boolean poll() {
        if (polling) {
            return false;
        }
        polling = true;
        boolean worked = false;
        try {
            for (int i = 0; i < count; i++) {
                Pollable task = tasks[i];
                worked |= task != null && task.poll();
            }
        } catch (RuntimeException | Error e) {
            alarms.fail(e);
            throw e;
        } finally {
            polling = false;
        }
        closeGaps();
        return worked;
    }

    /** Adds the descriptors to sleep on after the first {@code used}. Returns the new total, or {@code STAY_AWAKE}. */
    int prepareToSleep(int[] descriptors, int used) {
        int total = used;
        for (int i = 0; i < count; i++) {
            Pollable task = tasks[i];
            int descriptor = task == null ? Pollable.NO_DESCRIPTOR : task.prepareToSleep();
            if (descriptor == Pollable.STAY_AWAKE) {
                return Pollable.STAY_AWAKE;
            } else if (descriptor != Pollable.NO_DESCRIPTOR) {
                descriptors[total++] = descriptor;
            }
        }
        return total;
    }

    private void closeGaps() {
        if (gaps) {
            int kept = 0;
            for (int i = 0; i < count; i++) {
                if (tasks[i] != null) {
                    tasks[kept++] = tasks[i];
                }
            }
            Arrays.fill(tasks, kept, count, null);
            count = kept;
            gaps = false;
        }
    }
}
