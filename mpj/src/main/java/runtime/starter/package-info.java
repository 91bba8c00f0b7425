/** MPJ Express's launcher, under the name by which IDEs and build scripts call it. */
@NullMarked
package runtime.starter;

import org.jspecify.annotations.NullMarked;
