/** The programs by which {@code rondo versus} measures Rondo's costs. Like a user's, they call only package mpi. */
@NullMarked
package io.rondo.versus.program;

import org.jspecify.annotations.NullMarked;
