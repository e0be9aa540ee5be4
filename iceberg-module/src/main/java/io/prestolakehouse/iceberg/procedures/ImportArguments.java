package io.prestolakehouse.iceberg.procedures;

import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.iceberg.load.Recursion;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;

/** The arguments that the procedures for existing files share. The names are Trino's. */
final class ImportArguments {
    static final String LOCATION = "location";
    static final String FORMAT = "format";
    static final String RECURSIVE = "recursive_directory";

    private ImportArguments() {}

    static Imports.Request request(Arguments arguments) {
        return new Imports.Request(
                Location.ofAbsolute(arguments.text(LOCATION)),
                choice(arguments, FORMAT, List.of(FileFormat.PARQUET, FileFormat.ORC)),
                recursion(arguments).orElse(Recursion.TRUE));
    }

    static Optional<Recursion> recursion(Arguments arguments) {
        return choice(arguments, RECURSIVE, List.of(Recursion.values()));
    }

    private static <T extends Enum<T>> Optional<T> choice(Arguments arguments, String name, List<T> choices) {
        return arguments
                .optional(name, String.class)
                .map(text -> choices.stream()
                        .filter(choice -> choice.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() ->
                                arguments.invalid("%s is '%s' but must be one of %s".formatted(name, text, choices))));
    }
}
