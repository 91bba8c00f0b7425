package io.rondo.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.rondo.jobs.Job;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules of structure that hold for all main code. */
class ArchitectureTest {
    /** The modules from the bottom up. A trailing ".." takes in sub-packages. */
    enum Module {
        PLATFORM("platform", "io.rondo.diagnostics", "io.rondo.config", "io.rondo.os"),
        MEMORY("memory", "io.rondo.memory", "io.rondo.datatype"),
        CUDA("cuda", "io.rondo.cuda"),
        BOOTSTRAP("bootstrap", "io.rondo.bootstrap"),
        LAUNCHER("launcher", "io.rondo.launch"),
        P2P_UCX("p2p-ucx", "io.rondo.transport..", "io.rondo.network"),
        RNDV_PROTOCOLS(
                "rndv-protocols", "io.rondo.match", "io.rondo.progress", "io.rondo.protocol", "io.rondo.selection"),
        COLLECTIVES("collectives", "io.rondo.collective.."),
        RMA("rma", "io.rondo.rma"),
        IO("io", "io.rondo.file"),
        DYNAMIC("dynamic", "io.rondo.dynamic"),
        MPI_SHIM("mpi-shim", "mpi", "io.rondo.runtime", "io.rondo.comm"),
        JUNIT("junit", "mpi.junit", "io.rondo.junit"),
        MPJ("mpj", "io.rondo.mpj", "mpjbuf", "runtime.starter"),
        OSU_STYLE_BENCH(
                "osu-style-bench",
                "io.rondo.bench..",
                "io.rondo.tune",
                "io.rondo.inspect",
                "io.rondo.report",
                "io.rondo.usage",
                "io.rondo.versus.."),
        MPIRUN_SCRIPTS("mpirun-scripts", "io.rondo.cli");

        private final Path classes;
        private final String[] packages;

        Module(String directory, String... packages) {
            this.classes = Job.locationOf(ArchitectureTest.class)
                    .resolve("../../../" + directory + "/target/classes")
                    .normalize();
            this.packages = packages;
        }

        String[] packagesAbove() {
            return Arrays.stream(values())
                    .filter(other -> other.compareTo(this) > 0)
                    .flatMap(other -> Arrays.stream(other.packages))
                    .toArray(String[]::new);
        }
    }

    private static final JavaClasses MAIN = new ClassFileImporter()
            .importPaths(Arrays.stream(Module.values()).map(m -> m.classes).toList());

    @ParameterizedTest
    @EnumSource
    void aModuleHoldsOnlyItsOwnPackages(Module module) {
        List<JavaClass> held = MAIN.stream()
                .filter(type -> Path.of(type.getSource().orElseThrow().getUri()).startsWith(module.classes))
                .toList();

        assertThat(held).isNotEmpty();
        assertThat(held)
                .filteredOn(resideInAnyPackage(module.packages).negate())
                .as("classes in a package that %s does not own", module)
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MPIRUN_SCRIPTS")
    void dependenciesPointDown(Module module) {
        noClasses()
                .that()
                .resideInAnyPackage(module.packages)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(module.packagesAbove())
                .check(MAIN);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("(**)").should().beFreeOfCycles().check(MAIN);
    }

    /** A name in a stack trace or a conversation should mean one class. MPJ Express dictates its own. */
    @Test
    void noTwoClassesShareAName() {
        assertThat(MAIN.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .filter(type -> !type.getPackageName().equals("io.rondo.mpj")
                                || !type.getModifiers().contains(JavaModifier.PUBLIC))
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    /** NullAway passes over any other package in silence. */
    @Test
    void everyPackageIsNullMarked() {
        assertThat(MAIN.stream().map(JavaClass::getPackage).distinct())
                .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
                .isEmpty();
    }

    @Test
    void nothingUsesUnsafeOrOtherJdkInternals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("sun..", "jdk.internal..")
                .check(MAIN);
    }

    /** Below package mpi a rank is an object, so that a test can run many in one JVM. */
    @Test
    void onlyPackageMpiHasMutableStaticFields() {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackages("mpi", "io.rondo.mpj") // That too is mpi in its jar.
                .should()
                .beFinal()
                .check(MAIN);
    }

    /** JCuda is optional: a class that names it may fail to load where it is absent. */
    @Test
    void onlyTheCudaPackageAndTheBenchmarksNameJCuda() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.rondo.cuda", "io.rondo.bench..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jcuda..")
                .check(MAIN);
    }

    /** Existing programs keep classes of their own in mpi.pt2pt, mpi.collective and the like. */
    @Test
    void onlyTheJUnitApiLivesBelowPackageMpi() {
        classes()
                .that()
                .resideOutsideOfPackage("mpi.junit")
                .should()
                .resideOutsideOfPackage("mpi.*..")
                .check(MAIN);
    }
}
