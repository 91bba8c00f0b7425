/** Jobs over UCX: on one host, and on several hosts and rails made of Linux namespaces. */
@NullMarked
package io.rondo.cluster;

import org.jspecify.annotations.NullMarked;
