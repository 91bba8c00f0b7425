/**
 * This process's GPUs: the driver behind one interface, what a pointer points to, kernels whose end any rank of the node
 * can see, and staging through pinned memory. Knows nothing of peers or messages, and is not thread-safe above
 * {@link io.rondo.cuda.Driver}. May use memory, datatype, os and diagnostics.
 */
@NullMarked
package io.rondo.cuda;

import org.jspecify.annotations.NullMarked;
