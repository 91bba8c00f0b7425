/** This process's GPUs: the driver, what a pointer points to, kernels, and staging. Only Driver is thread-safe. */
@NullMarked
package io.rondo.cuda;

import org.jspecify.annotations.NullMarked;
