/** Tests that start real processes from the built distribution, and {@link io.rondo.jobs.Job}, which starts them. */
@NullMarked
package io.rondo.jobs;

import org.jspecify.annotations.NullMarked;
