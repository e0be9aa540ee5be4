package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.iceberg.load.Recursion;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;

/** The arguments that the procedures for existing files share. Where Trino has one, the name is the same. */
final class ImportArguments {
    private static final String LOCATION = "location";
    private static final String FORMAT = "format";
    static final String RECURSIVE = "recursive_directory";
    static final String ALLOW_MISREADING = "allow_misreading";

    private ImportArguments() {}

    static Imports.Request request(Arguments arguments) {
        return new Imports.Request(
                Location.ofAbsolute(arguments.text(LOCATION)),
                choice(arguments, FORMAT, List.of(FileFormat.PARQUET, FileFormat.ORC)),
                recursion(arguments).orElse(Recursion.TRUE),
                allowsMisreading(arguments));
    }

    /** Those of {@link #request}, around one of the procedure's own. */
    static List<Procedure.Argument> declaredWith(Procedure.Argument own) {
        return SystemProcedure.tableAnd(
                required(LOCATION, VARCHAR),
                optional(FORMAT, VARCHAR),
                optional(RECURSIVE, VARCHAR),
                own,
                optional(ALLOW_MISREADING, BOOLEAN));
    }

    static boolean allowsMisreading(Arguments arguments) {
        return arguments.optional(ALLOW_MISREADING, Boolean.class).orElse(false);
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
