/** NCCL's communicators, and the thread and the order in which a rank launches their calls. */
@NullMarked
package io.rondo.collective.nccl;

import org.jspecify.annotations.NullMarked;
