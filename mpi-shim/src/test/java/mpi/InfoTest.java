package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InfoTest extends RunningLibrary {
    @Test
    void keysKeepTheirOrderAndCopiesAreIndependent() {
        Info info = new Info();
        info.set("b", "1");
        info.set("a", "2");
        info.set("b", "3");
        Info copy = info.clone();
        info.delete("b");
        assertThat(info.get("b")).isNull();
        assertThat(info.size()).isEqualTo(1);
        assertThat(new String[] {copy.getKey(0), copy.getKey(1), copy.get("b")}).containsExactly("b", "a", "3");
    }

    @Test
    void badKeysAndValuesGiveTheirErrorClass() {
        Info info = new Info();
        info.set("k".repeat(MPI.MAX_INFO_KEY - 1), "v".repeat(MPI.MAX_INFO_VAL - 1));
        assertFails(MPI.ERR_INFO_KEY, () -> info.set("k".repeat(MPI.MAX_INFO_KEY), "v"));
        assertFails(MPI.ERR_INFO_VALUE, () -> info.set("k", "v".repeat(MPI.MAX_INFO_VAL)));
        assertFails(MPI.ERR_INFO_KEY, () -> info.get(""));
        assertFails(MPI.ERR_INFO_NOKEY, () -> info.delete("missing"));
        assertFails(MPI.ERR_INFO_KEY, () -> info.getKey(1));
    }

    @Test
    void aFreedInfoIsNullAndMayStillBeClosed() {
        Info info = new Info();
        info.free();
        info.close();
        assertThat(info.isNull()).isTrue();
        assertFails(MPI.ERR_INFO, info::size);
        assertFails(MPI.ERR_INFO, info::free);
        assertFails(MPI.ERR_INFO, MPI.INFO_ENV::free);
    }
}
