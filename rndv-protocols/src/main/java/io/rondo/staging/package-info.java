/**
 * What messages need from GPUs: recognising pointers, the direct path on a node, and staging through pinned memory for
 * everything else. May use cuda, transport, datatype and what they may.
 */
@NullMarked
package io.rondo.staging;

import org.jspecify.annotations.NullMarked;
