package io.rondo.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.config.Settings;
import io.rondo.diagnostics.RondoException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class BootstrapsTest {
    @ParameterizedTest
    @ValueSource(strings = {"HOME=/", "SLURM_STEP_NUM_TASKS=1", "SLURM_NTASKS=8 SLURM_PROCID=0"})
    void aProcessWithNoFellowsIsAWorldOfOne(String variables) {
        try (Bootstrap alone = connect(variables)) {
            assertThat(alone.rank).isZero();
            assertThat(alone.size).isOne();
            assertThat(alone.exchange(new byte[] {7})).containsExactly(new byte[] {7});
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SLURM_STEP_NUM_TASKS=4                                 | srun --mpi=pmi2
            OMPI_COMM_WORLD_SIZE=2                                 | one of 2 (OMPI_COMM_WORLD_SIZE)
            PMI_FD=five                                            | PMI_FD is "five"; expected a number
            PMI_FD=999999 PMI_RANK=0 PMI_SIZE=2                    | cannot reach the launcher at PMI_FD=999999
            PMI_PORT=nowhere PMI_ID=0                              | expected HOST:PORT
            PMIX_NAMESPACE=job RONDO_PMIX_LIBRARY=/missing/pmix.so | /missing/pmix.so
            PMI_SOCKET=/missing/pmi PMI_SOCKET_OWNER=99999999      | the launcher has gone
            """)
    void aLauncherThatCannotBeReachedIsAnError(String variables, String message) {
        assertThatThrownBy(() -> connect(variables))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining(message);
    }

    private static Bootstrap connect(String assignments) {
        Map<String, String> variables = new HashMap<>();
        for (String assignment : assignments.split(" ", -1)) {
            String[] parts = assignment.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        return Bootstraps.connect(Settings.of(variables), variables);
    }
}
