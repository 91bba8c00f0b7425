package io.rondo.file;

import io.rondo.diagnostics.ErrorClass;

/** What a file is opened for, as the sum of {@code MPI.MODE_} constants. */
record AccessMode(int bits) {
    static final int CREATE = 1;
    static final int RDONLY = 2;
    static final int WRONLY = 4;
    static final int RDWR = 8;
    static final int DELETE_ON_CLOSE = 16;
    static final int EXCL = 64;
    static final int APPEND = 128;
    static final int SEQUENTIAL = 256;

    boolean has(int flags) {
        return (bits & flags) != 0;
    }

    boolean reads() {
        return !has(WRONLY);
    }

    boolean writes() {
        return !has(RDONLY);
    }

    void requireValid() {
        if (bits < 0 || bits >= 2 * SEQUENTIAL) {
            throw ErrorClass.AMODE.error("%d is no sum of the MODE_ constants for files", bits);
        } else if (Integer.bitCount(bits & (RDONLY | WRONLY | RDWR)) != 1) {
            throw ErrorClass.AMODE.error("the mode needs exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR");
        } else if (has(RDONLY) && has(CREATE | EXCL)) {
            throw ErrorClass.AMODE.error("MODE_RDONLY goes with neither MODE_CREATE nor MODE_EXCL");
        } else if (has(RDWR) && has(SEQUENTIAL)) {
            throw ErrorClass.AMODE.error("MODE_SEQUENTIAL does not go with MODE_RDWR");
        }
    }

    void requireAllowed(boolean writing) {
        if (writing && !writes()) {
            throw ErrorClass.READ_ONLY.error("it was opened with MODE_RDONLY");
        } else if (!writing && !reads()) {
            throw ErrorClass.ACCESS.error("it was opened with MODE_WRONLY");
        }
    }
}
