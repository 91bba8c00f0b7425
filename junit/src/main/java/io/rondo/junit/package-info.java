/**
 * Runs JUnit tests on ranks. The test JVM is no rank: its {@link io.rondo.junit.TestJob} starts them and names one test after
 * another. On each of them a {@link io.rondo.junit.RankRunner} has JUnit itself run the class, and holds it up between tests.
 */
@NullMarked
package io.rondo.junit;

import org.jspecify.annotations.NullMarked;
