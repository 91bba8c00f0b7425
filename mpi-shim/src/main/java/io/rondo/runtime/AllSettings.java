package io.rondo.runtime;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.collective.Collectives;
import io.rondo.collective.nccl.NcclSettings;
import io.rondo.config.Origin;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import io.rondo.config.TuningFile;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.dynamic.DynamicSettings;
import io.rondo.network.Network;
import io.rondo.progress.ProgressSettings;
import io.rondo.protocol.MessageSettings;
import io.rondo.selection.SelectionSettings;
import io.rondo.transport.cudaipc.IpcSettings;
import io.rondo.transport.shm.ShmSettings;
import io.rondo.transport.ucx.UcxSettings;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Every setting of the library, gathered from the packages that declare them. */
public final class AllSettings {
    static final Setting<Boolean> STATS = new Setting<>(
            "stats",
            Syntax.FLAG,
            "0",
            "Whether each rank prints its messages and bytes by peer, transport, protocol and algorithm at Finalize.");

    static final Setting<Boolean> COMPILE_ON_SPARE_CORES = new Setting<>(
            "jit.spare.cores",
            Syntax.FLAG,
            "1",
            "Whether the JIT compiler of a bound rank may also run on cores that the launcher gave to no rank.");

    private static final Setting<Boolean> FINALIZE_OPTIONAL = new Setting<>(
            "finalize.optional",
            Syntax.FLAG,
            "0",
            "Whether a program may end without Finalize, which the library then calls for it. Open MPI's parameter"
                    + " allowed_exit_without_sync turns this on too.");

    private AllSettings() {}

    /** A method, since a job that was given no setting need not load the classes that declare them. */
    public static List<Setting<?>> all() {
        List<Setting<?>> all = new ArrayList<>(List.of(Network.TRANSPORTS));
        all.addAll(SelectionSettings.all());
        all.addAll(MessageSettings.ALL);
        all.addAll(ProgressSettings.ALL);
        all.addAll(ShmSettings.ALL);
        all.addAll(IpcSettings.ALL);
        all.addAll(UcxSettings.ALL);
        all.addAll(Collectives.SETTINGS);
        all.addAll(NcclSettings.ALL);
        all.addAll(DynamicSettings.ALL);
        all.addAll(List.of(
                Bootstraps.NP,
                Bootstraps.PMIX_LIBRARY,
                TuningFile.NAME,
                STATS,
                COMPILE_ON_SPARE_CORES,
                FINALIZE_OPTIONAL));
        return all;
    }

    /** See {@link Settings#check}. */
    static List<String> check(Settings settings) {
        return settings.check(settings.hasOwn() ? all() : SelectionSettings.WITH_UCX_VARIABLE);
    }

    /** Whether the library is to call Finalize when the JVM shuts down. */
    public static boolean finalizesAtExit(Settings settings) {
        // As mpirun 4 and 5 pass it on.
        for (String variable :
                List.of("OMPI_MCA_orte_allowed_exit_without_sync", "PRTE_MCA_prte_allowed_exit_without_sync")) {
            String value = System.getenv(variable);
            if (value != null
                    && List.of("1", "t", "true", "y", "yes", "enabled").contains(value)) {
                return true;
            }
        }
        return settings.get(FINALIZE_OPTIONAL);
    }

    /** The variables that give a spawned process the same settings, wherever it runs. */
    static Map<String, String> forChildren(Settings settings) {
        Map<String, String> variables = new HashMap<>();
        for (Setting<?> setting : all()) {
            Settings.Value given = settings.given(setting);
            Origin.Source source = given.origin().source();
            if (source == Origin.Source.PROPERTY || source == Origin.Source.ENVIRONMENT) {
                variables.put(setting.variable(), given.text());
            }
        }
        variables.remove(Bootstraps.NP.variable());
        for (Setting<String> path : List.of(TuningFile.NAME, DynamicSettings.NAME_FOLDER)) {
            variables.computeIfPresent(
                    path.variable(), (name, file) -> file.equals("auto") ? file : new File(file).getAbsolutePath());
        }
        return variables;
    }

    /** The settings over those of the tuning file that they name, if any. */
    static Settings withTuningFile(Settings settings) {
        String file = settings.hasOwn() ? settings.get(TuningFile.NAME) : "";
        if (file.isEmpty()) {
            return settings;
        }
        Map<String, Settings.Value> entries = TuningFile.read(file, all());
        for (Setting<?> early : List.of(Bootstraps.NP, Bootstraps.PMIX_LIBRARY, TuningFile.NAME)) {
            Settings.Value given = entries.get(early.key());
            if (given != null) {
                throw ErrorClass.ARG.error(
                        "%s: %s is needed before this file is read; set %s instead",
                        given.origin(), early.key(), early.variable());
            }
        }
        return settings.withTuning(entries);
    }
}
