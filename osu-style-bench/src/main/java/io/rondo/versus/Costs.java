package io.rondo.versus;

import io.rondo.report.Figures;
import io.rondo.versus.program.ColdStart;
import io.rondo.versus.program.EmptyJob;
import io.rondo.versus.program.EmptyProgram;
import io.rondo.versus.program.Footprint;
import java.util.ArrayList;
import java.util.List;

/** What Rondo costs besides the time of its messages. */
record Costs(Match match, Programs programs) {
    /** The result as an item of a Markdown list. */
    String measure(Subject cost) {
        String result = switch (cost.benchmark()) {
            case "startup" -> startUp(cost.ranks());
            case "warmup" -> warmUp(cost);
            default -> output(programs.rondoRun(cost.ranks(), Footprint.class));
        };
        return "- %s on %d ranks: %s".formatted(cost.benchmark(), cost.ranks(), result);
    }

    private String startUp(int ranks) {
        List<Double> jobs = new ArrayList<>();
        List<Double> jvms = new ArrayList<>();
        for (int run = 0; run < match.runs; run++) {
            jobs.add(seconds(programs.rondoRun(ranks, EmptyJob.class)));
            jvms.add(seconds(programs.plainJava(EmptyProgram.class)));
        }
        double job = Figures.median(jobs);
        double jvm = Figures.median(jvms);
        return "rondo run of an empty program takes %s s and an empty JVM %s s, so %s s more"
                .formatted(Figures.value(job), Figures.value(jvm), Figures.value(job - jvm));
    }

    private String warmUp(Subject cost) {
        List<String> command = match.launcher(Side.RONDO.against(cost));
        command.addAll(programs.java(ColdStart.class));
        return output(command);
    }

    private double seconds(List<String> command) {
        long start = System.nanoTime();
        output(command);
        return (System.nanoTime() - start) / 1e9;
    }

    private String output(List<String> command) {
        return String.join(" ", Child.output(command, match.limitSeconds));
    }
}
