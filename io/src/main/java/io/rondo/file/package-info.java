/** MPI-IO: views, file pointers, and independent and collective access to files. */
@NullMarked
package io.rondo.file;

import org.jspecify.annotations.NullMarked;
