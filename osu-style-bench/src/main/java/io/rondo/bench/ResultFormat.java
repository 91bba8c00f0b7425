package io.rondo.bench;

import java.util.List;
import java.util.stream.Collectors;

/** How a command shows its results. */
interface ResultFormat {
    /** The lines above the first result. */
    List<String> header();

    List<Column> columns();

    /** The column that reports plot and comparisons judge. */
    Column metric();

    default String row(Measurement measurement) {
        return columns().stream().map(column -> column.padded(measurement)).collect(Collectors.joining());
    }

    default String headings() {
        return columns().stream().map(Column::paddedHeading).collect(Collectors.joining());
    }

    /** The lines below the last result. */
    default List<String> footer(List<Measurement> results) {
        return List.of();
    }
}
