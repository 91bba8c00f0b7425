/**
 * How a collective is written down and run. An {@code Algorithm} writes one rank's steps on a {@code ScheduleBuilder}, over places
 * rather than buffers; an {@code Schedule} binds the buffers and runs the steps, as often as the call is repeated. Knows
 * no algorithm. May use node, reduce and the modules below.
 */
@NullMarked
package io.rondo.collective.schedule;

import org.jspecify.annotations.NullMarked;
