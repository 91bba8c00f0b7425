/**
 * Turns a launcher's list of ranks into a connected job: who shares a node, and which transport reaches whom. The only
 * package that names the transports. May use everything else in this module.
 */
@NullMarked
package io.rondo.network;

import org.jspecify.annotations.NullMarked;
