/** Turns a launcher's ranks into a connected job: who shares a node, and which transport reaches whom. */
@NullMarked
package io.rondo.network;

import org.jspecify.annotations.NullMarked;
