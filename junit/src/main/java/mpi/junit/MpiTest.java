package mpi.junit;

import io.rondo.junit.RankExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test that runs on every rank of a job on this host, each a JVM of its own. On a method it takes the place of
 * {@code @Test}. On a class it applies to all its tests, parameterized, repeated and nested ones too.
 *
 * <pre>{@code
 * @MpiTest(ranks = 4)
 * void ranksAddUp(Intracomm world) {
 *     int[] sum = {world.getRank()};
 *     world.allReduce(sum, 1, MPI.INT, MPI.SUM);
 *     assertEquals(6, sum[0]);
 * }
 * }</pre>
 *
 * <p>The ranks have called {@code MPI.Init}, and MPI errors are exceptions. A parameter of type {@code Comm} or
 * {@code Intracomm} is {@code MPI.COMM_WORLD}. The methods before and after a test run on the ranks as well.
 *
 * <p>The test fails if any rank fails or dies, or if the ranks deadlock. The tests of a class that ask for the same number
 * of ranks share a job, until one leaves it unfit for the next.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Test
@Tag(RankExtension.TAG)
@ExtendWith({MpiExtension.class, RankExtension.class})
public @interface MpiTest {
    /** The size of {@code MPI.COMM_WORLD}. It may exceed the number of cores. */
    int ranks() default 2;
}
