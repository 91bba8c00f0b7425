package io.rondo.file;

/** What one rank reads or writes in one call: a buffer, and the position in a view at which its bytes begin. */
record Share(PosixFile file, View view, long position, FileBuffer data, boolean writing) {
    /** Those of the buffer, unless the view is empty. */
    long bytes() {
        return view.isEmpty() ? 0 : data.bytes;
    }
}
